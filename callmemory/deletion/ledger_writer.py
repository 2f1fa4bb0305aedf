"""Copying changes of standing consent and of legal holds from their queue to the ledger."""

import asyncio
from contextlib import suppress

from callmemory.background import Background, promptly
from callmemory.errors import UnavailableError
from callmemory.objects.store import Objects
from callmemory.records.database import Database

CHANGE_SUFFIX = ".standing"
_POLL_SECONDS = 5
_PUT_SECONDS = 2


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
                plain = change.model_dump_json().encode()
                sealed = self._database.keyring.records.seal(plain, change.id)
                async with promptly(_PUT_SECONDS):
                    await self._objects.put(f"{change.id}{CHANGE_SUFFIX}", sealed)
                async with self._database.write() as records:
                    await records.ledger_queue.remove(change)

    async def _keep_up(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            # A task for each round, so that whatever ends one is logged and the next still comes.
            await asyncio.wait([self._background.start(self.catch_up())])
