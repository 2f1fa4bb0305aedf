"""Notes of recalls, written a moment later in batches, because a caller never waits on a write."""

import asyncio
from collections import defaultdict
from contextlib import suppress

from callmemory.background import Background
from callmemory.errors import UnavailableError
from callmemory.recall.serving import Serving
from callmemory.records.audit import Event
from callmemory.records.database import Database
from callmemory.telemetry import metrics
from callmemory.tenants.tenant import Actor

_DELAY_SECONDS = 0.25
_MOST_WAITING = 100_000

_Note = Serving | tuple[str, Event]


class ReadLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: list[_Note] = []
        self._flushing = asyncio.Lock()
        self._background = Background()
        self._writer: asyncio.Task[None] | None = None

    def audit(self, actor: Actor, action: str, subject: str | None) -> None:
        self._note((actor.tenant.id, Event(actor.name, action, subject)))

    def served(self, serving: Serving) -> None:
        self._note(serving)

    async def flush(self) -> None:
        async with self._flushing:
            batch = self._waiting[:]
            if not batch:
                return
            events = defaultdict(list)
            for tenant_id, event in (note for note in batch if isinstance(note, tuple)):
                events[tenant_id].append(event)
            async with self._database.write() as records:
                await records.servings.add([note for note in batch if isinstance(note, Serving)])
                for tenant_id in sorted(events):
                    await records.audit.append(tenant_id, events[tenant_id])
            del self._waiting[: len(batch)]

    async def flush_for(self, call_ref: str) -> None:
        """Consolidation measures a call by what it was given, so that must be on record first."""
        if any(isinstance(note, Serving) and note.call_ref == call_ref for note in self._waiting):
            await self.flush()

    async def aclose(self) -> None:
        with suppress(UnavailableError):
            await self.flush()
        await self._background.close()

    def _note(self, note: _Note) -> None:
        if len(self._waiting) >= _MOST_WAITING:
            metrics.read_log_dropped.inc()
            return
        self._waiting.append(note)
        if self._writer is None or self._writer.done():
            self._writer = self._background.start(self._write_soon())

    async def _write_soon(self) -> None:
        while self._waiting:
            await asyncio.sleep(_DELAY_SECONDS)
            with suppress(UnavailableError):
                await self.flush()
