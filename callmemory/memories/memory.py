"""What is remembered about a caller. These types are stored, so fields are only ever added."""

from datetime import datetime
from enum import StrEnum
from hashlib import sha256
from operator import not_
from typing import Literal

from pydantic import Field, JsonValue

from callmemory.errors import NotFoundError
from callmemory.values import Value

OTHER_CALL_IDS = "other_call_ids"
"""Evidence names one call, so a note's further calls are kept in its metadata."""
RESOLVED = "resolved"
"""In a summary's metadata: whether the backend said that the call was resolved."""


def unknown_memory(field: str = "memory_id") -> NotFoundError:
    return NotFoundError("unknown_memory", "This caller has no such memory.", field=field)


class Kind(StrEnum):
    PREFERENCE = "preference"
    CONSTRAINT = "constraint"
    DECISION = "decision"
    COMMITMENT = "commitment"
    """Something booked, ordered or promised."""
    ISSUE = "issue"
    """A problem or a complaint."""
    FACT = "fact"
    SUMMARY = "summary"
    """The summary of one call: stored and searched as a memory is, but never reconciled."""


MATTERS = frozenset({Kind.ISSUE, Kind.COMMITMENT})
"""The kinds that are open until something closes them. They concern the whole account."""
WISHES = frozenset({Kind.PREFERENCE, Kind.CONSTRAINT})

DATES = ("starts_at", "passes_at", "due_at")


class Status(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    """Resolved, done or cancelled. It leaves the brief, and a search still finds it."""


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
    wording: str | None = None
    """The fact as this occasion put it, if it confirmed one that was already known."""
    passing: bool = Field(default=False, exclude_if=not_)
    """It seemed to belong to that day or errand, though it gave no end. The brief lets it fade.

    Written only if true, so that a memory from before this field keeps its `version`.
    """


class Statement(Value):
    """One wording and state of a fact, with its evidence, oldest first and never empty."""

    text: str
    kind: Kind
    evidence: tuple[Evidence, ...]
    expires_at: datetime | None = None
    """When the backend wants it gone: from then on it is hidden everywhere, and then destroyed."""
    unmerged: str | None = None
    """What its own evidence says, where `text` also has details of the value before it."""
    status: Status = Status.OPEN
    """Only a matter is open in any real sense, so ask `is_open`."""
    starts_at: datetime | None = None
    """When it begins to hold, if that was in the future when it was said: a move, a new job."""
    passes_at: datetime | None = None
    """When it is over by itself, as a booking or an absence is. Then it is like a closed matter."""
    due_at: datetime | None = None
    """When what someone owes, such as a callback, is due. Open past this, it is overdue."""
    field: str | None = None
    """A profile field of the tenant's policy. Each person has one memory for each."""
    value: str | None = None
    """The field's bare value, such as "Tom". Set exactly when `field` is."""
    key: str | None = None
    """A backend's or a tool's own reference, such as `ticket:INC-1`. It names one memory."""
    about: str | None = None
    """The name or relation of the person whose fact it is. None for the account holder."""
    status_set_at: datetime | None = None
    """When a person or the backend closed or reopened it, if they gave it no new words."""
    carried: tuple[
        Literal["key", "field", "value", "about", "starts_at", "passes_at", "due_at"], ...
    ] = ()
    """What it took over from the value before it, and loses if that value's call is deleted."""

    @property
    def said_at(self) -> datetime:
        return self.evidence[0].said_at

    @property
    def confirmed_at(self) -> datetime:
        return self.evidence[-1].said_at

    @property
    def changed_at(self) -> datetime:
        return max(self.confirmed_at, self.status_set_at or self.confirmed_at)

    @property
    def is_a_tools(self) -> bool:
        """A tool or the backend first gave it, and not the caller."""
        return self.evidence[0].confirmed_by == "system"

    def has_started(self, at: datetime) -> bool:
        return self.starts_at is None or self.starts_at <= at

    @property
    def is_the_holders(self) -> bool:
        """Matters and summaries belong to the whole account."""
        return self.about is None and self.kind not in MATTERS and self.kind is not Kind.SUMMARY

    def is_over(self, at: datetime) -> bool:
        """Closed or passed: not for the brief, and to be marked so wherever it is served."""
        return self.status is Status.CLOSED or (self.passes_at is not None and self.passes_at <= at)

    def is_open(self, at: datetime) -> bool:
        return self.kind in MATTERS and not self.is_over(at)

    def is_overdue(self, at: datetime) -> bool:
        return self.is_open(at) and self.due_at is not None and self.due_at < at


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
    pinned: bool = False
    """Set by a person or the backend: always in the brief, and never changed by a call."""
    merged_ids: tuple[str, ...] = ()
    """The memories that became part of it when two users were merged."""

    @property
    def ids(self) -> tuple[str, ...]:
        """A call's record may know it by any of these, and so may a backup."""
        return (self.id, *self.merged_ids)

    def in_force(self, at: datetime) -> Statement | None:
        """What holds at that time: itself, or the value before it until it starts."""
        earlier = (one for one in reversed(self.revisions) if one.reason != "corrected")
        holding = next((one for one in (self, *earlier) if one.has_started(at)), None)
        return holding if holding and not holding.is_over(at) else None

    def had_ended(self, at: datetime) -> bool:
        return self.retired_by is not None and self.retired_by.said_at <= at

    @property
    def version(self) -> str:
        """Differs after any change."""
        return sha256(self.model_dump_json().encode()).hexdigest()[:32]

    @property
    def first_said_at(self) -> datetime:
        """Unlike its other dates, no correction or confirmation moves this one."""
        return min(statement.said_at for statement in (self, *self.revisions))

    @property
    def falls_due_at(self) -> datetime | None:
        """When it becomes overdue, if nothing changes it before then."""
        is_owed = self.due_at and self.is_open(self.due_at) and not self.retired_by
        return self.due_at if is_owed else None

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
