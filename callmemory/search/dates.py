"""The periods that a query names, in which the memories that it wants were said."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from callmemory.language.calendar import period
from callmemory.language.dates import WEEKDAY, Mention, mentions

_WEEK = 7
_YEARS_BACK = 6
_MAX_PERIODS = 4 * _YEARS_BACK

_EARLIER_TODAY = ("earlier today", "this morning")
_ASKS_WHEN = re.compile(
    r"(?:^|[.?!,] )when (?:did|do|does|is|was|are|were|will|has|have)\b|\bhow long\b"
    r"|\b(?:what|which) (?:year|month|week|day|date|time)\b"
)
_TELLS_WHEN = re.compile(
    r"\b(?:yesterday|today|tomorrow|tonight|ago|last|next|recently|weekend|(?:week|month|year)s?"
    rf"|{WEEKDAY.lower()}|(?:19|20)\d\d)\b"
)


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime

    def keywords(self) -> Iterator[str]:
        """Its months or, if it is short, its days and the next three, when people tell of it."""
        length = (self.end - self.start).days
        if length <= _WEEK:
            return (day_keyword(self.start + timedelta(n)) for n in range(length + _WEEK // 2))
        return (month_keyword(self.start + timedelta(n)) for n in range(_WEEK, length, 4 * _WEEK))


def day_keyword(moment: datetime) -> str:
    return f"@{moment.astimezone(UTC):%Y-%m-%d}"


def month_keyword(moment: datetime) -> str:
    return f"@{moment.astimezone(UTC):%Y-%m}"


def asks_when(text: str) -> bool:
    return _ASKS_WHEN.search(text.lower()) is not None


def tells_when(text: str) -> bool:
    return _TELLS_WHEN.search(text.lower()) is not None


def periods_in(text: str, at: datetime) -> tuple[Period, ...]:
    """In the zone of `at`, which is now. A date with no year may be in any recent year."""
    text, today = " ".join(text.lower().split()), at.date()
    named = mentions(text, today, months_and_years=True)
    spans = [span for mention in named for span in _spans(mention, text, today)]
    midnight = time(tzinfo=at.tzinfo)
    return tuple(
        Period(datetime.combine(start, midnight), datetime.combine(last, midnight) + timedelta(1))
        for start, last in spans[:_MAX_PERIODS]
        if date.min < start <= last < date.max
    )


def _spans(mention: Mention, text: str, today: date) -> Iterator[tuple[date, date]]:
    """First and last days. Nothing was said "tomorrow", and "today" is mostly small talk."""
    reading, said = mention.reading, text[mention.start : mention.end]
    if said.endswith(("week ago", "weeks ago")):
        reading = period(reading.first, "week")
    if reading.lacks_year:
        for year in range(today.year, today.year - _YEARS_BACK, -1):
            try:
                first = reading.first.replace(year=year)
            except ValueError:
                continue  # 29 February
            yield first, first if reading.first == reading.last else period(first, "month").last
    elif not reading.wording or reading.last < today or said in _EARLIER_TODAY:
        yield reading.first, reading.last
