"""What is remembered about a caller. These types are stored, so fields are only ever added."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import Field, JsonValue

from callmemory.errors import NotFoundError
from callmemory.values import Value

OTHER_CALL_IDS = "other_call_ids"
"""Evidence names one call, so a note's further calls are kept in its metadata."""


def unknown_memory(field: str = "memory_id") -> NotFoundError:
    return NotFoundError("unknown_memory", "This caller has no such memory.", field=field)


class Kind(StrEnum):
    PREFERENCE = "preference"
    CONSTRAINT = "constraint"
    DECISION = "decision"
    COMMITMENT = "commitment"
    FACT = "fact"
    SUMMARY = "summary"
    """The summary of one call: stored and searched as a memory is, but never reconciled."""


class DataClass(StrEnum):
    """What has a retention period of its own, and can be deleted on its own."""

    AUDIO = "audio"
    TRANSCRIPT = "transcript"
    SUMMARY = "summary"
    MEMORY = "memory"


class Evidence(Value):
    """One occasion on which a fact was said or confirmed."""

    said_at: datetime
    source: str
    """The call's channel, such as `voice`, or `api` for a direct write."""
    confirmed_by: Literal["caller", "system"] = "caller"
    quote: str = ""
    turns: tuple[int, ...] = ()
    call_ref: str | None = None
    """The opaque id under which the records and Temporal know the call."""
    call_id: str | None = None
    """The backend's own id for it."""
    agent_id: str | None = None


class Statement(Value):
    """One wording of a fact, with its evidence, oldest first and never empty."""

    text: str
    kind: Kind
    evidence: tuple[Evidence, ...]
    expires_at: datetime | None = None
    unmerged: str | None = None
    """What its own evidence says, where `text` also has details of the value before it."""

    @property
    def said_at(self) -> datetime:
        return self.evidence[0].said_at

    @property
    def confirmed_at(self) -> datetime:
        return self.evidence[-1].said_at


class Revision(Statement):
    """An earlier value of a memory."""

    ended_at: datetime
    reason: Literal["updated", "replaced", "corrected"]


class Memory(Statement):
    id: str
    created_at: datetime | None = None
    stored_at: datetime
    """When it was last written or confirmed here. Retention counts from this."""
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
    revisions: tuple[Revision, ...] = ()
    """Oldest first."""
    retired_by: Evidence | None = None
    """What ended it. A retired memory is history, and is never recalled."""

    @property
    def is_current_fact(self) -> bool:
        return self.kind is not Kind.SUMMARY and self.retired_by is None

    @property
    def other_call_ids(self) -> list[str]:
        others = self.metadata.get(OTHER_CALL_IDS)
        return [one for one in others if isinstance(one, str)] if isinstance(others, list) else []

    @property
    def data_class(self) -> DataClass:
        return DataClass.SUMMARY if self.kind is Kind.SUMMARY else DataClass.MEMORY
