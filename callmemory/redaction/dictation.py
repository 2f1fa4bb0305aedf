"""One dictated number, and what the call says that it is."""

from dataclasses import dataclass, field

from callmemory.redaction.formats import length_of
from callmemory.redaction.lines import Line
from callmemory.redaction.runs import Run
from callmemory.redaction.surroundings import NEARBY
from callmemory.tenants.redaction import Kind


@dataclass
class Dictation:
    """One number, with its corrections and read-backs, and what it was said to be."""

    kinds: tuple[str, ...] = ()
    is_reference: bool = False
    """It was asked for or given as an order number or the like."""
    is_named: bool = False
    """The speaker said what it is, right before saying it."""
    is_explicit: bool = False
    """The number itself was spoken of, and not just a card or an account."""
    is_vague: bool = False
    """It was called only a code, which may be a voucher's or an error's."""
    is_asked: bool = False
    precedes_a_reference: bool = False
    """The same question asked for an order number or the like."""
    corrected: bool = False
    runs: list[Run] = field(default_factory=list)
    said: int = 0
    """How many symbols were said by the speaker who began it."""
    recent: str = ""
    by_agent: bool = False
    in_passing: set[int] = field(default_factory=set)
    """The lines where its numbers stand among other words, in a call that suggests no card."""

    @property
    def is_unfinished(self) -> bool:
        return self.said < sum(length_of(kind).usual for kind in self.kinds)

    @property
    def is_awaited(self) -> bool:
        """It was announced, and is yet to be said in full."""
        return self.is_unfinished or (self.is_reference and not self.runs)

    @property
    def is_whole(self) -> bool:
        return not self.is_unfinished if self.kinds else self.said >= length_of(Kind.CARD).usual

    @property
    def could_have_ended(self) -> bool:
        """A code or an id may be shorter than most are."""
        if len(self.kinds) != 1 or Kind.CARD in self.kinds:
            return self.is_whole
        length = length_of(self.kinds[0])
        return self.said >= (length.least if length.most <= 8 else length.usual - 2)

    def could_be(self, run: Run) -> bool:
        """Whether this run is as long as one of the secrets that were announced."""
        lengths = map(length_of, self.kinds)
        return any(length.least <= len(run.digits) <= length.most for length in lengths)

    def add(self, run: Run, line: Line) -> None:
        if not self.runs:
            self.by_agent = line.by_agent
        if line.by_agent == self.by_agent:
            self.said += len(run.symbols)
        self.recent = (self.recent + run.symbols)[-NEARBY:]
        self.corrected |= run.corrected
        self.runs.append(run)
