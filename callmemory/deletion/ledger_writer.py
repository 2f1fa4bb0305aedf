"""Writing to the ledger: deletions, merges, and changes of standing consent and of legal holds."""

import asyncio
from contextlib import suppress
from datetime import datetime
from typing import Self

from callmemory.background import Background, promptly
from callmemory.deletion.state import Deletion, DeletionStatus, Plan
from callmemory.errors import UnavailableError
from callmemory.objects.store import Objects
from callmemory.records.database import Database
from callmemory.records.ledger_queue import DELETION
from callmemory.values import Value

CHANGE_SUFFIX, DELETION_SUFFIX = ".standing", ".deletion"
_POLL_SECONDS = 5
_PUT_SECONDS = 2


class DeletionEntry(Value):
    """Stored, so fields are only ever added."""

    deletion_id: str
    tenant_id: str
    profile_id: str
    created_at: datetime
    plan: Plan
    can_be_cancelled: bool = False
    is_cancelled: bool = False

    @classmethod
    def of(cls, deletion: Deletion) -> Self:
        is_cancelled = deletion.status is DeletionStatus.CANCELLED
        plan = deletion.plan.without_trace() if is_cancelled else deletion.plan
        return cls(
            deletion_id=deletion.id,
            tenant_id=deletion.tenant_id,
            profile_id=deletion.made_for,
            created_at=deletion.created_at,
            plan=plan.as_made(),
            can_be_cancelled=deletion.can_be_cancelled,
            is_cancelled=is_cancelled,
        )


class LedgerWriter:
    """A change is queued in its own transaction, so an outage of the ledger only delays it."""

    def __init__(self, database: Database, objects: Objects, *, keeps_up: bool) -> None:
        self._database = database
        self._objects = objects
        self._background = Background()
        if keeps_up:
            self._background.start(self._keep_up())

    async def aclose(self) -> None:
        await self._background.close()

    async def catch_up(self, profile_id: str | None = None) -> None:
        """Write what is queued, of one caller or of all. What a store refuses stays queued."""
        with suppress(UnavailableError):
            async with self._database.read() as records:
                changes = await records.ledger_queue.waiting(profile_id)
            for change in changes:
                if change.name == DELETION:
                    await self._copy_deletion(change.state)
                else:
                    await self._put(change.id, CHANGE_SUFFIX, change)
                async with self._database.write() as records:
                    await records.ledger_queue.remove(change)

    async def _copy_deletion(self, deletion_id: str) -> None:
        """Until it holds still, since a late copy may have landed on top of a newer one."""
        written = None
        while True:
            async with self._database.read() as records:
                deletion = await records.deletions.get(deletion_id)
            if deletion is None or (entry := DeletionEntry.of(deletion)) == written:
                return
            await self._put(deletion_id, DELETION_SUFFIX, entry)
            written = entry

    async def _put(self, entry_id: str, suffix: str, entry: Value) -> None:
        sealed = self._database.keyring.records.seal(entry.model_dump_json().encode(), entry_id)
        async with promptly(_PUT_SECONDS):
            await self._objects.put(f"{entry_id}{suffix}", sealed)

    async def _keep_up(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            # A task for each round, so that whatever ends one is logged and the next still comes.
            await asyncio.wait([self._background.start(self.catch_up())])
