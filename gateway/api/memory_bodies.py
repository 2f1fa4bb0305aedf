"""The bodies of direct writes and corrections."""

from typing import Literal, Self

from pydantic import Field, StrictBool, model_validator

from callmemory import limits
from callmemory.memories.memory import Status
from callmemory.memories.notes import Note
from gateway.api import fields

MemoryKind = Literal["preference", "constraint", "decision", "commitment", "issue", "fact"]


class _Written(fields.Body):
    text: fields.MemoryText | None = None
    kind: MemoryKind | None = None
    status: Status | None = None
    pinned: StrictBool | None = Field(None, description="In every brief; no call changes it.")
    value: fields.FieldValue | None = Field(None, description="A profile field's bare value.")
    starts_at: fields.Moment | None = Field(None, description="When it begins to hold.")
    passes_at: fields.Moment | None = Field(None, description="When it is over by itself.")
    due_at: fields.Moment | None = Field(None, description="Still open after this, it is overdue.")
    expires_at: fields.Moment | None = Field(None, description="When it is to be destroyed.")
    metadata: fields.Metadata | None = Field(None, description="Merged into what is there.")

    @model_validator(mode="after")
    def _starts_before_it_passes(self) -> Self:
        if self.starts_at and self.passes_at and self.passes_at < self.starts_at:
            raise ValueError("passes_at is before starts_at")
        return self

    def note(self) -> Note:
        return Note(**self.model_dump(exclude_none=True))


class Correction(_Written):
    """What it leaves out stays as it is."""


class NewMemory(_Written):
    field: fields.Id | None = Field(None, description="One of the policy's `memory.fields`.")
    key: fields.Id | None = Field(None, description="The same key again updates that memory.")
    about: fields.Person | None = Field(None, description="Whose fact, if not the holder's.")
    quote: fields.TurnText | None = None
    occurred_at: fields.Moment | None = None
    agent_id: fields.Id | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if bool(self.field) != bool(self.value):
            raise ValueError("give field and value together")
        if not (self.text or self.field or (self.key and self.status is Status.CLOSED)):
            raise ValueError("give text, or field and value, or a key and the status closed")
        return self


class AddMemories(fields.Body):
    memories: list[NewMemory] = Field(min_length=1, max_length=limits.MEMORIES_PER_REQUEST)
    reconcile: StrictBool = True
