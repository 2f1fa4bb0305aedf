"""Auditing a read before it is answered. Reads that come together share one commit."""

import asyncio
from collections import defaultdict

from callmemory.background import Background
from callmemory.records.audit import Event
from callmemory.records.database import Database
from callmemory.tenants.tenant import Actor


class ReadAudit:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: defaultdict[str, list[Event]] = defaultdict(list)
        self._next_commit: asyncio.Task[None] | None = None
        self._committing = asyncio.Lock()
        self._background = Background()

    async def record(
        self, actor: Actor, action: str, subject: str | None, target: str | None = None
    ) -> None:
        """Returns once the entry is durable. Raises `UnavailableError`."""
        self._waiting[actor.tenant.id].append(Event(actor.name, action, subject, target))
        if self._next_commit is None:
            self._next_commit = self._background.start(self._commit())
        await asyncio.shield(self._next_commit)

    async def aclose(self) -> None:
        await self._background.close()

    async def _commit(self) -> None:
        async with self._committing:
            by_tenant, self._waiting, self._next_commit = self._waiting, defaultdict(list), None
            async with self._database.write() as records:
                for tenant_id in sorted(by_tenant):  # In one order, so that none deadlocks.
                    await records.audit.append(tenant_id, by_tenant[tenant_id])
