"""The bodies of requests to delete, and of their answers."""

from collections.abc import Sequence
from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field, JsonValue, model_validator

from callmemory import limits
from callmemory.deletion import state
from callmemory.deletion.erasure import Scope
from callmemory.memories.memory import DataClass
from gateway.api import fields
from gateway.api.fields import Body
from gateway.api.responses import StoredItem


class DeletionRequest(Body):
    """Whose: one of `user_id`, `guest_token` and `phone`. For a call, `call_id` alone will do."""

    user_id: fields.Id | None = None
    guest_token: fields.Id | None = None
    phone: fields.Id | None = Field(None, description="Of a guest who is known by phone number.")
    scope: Scope
    call_id: fields.CallId | None = None
    memory_ids: list[fields.Id] | None = Field(
        None, min_length=1, max_length=limits.MEMORIES_PER_USER
    )
    about: fields.QueryText | None = None
    classes: list[DataClass] | None = Field(
        None, min_length=1, max_length=len(DataClass), description="All of them by default."
    )
    reference: fields.Id | None = Field(
        None, description="Your own case number. It is kept for ever, and signed into the receipt."
    )

    @model_validator(mode="after")
    def _says_exactly_what(self) -> Self:
        # A field that the scope would ignore is refused: the sender meant something narrower.
        for name, scope in (
            ("call_id", Scope.CALL),
            ("memory_ids", Scope.MEMORIES),
            ("about", Scope.TOPIC),
        ):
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
    reference: str | None
    receipt: dict[str, JsonValue] | None

    @classmethod
    def of(cls, deletion: state.Deletion) -> Self:
        erasure = deletion.plan.erasure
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
            reference=deletion.plan.reference,
            receipt=deletion.receipt,
        )


class DeletionPreview(BaseModel):
    memories: Sequence[StoredItem]
    summaries: Sequence[StoredItem]
    counts: state.Counts = Field(description="What would be removed or edited in each store.")
    held: bool
