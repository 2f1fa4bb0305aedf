"""Direct writes, of which a worker carries out the large ones while the gateway waits.

The notes and the outcome pass through the records. The write has an idempotency key, so it is
committed once, however many workers try it, and even if the gateway has to in the end.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Protocol

from callmemory import errors
from callmemory.calls.call import Decision
from callmemory.memories.editing import Editor
from callmemory.memories.memory import Memory
from callmemory.memories.notes import Note
from callmemory.records.database import Database
from callmemory.tenants.access import Access
from callmemory.tenants.tenant import Actor, Tenant
from callmemory.values import Value, new_id, now

LONGEST_WAIT = timedelta(hours=1)
_MOST_ON_A_GATEWAY = 25

Added = tuple[list[Memory], list[Decision]]


class WriteWorkflows(Protocol):
    async def carry_out_write(self, tenant: Tenant, write_id: str) -> None:
        """Returns when a worker has finished it, or when it turns out that none will."""


class _Refusal(Value):
    """A worker's error, for the gateway to answer with."""

    kind: str
    code: str
    message: str
    field: str | None

    @classmethod
    def of(cls, error: errors.CallMemoryError) -> "_Refusal":
        kind = next(c.__name__ for c in type(error).__mro__ if c.__module__ == errors.__name__)
        return cls(kind=kind, code=error.code, message=str(error), field=error.field)

    def as_error(self) -> errors.CallMemoryError:
        error: errors.CallMemoryError = getattr(errors, self.kind)(self.code, self.message)
        error.field = self.field
        return error


class _Write(Value):
    tenant_id: str
    actor: str
    profile_id: str
    notes: tuple[Note, ...]
    reconcile: bool
    idempotency_key: str
    began: datetime
    outcome: tuple[Decision, ...] | _Refusal | None = None


class Writes:
    def __init__(
        self, database: Database, access: Access, editor: Editor, workflows: WriteWorkflows | None
    ) -> None:
        self._database = database
        self._access = access
        self._editor = editor
        self._workflows = workflows

    async def add(
        self,
        actor: Actor,
        profile_id: str,
        notes: Sequence[Note],
        *,
        reconcile: bool,
        idempotency_key: str | None = None,
    ) -> Added:
        """As `Editor.add`."""
        if len(notes) <= _MOST_ON_A_GATEWAY or self._workflows is None:
            return await self._editor.add(
                actor, profile_id, notes, reconcile=reconcile, idempotency_key=idempotency_key
            )
        write = _Write(
            tenant_id=actor.tenant.id,
            actor=actor.name,
            profile_id=profile_id,
            notes=tuple(notes),
            reconcile=reconcile,
            idempotency_key=idempotency_key or new_id(),
            began=now(),
        )
        outcome = await self._hand_over(self._workflows, actor.tenant, write)
        if isinstance(outcome, _Refusal):
            raise outcome.as_error()
        # Only a read of what the worker stored, unless no worker got to it.
        memories, decisions = await self._add(actor.tenant, write)
        return memories, list(outcome or decisions)

    async def carry_out(self, write_id: str) -> None:
        write = await self._waiting(write_id)
        if write is None or write.outcome is not None:
            return
        outcome: tuple[Decision, ...] | _Refusal
        try:
            _, decisions = await self._add(await self._access.tenant(write.tenant_id), write)
            outcome = tuple(decisions)
        except errors.CallMemoryError as error:
            outcome = _Refusal.of(error)
        answered = write.model_copy(update={"notes": (), "outcome": outcome})
        async with self._database.write() as records:
            await records.writes.rewrite(write_id, answered)

    async def _hand_over(
        self, workflows: WriteWorkflows, tenant: Tenant, write: _Write
    ) -> tuple[Decision, ...] | _Refusal | None:
        write_id = new_id()
        async with self._database.write() as records:
            await records.writes.add(write_id, write.profile_id, write, write.began + LONGEST_WAIT)
        try:
            await workflows.carry_out_write(tenant, write_id)
            answered = await self._waiting(write_id)
        finally:
            async with self._database.write() as records:
                await records.writes.remove(write_id)
        return answered.outcome if answered else None

    async def _waiting(self, write_id: str) -> _Write | None:
        async with self._database.read() as records:
            return await records.writes.get(write_id, _Write)

    async def _add(self, tenant: Tenant, write: _Write) -> Added:
        return await self._editor.add(
            Actor(tenant, write.actor),
            write.profile_id,
            write.notes,
            reconcile=write.reconcile,
            idempotency_key=write.idempotency_key,
            began=write.began,
        )
