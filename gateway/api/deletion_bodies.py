"""The bodies of requests to delete, and of their answers."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, Field, JsonValue, model_validator

from callmemory import limits
from callmemory.calls.call import Call
from callmemory.deletion import state
from callmemory.deletion.erasure import Scope
from callmemory.deletion.preview import Preview
from callmemory.memories.memory import DataClass, Kind, Memory
from callmemory.search.port import Hit
from callmemory.tenants.policy import Policy
from gateway.api import fields
from gateway.api.fields import Body
from gateway.api.responses import RecalledItem, StoredItem

_CANDIDATES = "Memories that the topic may mean. They stay unless they are named in `memory_ids`."


class DeletionRequest(Body):
    """Whose: one of `user_id`, `guest_token` and `phone`. For a call, `call_id` alone will do."""

    user_id: fields.Id | None = None
    guest_token: fields.Id | None = None
    phone: fields.Id | None = Field(None, description="Of a guest who is known by phone number.")
    scope: Scope
    call_id: fields.CallId | None = None
    memory_ids: list[fields.Id] | None = Field(
        None,
        min_length=1,
        max_length=limits.MEMORIES_PER_USER,
        description="With a topic, the candidates that are to go too.",
    )
    about: fields.QueryText | None = None
    classes: list[DataClass] | None = Field(
        None, min_length=1, max_length=len(DataClass), description="All of them by default."
    )
    reference: fields.Id | None = Field(
        None, description="Your own case number. It is kept for ever, and signed into the receipt."
    )
    preview_id: fields.Id | None = Field(
        None, description="From a preview. The answer is 409 unless it takes just what that listed."
    )

    @model_validator(mode="after")
    def _says_exactly_what(self) -> Self:
        # A field that the scope would ignore is refused: the sender meant something narrower.
        needs = {"call_id": Scope.CALL, "about": Scope.TOPIC}
        if self.scope is not Scope.TOPIC:
            needs["memory_ids"] = Scope.MEMORIES
        for name, scope in needs.items():
            if (getattr(self, name) is not None) != (self.scope is scope):
                raise ValueError(
                    f"{name} is needed with the scope {scope}, and refused with any other"
                )
        if self.classes and self.scope not in {Scope.USER, Scope.CALL}:
            raise ValueError("classes go only with the scopes user and call")
        owners = sum(owner is not None for owner in (self.user_id, self.guest_token, self.phone))
        if owners > 1 or (owners == 0 and self.scope is not Scope.CALL):
            raise ValueError("give one of user_id, guest_token and phone")
        return self


class Forget(Body):
    about: fields.QueryText | None = Field(
        None, description="By default, what the caller last said."
    )
    memory_ids: list[fields.Id] | None = Field(
        None,
        min_length=1,
        max_length=limits.RECALL_ITEMS,
        description="The candidates that the caller says they meant.",
    )


class HeardInSpeech(BaseModel):
    said_at: datetime
    destroy_after: datetime = Field(description="Until then, the deletion can be cancelled.")
    stops: bool = Field(description="The caller also asked that nothing be kept from now on.")


class DeletionState(BaseModel):
    deletion_id: str
    status: state.DeletionStatus
    scope: Scope
    classes: Sequence[DataClass]
    profile_id: str = Field(description="The caller's pseudonym, as on the receipt.")
    requested_at: datetime
    step: state.Step = Field(description="The step that is under way, or the last.")
    finished_steps: Sequence[state.Step]
    memory_ids: Sequence[str] = Field(
        description="Those that were named, or that the topic matched."
    )
    matched: bool = Field(description="False if nothing that was stored is in scope.")
    message: str | None = Field(description="Says so in words, if nothing matched.")
    reference: str | None
    spoken: HeardInSpeech | None = Field(description="Set if the caller asked for it aloud.")
    receipt: dict[str, JsonValue] | None

    @classmethod
    def of(cls, deletion: state.Deletion, **more: object) -> Self:
        erasure, spoken = deletion.plan.erasure, deletion.plan.spoken
        return cls(
            deletion_id=deletion.id,
            status=deletion.status,
            scope=erasure.scope,
            classes=sorted(erasure.classes),
            profile_id=deletion.profile_id,
            requested_at=deletion.created_at,
            step=deletion.step,
            finished_steps=deletion.finished_steps,
            memory_ids=sorted(erasure.memory_ids),
            matched=deletion.matched,
            message=None if deletion.matched else state.NOTHING_MATCHED,
            reference=deletion.plan.reference,
            spoken=HeardInSpeech.model_validate(spoken, from_attributes=True) if spoken else None,
            receipt=deletion.receipt,
            **more,
        )


class DeletionStarted(DeletionState):
    candidates: Sequence[RecalledItem] = Field(description=_CANDIDATES)

    @classmethod
    def offering(cls, deletion: state.Deletion, candidates: Sequence[Memory]) -> Self:
        return cls.of(deletion, candidates=[RecalledItem.of(Hit(m)) for m in candidates])


class ListedCall(BaseModel):
    call_id: str | None
    started_at: datetime


class ListedTurn(ListedCall):
    turn: int = Field(description="Its position in the call, from 0.")
    role: str
    text: str | None = Field(description="Null until the call is consolidated, and so redacted.")


class ListedRecording(ListedCall):
    size: int


def _of_call(call: Call) -> dict[str, Any]:
    return {"call_id": call.details and call.details.call_id, "started_at": call.started_at}


class DeletionPreview(BaseModel):
    preview_id: str = Field(description="Send it with the deletion, to take this and no more.")
    matched: bool = Field(description="False if nothing that is stored is in scope.")
    memories: Sequence[StoredItem]
    summaries: Sequence[StoredItem]
    turns: Sequence[ListedTurn]
    recordings: Sequence[ListedRecording]
    calls: Sequence[ListedCall] = Field(description="Those that go whole, with their keys.")
    restored: Sequence[StoredItem] = Field(
        description="Memories that go back to an earlier value or wording, as they will be."
    )
    edited: Sequence[StoredItem] = Field(
        description="Those that lose a quote, an earlier value or metadata, as they will be."
    )
    candidates: Sequence[StoredItem] = Field(description=_CANDIDATES)
    hidden: int = Field(
        description="Further items in scope that are past due, or hidden by another deletion."
    )
    counts: state.Counts = Field(description="What would be removed or edited in each store.")
    held: bool

    @classmethod
    def of(cls, preview: Preview, policy: Policy) -> Self:
        def items(memories: Iterable[Memory]) -> list[StoredItem]:
            return [StoredItem.of(memory, policy) for memory in memories]

        effects = preview.listing.effects
        return cls(
            preview_id=preview.listing.id,
            matched=preview.matched,
            memories=items(m for m in effects.removed if m.kind is not Kind.SUMMARY),
            summaries=items(m for m in effects.removed if m.kind is Kind.SUMMARY),
            turns=[
                ListedTurn(**_of_call(t.call), turn=t.position, role=t.turn.role, text=t.text)
                for t in effects.turns
            ],
            recordings=[ListedRecording(**_of_call(c), size=r.size) for c, r in effects.recordings],
            calls=[ListedCall(**_of_call(call)) for call in effects.calls],
            restored=items(effects.restored),
            edited=items(effects.trimmed),
            candidates=items(preview.listing.candidates),
            hidden=preview.listing.hidden,
            counts=preview.counts,
            held=preview.held,
        )
