"""What an extractor proposes. Nothing here is trusted until code has checked it."""

from collections.abc import Sequence
from datetime import date, datetime
from enum import StrEnum
from typing import Literal, Protocol, runtime_checkable

from callmemory.calls.conversation import Conversation
from callmemory.memories.memory import Kind, Status
from callmemory.values import Value


class Claim(Value):
    """One self-contained statement about the caller, with relative dates resolved."""

    text: str
    kind: Kind = Kind.FACT
    quote: str = ""
    status: Status = Status.OPEN
    """Closed says that a matter is resolved, done or cancelled.

    Code closes the memory with the same `key`. Without one, a `close` verdict names the memory.
    """
    key: str | None = None
    """A tool's reference as `type:id`, such as `ticket:INC-1`. Letter case is ignored.

    Code gives a claim to the memory with the same key, whichever the verdict points at.
    """
    field: str | None = None
    """One of the conversation's `memory.fields`; code drops any other, and keeps the text.

    Code gives a claim to the same person's memory of that field in the same way.
    """
    value: str | None = None
    """The field's bare value, as `text` spells it: "Tom", "12 Elm Road". Needed with `field`."""
    about: str | None = None
    """Whose fact it is: their name if the call gives one, or else their relation ("daughter").

    An extractor leaves it out for whoever is speaking. Code then fills it in if that is not the
    account holder, from the call's `speaker` or from a `name` field that is someone else's.
    So in the claims given to `judge`, None is the account holder, or for a matter the account.
    Code carries out no verdict across two people.
    """
    said_on: date | None = None
    """When it was last said, in UTC. Code sets it on the claims given to `judge`."""


class Fact(Claim):
    """A claim with the turns that it rests on."""

    turns: tuple[int, ...]
    confirmed_by: Literal["caller", "system"]
    passing: bool = False
    """Probably of that day or errand only, though it names no last day."""
    expires_on: date | None = None
    """The last day of what passes by itself: a booking, an absence. It becomes `passes_at`."""
    starts_on: date | None = None
    """The first day of what has yet to begin: a move, a new job."""
    due_at: datetime | None = None
    """When what someone owes is due; 23:59 if only a day was named. Naive is the call's zone.

    Such a fact has no `expires_on`, since it must stay until it is closed.
    """


class Meaning(StrEnum):
    FORGET_TOPIC = "forget_topic"
    FORGET_THAT = "forget_that"
    FORGET_EVERYTHING = "forget_everything"
    STOP = "stop"
    """Keep nothing of this caller, now or later."""
    NO_RECORDING = "no_recording"
    """Keep no audio of this call."""
    NO_TRANSCRIPT = "no_transcript"
    """Keep no transcript of this call, nor the audio that holds the same words."""


class SpokenRequest(Value):
    """A caller's request to forget, or to stop remembering."""

    means: Meaning
    turn: int
    """The caller's turn in which `quote` begins."""
    quote: str
    about: str = ""
    """The topic in the call's own words or, for "that", what it points at."""

    @property
    def is_of_everything(self) -> bool:
        return self.means in {Meaning.FORGET_EVERYTHING, Meaning.STOP}


class Usage(Value):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})


class Secret(Value):
    """One that redaction missed."""

    turn: int
    words: str
    """As they stand in that turn."""
    kind: str
    """The name of a redaction marker, in lower case."""


class Paraphrase(Value):
    """What the facts and summary that a model worded must be reviewed against."""

    conversation: Conversation
    language: str
    """An ISO 639-1 code."""
    summary_turns: tuple[int, ...] = ()


class Extraction(Value):
    facts: tuple[Fact, ...]
    summary: str
    """A sentence or two on what the call was about; empty if it was about nothing."""
    resolved: bool | None = None
    """Whether the caller got what they rang for. The backend's own word outranks it."""
    requests: tuple[SpokenRequest, ...] = ()
    secrets: tuple[Secret, ...] = ()
    paraphrase: Paraphrase | None = None
    usage: Usage = Usage()


class Action(StrEnum):
    ADD = "add"
    CONFIRM = "confirm"
    UPDATE = "update"
    REPLACE = "replace"
    RETIRE = "retire"
    """It is no longer true, and is never recalled again."""
    CLOSE = "close"
    """The matter is resolved, done or cancelled. A search still finds it, with how it ended."""
    DISCARD = "discard"


class Verdict(Value):
    """What to do with one incoming claim."""

    action: Action
    targets: tuple[int, ...] = ()
    """Positions in the known claims followed by the incoming ones that precede this one.

    Confirm and update act on the first. Replace acts on the first and retires the others.
    Retire and close act on all.
    """
    text: str | None = None
    """For an update or a close, a wording that keeps the old detail too.

    Without it an update takes the claim's text, and a close adds that to the old text.
    """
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


class Review(Judgement):
    """With the incoming facts and the summary as far as the call bears them out."""

    facts: tuple[Fact, ...]
    summary: str


@runtime_checkable
class Reviewer(Protocol):
    """An extractor that paraphrases is also this."""

    async def review(
        self, incoming: Sequence[Fact], known: Sequence[Claim], summary: str, of: Paraphrase
    ) -> Review:
        """Like `judge`, but first discards or rewords each fact that its turns do not bear out."""
