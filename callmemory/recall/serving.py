"""Which memories a call is given, and how well they served it. No words are kept."""

from dataclasses import dataclass, field
from datetime import datetime

from callmemory.memories.memory import Status
from callmemory.values import Value, now


@dataclass(frozen=True)
class Selection:
    """What a workflow chose for a greeting. It is in Temporal's history."""

    memory_ids: list[str] = field(default_factory=list)
    degraded: bool = False
    version: str | None = None
    """That of the profile, if it has anything to recall."""
    to_another: bool = False
    needs_shard: bool = False


class LineOutline(Value):
    confirmed_at: datetime
    length: int
    """Of the memory's text. With `confirmed_at`, it tells which of its wordings was given."""
    status: Status
    kept: int | None


class Outline(Value):
    """Enough to write a block again from its memories, so that a deletion has no copy to find."""

    as_of: datetime
    lines: tuple[LineOutline, ...]
    to_another: bool = False
    """The call was with someone other than the account holder."""


@dataclass(frozen=True)
class Serving:
    call_ref: str
    memory_ids: list[str]
    degraded: bool
    outline: Outline | None = None
    """None if nothing was given, and in what release 1.0.0 stored."""
    at: datetime = field(default_factory=now)


@dataclass(frozen=True)
class Measures:
    recalled: int
    stale: int
    """Recalled facts that the same call then replaced or ended."""
    questions: int
    repeated_questions: int
    """Questions that the agent asked although the answer was in its context."""
    degraded: bool


@dataclass(frozen=True)
class Tally:
    """Sums over the calls of one period."""

    calls: int = 0
    measured: int = 0
    """Calls that were consolidated with something to keep. The next five are sums over these."""
    recalled: int = 0
    stale: int = 0
    questions: int = 0
    repeated_questions: int = 0
    degraded: int = 0
    reported: int = 0
    """Calls whose backend said whether they were resolved."""
    resolved: int = 0
