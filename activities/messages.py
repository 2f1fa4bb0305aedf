"""What workflows and activities take and give. It is all in Temporal's history: ids and counts.

Running workflows hold these, so fields are only ever added, and with a default. They are kept out
of the workflows' modules, which the sandbox imports anew for every run.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class CallInput:
    call_ref: str
    model_queue: str
    idle_seconds: float
    retrieval_seconds: float


@dataclass(frozen=True)
class ConsentChange:
    granted: list[str]
    withdrawn: list[str]


@dataclass(frozen=True)
class CallRef:
    call_ref: str


@dataclass(frozen=True)
class Caller:
    status: str
    profile_id: str | None


@dataclass(frozen=True)
class Retrieval:
    call_ref: str
    seconds: float


@dataclass(frozen=True)
class Extracted:
    facts: int = 0
    rejected: int = 0


@dataclass(frozen=True)
class Reconciled:
    actions: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Failure:
    call_ref: str
    code: str


@dataclass(frozen=True)
class WriteRef:
    write_id: str


@dataclass(frozen=True)
class MergeRef:
    merge_id: str


@dataclass(frozen=True)
class DeletionInput:
    """The gateway gives `deletion_id`. An operator gives a `scope`, and whose it is by id."""

    deletion_id: str | None = None
    scope: str | None = None
    profile_id: str | None = None
    call_ref: str | None = None
    memory_ids: list[str] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Fenced:
    deletion_id: str
    tenant: str


@dataclass(frozen=True)
class DeletionRef:
    deletion_id: str


@dataclass(frozen=True)
class TenantRef:
    tenant_id: str


@dataclass(frozen=True)
class Destruction:
    deletion_id: str
    store: str
