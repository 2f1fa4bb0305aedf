"""What an extractor proposes. Nothing here is trusted until code has checked it."""

from collections.abc import Sequence
from datetime import date
from enum import StrEnum
from typing import Literal, Protocol

from callmemory.calls.conversation import Conversation
from callmemory.memories.memory import Kind
from callmemory.values import Value


class Claim(Value):
    """One self-contained statement about the caller, with relative dates resolved."""

    text: str
    kind: Kind = Kind.FACT
    quote: str = ""


class Fact(Claim):
    """A claim with the turns that it rests on."""

    turns: tuple[int, ...]
    confirmed_by: Literal["caller", "system"]
    expires_on: date | None = None
    """The last day on which it is worth recalling."""


class Usage(Value):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            requests=self.requests + other.requests,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
        )


class Extraction(Value):
    facts: tuple[Fact, ...]
    summary: str
    """A sentence or two on what the call was about; empty if it was about nothing."""
    usage: Usage = Usage()


class Action(StrEnum):
    ADD = "add"
    CONFIRM = "confirm"
    UPDATE = "update"
    REPLACE = "replace"
    RETIRE = "retire"
    DISCARD = "discard"


class Verdict(Value):
    """What to do with one incoming claim."""

    action: Action
    targets: tuple[int, ...] = ()
    """Positions in the known claims followed by the incoming ones that precede this one.

    Confirm and update act on the first. Replace acts on the first and retires the others.
    """
    text: str | None = None
    """For an update, a wording that keeps the old detail too. Otherwise the claim's is used."""
    reason: str = ""
    """A short phrase for people to read."""


class Judgement(Value):
    verdicts: tuple[Verdict, ...]
    """One for each incoming claim, in order, with every target in range."""
    usage: Usage = Usage()


class Extractor(Protocol):
    """Fails with UnavailableError, BadReplyError or ExtractionError, and never blocks the loop."""

    async def extract(self, conversation: Conversation) -> Extraction: ...

    async def judge(self, incoming: Sequence[Claim], known: Sequence[Claim]) -> Judgement: ...

    async def close(self) -> None: ...
