"""Direct writes and imports, of which a worker carries out the large ones while the gateway waits.

The content and the outcome pass through the records. Both kinds are idempotent, so each is
committed once, however many workers try it, and even if the gateway has to in the end.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Protocol

from pydantic import Field

from callmemory import errors
from callmemory.calls.call import Decision
from callmemory.memories.editing import Editor
from callmemory.memories.import_plan import Outcome
from callmemory.memories.importing import MemoryImports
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


class _Notes(Value):
    notes: tuple[Note, ...]
    reconcile: bool
    idempotency_key: str


class _Import(Value):
    user_id: str
    memories: tuple[Memory, ...]
    dry_run: bool


class _Outcome(Value):
    refusal: _Refusal | None = None
    decisions: tuple[Decision, ...] = ()
    imported: tuple[Outcome, ...] = ()


class _Write(Value):
    tenant_id: str
    actor: str
    profile_id: str
    began: datetime
    content: _Notes | _Import | _Outcome = Field(union_mode="left_to_right")
    """The outcome takes the place of what was to be written."""


class Writes:
    def __init__(
        self,
        database: Database,
        access: Access,
        editor: Editor,
        imports: MemoryImports,
        workflows: WriteWorkflows | None,
    ) -> None:
        self._database = database
        self._access = access
        self._editor = editor
        self._imports = imports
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
        if len(notes) <= _MOST_ON_A_GATEWAY:
            return await self._editor.add(
                actor, profile_id, notes, reconcile=reconcile, idempotency_key=idempotency_key
            )
        key, began = idempotency_key or new_id(), now()
        content = _Notes(notes=tuple(notes), reconcile=reconcile, idempotency_key=key)
        outcome = await self._hand_over(actor, profile_id, began, content)
        # Only a read of what the worker stored, unless no worker got to it.
        memories, decisions = await self._add(actor, profile_id, began, content)
        return memories, list(outcome.decisions or decisions)

    async def take_import(
        self, actor: Actor, user_id: str, memories: Sequence[Memory], *, dry_run: bool
    ) -> Sequence[Outcome]:
        """As `MemoryImports.take`."""
        if len(memories) > _MOST_ON_A_GATEWAY:
            named_id = self._database.keyring.user_profile(actor.tenant.id, user_id)
            content = _Import(user_id=user_id, memories=tuple(memories), dry_run=dry_run)
            profile_id = await self._database.resolve(named_id)
            if imported := (await self._hand_over(actor, profile_id, now(), content)).imported:
                return imported
        return await self._imports.take(actor, user_id, memories, dry_run=dry_run)

    async def carry_out(self, write_id: str) -> None:
        write = await self._waiting(write_id)
        if write is None or isinstance(content := write.content, _Outcome):
            return
        actor = Actor(await self._access.tenant(write.tenant_id), write.actor)
        try:
            if isinstance(content, _Notes):
                _, decisions = await self._add(actor, write.profile_id, write.began, content)
                outcome = _Outcome(decisions=tuple(decisions))
            else:
                imported = await self._imports.take(
                    actor, content.user_id, content.memories, dry_run=content.dry_run
                )
                outcome = _Outcome(imported=tuple(imported))
        except errors.CallMemoryError as error:
            outcome = _Outcome(refusal=_Refusal.of(error))
        async with self._database.write() as records:
            await records.writes.rewrite(write_id, write.model_copy(update={"content": outcome}))

    async def _hand_over(
        self, actor: Actor, profile_id: str, began: datetime, content: _Notes | _Import
    ) -> _Outcome:
        """An empty one if no worker got to it. Raises the worker's refusal."""
        if self._workflows is None:
            return _Outcome()
        write_id = new_id()
        write = _Write(
            tenant_id=actor.tenant.id,
            actor=actor.name,
            profile_id=profile_id,
            began=began,
            content=content,
        )
        async with self._database.write() as records:
            await records.writes.add(write_id, profile_id, write, began + LONGEST_WAIT)
        try:
            await self._workflows.carry_out_write(actor.tenant, write_id)
            answered = await self._waiting(write_id)
        finally:
            async with self._database.write() as records:
                await records.writes.remove(write_id)
        if answered is None or not isinstance(outcome := answered.content, _Outcome):
            return _Outcome()
        if outcome.refusal:
            raise outcome.refusal.as_error()
        return outcome

    async def _waiting(self, write_id: str) -> _Write | None:
        async with self._database.read() as records:
            return await records.writes.get(write_id, _Write)

    async def _add(self, actor: Actor, profile_id: str, began: datetime, content: _Notes) -> Added:
        return await self._editor.add(
            actor,
            profile_id,
            content.notes,
            reconcile=content.reconcile,
            idempotency_key=content.idempotency_key,
            began=began,
        )
