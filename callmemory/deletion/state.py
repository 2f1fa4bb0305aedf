"""A deletion as the records hold it."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pydantic import JsonValue

from callmemory.deletion.erasure import Erasure
from callmemory.values import Value

NOTHING_MATCHED = "Nothing that was stored matched this request."


class DeletionStatus(StrEnum):
    RUNNING = "running"
    HELD = "held"
    CANCELLED = "cancelled"
    DONE = "done"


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
    reference: str | None = None
    matched: bool | None = None
    """Whether anything stored was in scope. Release 1.0.0 did not record it."""
    candidate_ids: tuple[str, ...] = ()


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
    def is_open(self) -> bool:
        return self.status in {DeletionStatus.RUNNING, DeletionStatus.HELD}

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
    def finished_steps(self) -> list[Step]:
        steps = list(Step)
        return steps if self.status is DeletionStatus.DONE else steps[: steps.index(self.step)]
