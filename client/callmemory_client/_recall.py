"""A call's reads. Each gives what there is by its deadline."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from callmemory_client._kept import UNKNOWN, Kept
from callmemory_client._log import describe, logger
from callmemory_client._outbox import Outbox
from callmemory_client._payloads import whole_characters
from callmemory_client._responses import Context
from callmemory_client._transport import CallMemoryError, Transport, parsed

_QUERY_CHARACTERS = 2_000
_SERVICE_SHARE = 0.8
"""Of a deadline, so that what a late service falls back on still arrives in time."""
_LONGEST_DEADLINE_MS = 30_000


def service_deadline_ms(seconds: float) -> int:
    return int(max(1, min(seconds * _SERVICE_SHARE * 1000, _LONGEST_DEADLINE_MS)))


@dataclass(frozen=True)
class _Refresh:
    query: str
    task: asyncio.Task[None]
    due: float


class Recall:
    def __init__(
        self,
        transport: Transport,
        path: str,
        outbox: Outbox,
        kept: Kept,
        deadline: float,
        sizes: Mapping[str, object],
    ) -> None:
        self._transport = transport
        self._path = path
        self._outbox = outbox
        self._kept = kept
        self._deadline = deadline
        self._defaults = {**sizes, "deadline_ms": service_deadline_ms(deadline)}
        self._now = asyncio.get_running_loop().time
        self._greeting_due = self._now() + deadline
        self._refresh: _Refresh | None = None

    async def greeted(self) -> None:
        """The deadline runs from the ring, so a silent service costs a call one wait in all."""
        await self._wait(self._outbox.started, self._greeting_due)

    async def refreshed(self) -> None:
        if self._refresh and self._outbox.has_started:
            await self._wait(self._refresh.task, self._refresh.due)

    def refresh(self, query: str) -> None:
        """The words go as the query, so that no reply has to wait for their turn to be written."""
        is_news = self._refresh is None or self._refresh.query != query
        if query and is_news and self._outbox.is_open:
            self.cancel_refresh()
            task = asyncio.create_task(self._keep_found(query), name="callmemory")
            self._refresh = _Refresh(query, task, self._now() + self._deadline)

    def cancel_refresh(self) -> None:
        if self._refresh:
            self._refresh.task.cancel()

    async def search(self, query: str | None, options: Mapping[str, object]) -> Context:
        try:
            async with asyncio.timeout(self._deadline):
                return await self._found(query, options)
        except TimeoutError:
            return UNKNOWN

    async def _keep_found(self, query: str) -> None:
        self._kept.offer(await self._found(query, {"essentials": True}))

    async def _found(self, query: str | None, options: Mapping[str, object]) -> Context:
        if self._kept.memory_refused:
            return Context()
        if not await asyncio.shield(self._outbox.started):
            return UNKNOWN
        if query:
            self._outbox.flush()
        else:
            await asyncio.shield(self._outbox.sent())  # The last turns are the query.
        forgets_served = self._kept.forgets_served
        query = query and whole_characters(query[-_QUERY_CHARACTERS:])
        body = {**self._defaults, **options, "query": query}
        try:
            found = parsed(
                Context, await self._transport.send("POST", f"{self._path}/recall", body)
            )
        except CallMemoryError as error:
            logger.warning("A recall failed: %s", describe(error))
            return UNKNOWN
        return found if self._kept.is_current(forgets_served) else UNKNOWN

    async def _wait(self, work: asyncio.Future[Any], due: float) -> None:
        if not work.done() and due > self._now():
            await asyncio.wait([work], timeout=due - self._now())
