"""The bodies of an import of memories. A memory has the shape that an export gives it."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, StrictBool, model_validator

from callmemory import limits
from callmemory.calls.consent import Stance, StandingAnswer
from callmemory.memories.import_plan import Result
from callmemory.memories.memory import Evidence, Kind, Memory, Revision, Status
from gateway.api import fields

ConsentClass = Literal["memory", "transcript", "audio"]


class ImportedEvidence(fields.Body):
    said_at: fields.Moment
    source: fields.Label
    confirmed_by: Literal["caller", "system"] = "caller"
    quote: fields.TurnText = ""
    call_id: fields.Id | None = None
    agent_id: fields.Id | None = None
    passing: bool = False

    def evidence(self) -> Evidence:
        return Evidence(**self.model_dump())


class _Said(fields.Body):
    text: fields.MemoryText
    evidence: list[ImportedEvidence] = Field(min_length=1, max_length=limits.IMPORTED_HISTORY)
    status: Literal["open", "closed", "passed"] | None = None
    starts_at: fields.Moment | None = None
    passes_at: fields.Moment | None = None
    due_at: fields.Moment | None = None
    field: fields.Id | None = None
    value: fields.FieldValue | None = None
    key: fields.Id | None = None
    about: fields.Person | None = None

    @model_validator(mode="after")
    def _has_a_value_for_its_field(self) -> Self:
        if bool(self.field) != bool(self.value):
            raise ValueError("give field and value together")
        return self

    def stored_fields(self) -> dict[str, object]:
        return dict(self) | {
            "status": Status.CLOSED if self.status == "closed" else Status.OPEN,
            "evidence": [one.evidence() for one in sorted(self.evidence, key=lambda e: e.said_at)],
        }


class ImportedRevision(_Said):
    ended_at: fields.Moment
    reason: Literal["updated", "replaced", "corrected"]


class ImportedMemory(_Said):
    id: fields.Id = Field(description="At its source. A later import knows it by this.")
    kind: Kind = Kind.FACT
    pinned: StrictBool = False
    expires_at: fields.Moment | None = None
    metadata: fields.Metadata = Field(default_factory=dict)
    revisions: list[ImportedRevision] = Field([], max_length=limits.IMPORTED_HISTORY)
    retired_by: ImportedEvidence | None = None

    def memory(self) -> Memory:
        history = {
            "revisions": [
                Revision.model_validate({**old.stored_fields(), "kind": self.kind})
                for old in self.revisions
            ],
            "retired_by": self.retired_by and self.retired_by.evidence(),
            "stored_at": self.evidence[0].said_at,
        }
        return Memory.model_validate(self.stored_fields() | history)


class ImportedRefusal(fields.Body):
    since: fields.Moment
    heard_in_speech: StrictBool = False

    def answer(self) -> StandingAnswer:
        stance = Stance.REFUSED_IN_SPEECH if self.heard_in_speech else Stance.REFUSED
        return StandingAnswer(stance, self.since)


class UserImport(fields.Body):
    memories: list[ImportedMemory] = Field([], max_length=limits.MEMORIES_PER_REQUEST)
    refusals: dict[ConsentClass, ImportedRefusal] = Field(
        {}, description="They need the role voice or compliance too, and delete their class."
    )
    dry_run: Annotated[StrictBool, Field(description="Answer the same, and change nothing.")] = (
        False
    )


class ImportOutcome(BaseModel):
    result: Result
    reason: str
    memory_id: str | None = None
    redacted: Mapping[str, str] = Field({}, description="Each part that redaction changed.")


class UserImported(BaseModel):
    memories: Sequence[ImportOutcome] = Field(description="One for each, in order.")
    refusals: Mapping[str, ImportOutcome]
