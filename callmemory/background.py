"""Work that is kept out of a request's way: in a task that outlives it, or in a thread."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from callmemory.errors import UnavailableError

T = TypeVar("T")

logger = logging.getLogger(__name__)


async def in_thread_if(is_bulky: bool, work: Callable[[], T]) -> T:
    """Bulky work would stall the event loop. For the rest, a thread costs more than it spares."""
    return await asyncio.to_thread(work) if is_bulky else work()


class Background:
    """Owns such tasks. Await one through `asyncio.shield`, so that giving up does not end it."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if error is not None and not isinstance(error, UnavailableError):
            logger.error("Background work failed", exc_info=error)
