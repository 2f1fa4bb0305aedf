"""A call as the records hold it. The sealed types are stored, so fields are only ever added."""

from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from enum import StrEnum
from zoneinfo import ZoneInfo

from pydantic import Field, JsonValue

from callmemory.calls.consent import Answers, Consent
from callmemory.calls.conversation import Turn
from callmemory.calls.waiting import LONGEST_WAIT, PROVIDER_FAULTS
from callmemory.crypto import Key
from callmemory.errors import ConflictError
from callmemory.extraction.port import Action, Fact, Paraphrase, SpokenRequest, Usage
from callmemory.values import Value

TURNS_EXPIRED = "turns_expired"
LEGAL_HOLD = "legal_hold"
_ORDINARY_TURNS, _ORDINARY_BYTES = 200, 64 * 1024


def call_ended() -> ConflictError:
    return ConflictError("call_ended", "The call has already ended.", field="call_id")


def call_id_in_use() -> ConflictError:
    message = "This call_id belongs to a call from someone else."
    return ConflictError("call_id_in_use", message, field="call_id")


class CallStatus(StrEnum):
    LIVE = "live"
    CONSOLIDATING = "consolidating"
    DONE = "done"
    FAILED = "failed"


class CallerStatus(StrEnum):
    VERIFIED = "verified"
    GUEST = "guest"
    ANONYMOUS = "anonymous"


class Credential(Value):
    """A backend's assertion (`user_id` and `method`), a JWT, or a one-time code."""

    user_id: str | None = None
    method: str | None = None
    token: str | None = None
    code: str | None = None


class Arrival(Value):
    """What came with a call to say who it is from. Kept only until it has been checked."""

    credential: Credential | None = None
    phone: str | None = None
    guest_token: str | None = None
    mid_call: bool = False

    @property
    def names_caller(self) -> bool:
        return bool(self.credential or self.guest_token)


class Budget(Value):
    """None stands for the usual."""

    limit: int | None = None
    tokens: int | None = None


class Opening(Value):
    """A request to begin a call."""

    call_id: str
    arrival: Arrival = Arrival()
    channel: str = "voice"
    agent_id: str | None = None
    answers: Answers = Answers()
    jurisdiction: str | None = None
    intent: str | None = None
    started_at: datetime | None = None
    timezone: ZoneInfo | None = None
    budget: Budget = Budget()
    speaker: str | None = None
    metadata: dict[str, JsonValue] = Field(default_factory=dict)


class CallDetails(Value):
    """The part of a call's row that is sealed under its key."""

    call_id: str
    channel: str
    agent_id: str | None
    local_start: datetime
    timezone: ZoneInfo | None
    jurisdiction: str | None
    answers: Answers
    consent: Consent
    budget: Budget
    intent: str | None
    """Not redacted, so it goes with the turn buffer."""
    arrival: Arrival | None
    arrival_fingerprint: str
    guest_token: str | None = None
    refusal: str | None = None
    """Why the last credential was not accepted."""
    accepted_code: str | None = None
    """The fingerprint of the one-time code that verified it, so that a repeat is known."""
    closing_fingerprint: str | None = None
    awaits_consent: bool = False
    """It is anonymous only because there is nothing that may be kept."""
    former_guest: str | None = None
    """The profile that it had before it was verified."""
    speaker: str | None = None
    """Who on the account is speaking, as the backend names them. Redacted."""
    answers_for_user: Answers = Answers()
    """Refusals for all calls, made while unverified. They stand for whoever is then verified."""
    standing_answers: Answers = Answers()
    """Those of the caller's standing answers that decided `consent`."""
    opening_answers: Answers | None = None
    """As the first start gave them, so that a repeat of it is not taken for a withdrawal."""
    id_reused: bool = False
    """Another start came under its id, so a later request may be meant for another caller."""
    refused_by_another: bool = False
    """Someone other than the holder had their part deleted, and with it the words that said so."""

    @property
    def zone(self) -> tzinfo:
        return self.timezone or self.local_start.tzinfo or ZoneInfo("UTC")


@dataclass(frozen=True)
class PrivatePart:
    """What an erasure takes from a call's row."""

    key: Key
    details: CallDetails


@dataclass(frozen=True)
class Call:
    ref: str
    tenant_id: str
    profile_id: str | None
    caller: CallerStatus
    status: CallStatus
    started_at: datetime
    created_at: datetime
    active_at: datetime
    private: PrivatePart | None
    ended_at: datetime | None = None
    imported: bool = False
    revision: int = 0
    """How often a corrected transcript has replaced the turns."""
    turn_count: int = 0
    byte_count: int = 0
    failure: str | None = None
    resolved: bool | None = None

    @property
    def began_at(self) -> datetime:
        """A start in the future cannot carry a call past a deletion."""
        return min(self.started_at, self.created_at)

    @property
    def is_long(self) -> bool:
        """Whether its consolidation would hold other calls up."""
        return self.turn_count > _ORDINARY_TURNS or self.byte_count > _ORDINARY_BYTES

    @property
    def waiting_until(self) -> datetime | None:
        """Set while it has failed only for want of the model, and will go on by itself."""
        is_waiting = self.status is CallStatus.FAILED and self.failure in PROVIDER_FAULTS
        return (self.ended_at or self.created_at) + LONGEST_WAIT if is_waiting else None

    @property
    def details(self) -> CallDetails | None:
        return self.private.details if self.private else None

    @property
    def arrival(self) -> Arrival | None:
        return self.details.arrival if self.details else None

    @property
    def consent(self) -> Consent:
        return self.details.consent if self.details else Consent()

    def require_live(self, *, or_idle: bool = False) -> None:
        """`or_idle` admits one that only the idle timer ended: people may still be talking."""
        is_idle = self.details and not (self.details.closing_fingerprint or self.details.id_reused)
        if self.status is not CallStatus.LIVE and not (or_idle and is_idle):
            raise call_ended()

    def require_unshared_id(self) -> None:
        if self.details and self.details.id_reused:
            raise call_id_in_use()

    def with_details(self, **changes: object) -> "Call":
        if self.private is None:
            return self
        details = self.private.details.model_copy(update=changes)
        return replace(self, private=PrivatePart(self.private.key, details))


class Decision(Value):
    """What became of one proposed fact."""

    action: Action
    reason: str = ""
    memory_id: str | None = None
    text: str | None = None
    """Only for a discarded fact. The others are read from their memory, and go when it does."""


class Transcript(Value):
    turns: tuple[Turn, ...]


class Metadata(Value):
    """What the backend attached to the call, redacted. It is of the class `memory`."""

    entries: dict[str, JsonValue]


class Report(Value):
    decisions: tuple[Decision, ...] = ()
    usage: Usage = Usage()


class Draft(Value):
    """What extraction hands to reconciliation, by way of the records rather than Temporal."""

    basis: str
    """Names the transcript, consent and deletions that it was made under."""
    transcript: Transcript | None = None
    facts: tuple[Fact, ...] = ()
    summary: str = ""
    resolved: bool | None = None
    paraphrase: Paraphrase | None = None
    """Set if the facts and the summary have yet to be reviewed."""
    rejected: Report = Report()
    questions: tuple[str, ...] = ()
    """What the agent asked."""
    mentions_forgotten: bool = False
    requests: tuple[SpokenRequest, ...] = ()
    """Those that the extractor proposed, and whose quotes were found."""


class Recording(Value):
    path: str
    key_hex: str
    """Its own key, so that an upload which was never recorded here cannot be read."""
    content_type: str
    size: int
