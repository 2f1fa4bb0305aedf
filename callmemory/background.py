"""Running work: in a thread, in a task that outlives its request, or against the clock."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from callmemory.errors import UnavailableError

T = TypeVar("T")

logger = logging.getLogger(__name__)


async def in_thread_if(is_bulky: bool, work: Callable[[], T]) -> T:
    """Bulky work would stall the event loop. For the rest, a thread costs more than it spares."""
    return await asyncio.to_thread(work) if is_bulky else work()


@asynccontextmanager
async def promptly(seconds: float) -> AsyncIterator[None]:
    """For what cannot be answered without the records, yet must not leave a caller hanging."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise UnavailableError("database_late", "The database did not answer in time.") from None


class Progress:
    """When a long piece of work last finished a step, such as a transaction or a model request."""

    def __init__(self) -> None:
        self.last_step_at = time.monotonic()


_progress: ContextVar[Progress] = ContextVar("progress")


@contextmanager
def watching_progress() -> Iterator[Progress]:
    token = _progress.set(progress := Progress())
    try:
        yield progress
    finally:
        _progress.reset(token)


def note_progress() -> None:
    """Tell whoever is watching that a step has finished. Safe in `asyncio.to_thread`."""
    if progress := _progress.get(None):
        progress.last_step_at = time.monotonic()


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
