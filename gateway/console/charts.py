"""The memory measures as shares by day, ready to be drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from callmemory.recall.serving import Tally

_CEILINGS = (5, 10, 20, 50, 100)


@dataclass(frozen=True)
class Share:
    part: int
    whole: int

    @property
    def percent(self) -> float:
        return 100 * self.part / self.whole if self.whole else 0

    def __str__(self) -> str:
        return f"{round(self.percent, 1):g}%"


@dataclass(frozen=True)
class Chart:
    title: str
    meaning: str
    """Follows "3 of 40"."""
    days: dict[date, Share]

    @property
    def overall(self) -> Share:
        shares = self.days.values()
        return Share(sum(share.part for share in shares), sum(share.whole for share in shares))

    @property
    def ceiling(self) -> int:
        """The percentage at the top of the chart."""
        highest = max(share.percent for share in self.days.values())
        return next((ceiling for ceiling in _CEILINGS if highest <= ceiling), _CEILINGS[-1])


def charts(days: Sequence[date], tallies: Sequence[Tally]) -> list[Chart]:
    by_day = dict(zip(days, tallies, strict=True))
    return [
        Chart(
            "Stale recalls",
            "recalled facts were replaced or ended in the same call",
            {day: Share(t.stale, t.recalled) for day, t in by_day.items()},
        ),
        Chart(
            "Repeated questions",
            "questions by the agent had their answer in its context",
            {day: Share(t.repeated_questions, t.questions) for day, t in by_day.items()},
        ),
        Chart(
            "Degraded calls",
            "measured calls were given a context while a store was down or late",
            {day: Share(t.degraded, t.measured) for day, t in by_day.items()},
        ),
        Chart(
            "Calls resolved",
            "calls with a reported outcome were resolved",
            {day: Share(t.resolved, t.reported) for day, t in by_day.items()},
        ),
    ]
