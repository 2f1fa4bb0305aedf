"""What each call was given, written a moment later in batches: a caller never waits on a write."""

import asyncio
from contextlib import suppress

from callmemory.background import Background
from callmemory.errors import UnavailableError
from callmemory.recall.serving import Serving
from callmemory.records.database import Database
from callmemory.telemetry import metrics

_DELAY_SECONDS = 0.25
_MOST_WAITING = 100_000


class ReadLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: list[Serving] = []
        self._flushing = asyncio.Lock()
        self._background = Background()
        self._writer: asyncio.Task[None] | None = None

    def served(self, serving: Serving) -> None:
        if len(self._waiting) >= _MOST_WAITING:
            metrics.read_log_dropped.inc()
            return
        self._waiting.append(serving)
        if self._writer is None or self._writer.done():
            self._writer = self._background.start(self._write_soon())

    async def flush(self) -> None:
        async with self._flushing:
            if batch := self._waiting[:]:
                async with self._database.write() as records:
                    await records.servings.add(batch)
                del self._waiting[: len(batch)]

    async def flush_for(self, call_ref: str) -> None:
        """Consolidation measures a call by what it was given, so that must be on record first."""
        if any(serving.call_ref == call_ref for serving in self._waiting):
            await self.flush()

    async def aclose(self) -> None:
        with suppress(UnavailableError):
            await self.flush()
        await self._background.close()

    async def _write_soon(self) -> None:
        while self._waiting:
            await asyncio.sleep(_DELAY_SECONDS)
            with suppress(UnavailableError):
                await self.flush()
