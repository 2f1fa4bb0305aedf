"""A deletion as the records hold it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from pydantic import Field, JsonValue

from callmemory.calls.call import Call
from callmemory.calls.consent import Stance
from callmemory.deletion.erasure import Erasure
from callmemory.values import Value, now

NOTHING_MATCHED = "Nothing that was stored matched this request."


class DeletionStatus(StrEnum):
    RUNNING = "running"
    WAITING = "waiting"
    """Heard in speech and fenced. Nothing is destroyed until its grace period is over."""
    HELD = "held"
    CANCELLED = "cancelled"
    DONE = "done"


OPEN_STATUSES = (DeletionStatus.RUNNING, DeletionStatus.WAITING, DeletionStatus.HELD)


class Step(StrEnum):
    """The saga, in order."""

    FENCE = "fence"
    HOLD = "hold"
    AUDIO = "audio"
    TRANSCRIPTS = "transcripts"
    SUMMARIES = "summaries"
    MEMORIES = "memories"
    EMBEDDINGS = "embeddings"
    KEYS = "keys"
    VERIFY = "verify"
    RECEIPT = "receipt"


DESTROY_STEPS = (
    Step.AUDIO,
    Step.TRANSCRIPTS,
    Step.SUMMARIES,
    Step.MEMORIES,
    Step.EMBEDDINGS,
    Step.KEYS,
)


class Counts(Value):
    """How many things in each store a deletion removes or changes."""

    audio: int = 0
    transcripts: int = 0
    summaries: int = 0
    memories: int = 0
    embeddings: int = 0
    keys: int = 0

    @property
    def total(self) -> int:
        return sum(self.model_dump().values())


class Spoken(Value):
    """Where and when a deletion was heard in speech. Stored, so fields are only ever added."""

    call_ref: str
    turn: int
    said_at: datetime
    destroy_after: datetime
    stops: bool = False
    """The caller also asked that nothing be kept from now on."""
    consent_before: dict[str, Stance] = Field(default_factory=dict)
    """The standing answers that this refusal replaced, and that a cancel puts back."""


class Plan(Value):
    """The sealed part of a deletion's row. Fields are only ever added."""

    erasure: Erasure
    found: Counts = Counts()
    shards: tuple[str, ...] = ()
    """Those that were made before the fence. Later ones never held what it hides."""
    request_fingerprint: str = ""
    workflow_id: str | None = None
    """Set if an operator started the workflow, and so chose its id."""
    replayed: bool = False
    spoken: Spoken | None = None
    reference: str | None = None
    matched: bool | None = None
    """Whether anything stored was in scope. None leaves it to `found`, as release 1.0.0 did."""
    candidate_ids: tuple[str, ...] = ()
    made_for: str | None = None
    """Set once its user has been merged with another: the profile that it was asked of."""

    def as_made(self) -> "Plan":
        """For the ledger, which may be replayed on records from before a merge."""
        erasure = self.erasure.model_copy(update={"spared": frozenset()})
        return self.model_copy(update={"erasure": erasure, "made_for": None, "workflow_id": None})

    def without_trace(self) -> "Plan":
        bare = self.erasure.model_copy(update={"trace": None})
        return self.model_copy(update={"erasure": bare})


@dataclass(frozen=True)
class Deletion:
    id: str
    tenant_id: str
    profile_id: str
    status: DeletionStatus
    step: Step
    """The one that is under way, or the last."""
    plan: Plan
    created_at: datetime
    receipt: dict[str, JsonValue] | None = None

    @property
    def made_for(self) -> str:
        return self.plan.made_for or self.profile_id

    @property
    def is_open(self) -> bool:
        return self.status in OPEN_STATUSES

    @property
    def matched(self) -> bool:
        if self.plan.matched is not None:
            return self.plan.matched
        return self.step is Step.HOLD or self.plan.found.total > 0

    @property
    def is_verified(self) -> bool:
        return self.step is Step.RECEIPT

    @property
    def can_be_cancelled(self) -> bool:
        return self.is_open and self.step is Step.HOLD and not self.plan.replayed

    @property
    def grace_left(self) -> timedelta:
        spoken = self.plan.spoken
        return max(spoken.destroy_after - now(), timedelta()) if spoken else timedelta()

    def is_pending_from(self, call: Call) -> bool:
        """Whether it was heard in this call, and has destroyed nothing yet."""
        spoken = self.plan.spoken
        return spoken is not None and spoken.call_ref == call.ref and self.can_be_cancelled

    def status_before_destruction(self, *, is_held: bool) -> DeletionStatus:
        if is_held:
            return DeletionStatus.HELD
        return DeletionStatus.WAITING if self.grace_left else DeletionStatus.RUNNING

    @property
    def finished_steps(self) -> list[Step]:
        steps = list(Step)
        return steps if self.status is DeletionStatus.DONE else steps[: steps.index(self.step)]
