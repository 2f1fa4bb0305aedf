"""Running work: in a thread, in a task that outlives its request, or against the clock."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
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


class Processor:
    """Lets one piece of work compute at a time, however many are waiting for a model.

    A process has one interpreter, so several at once would finish no sooner. They would only slow
    a greeting, which needs the same event loop dozens of times.
    """

    def __init__(self, longest_seconds: float = 1) -> None:
        """Work that keeps it for longer may be stuck on a store, so the next goes on beside it."""
        self.lock = asyncio.Lock()
        self.longest_seconds = longest_seconds

    @asynccontextmanager
    async def in_use(self) -> AsyncIterator[None]:
        token = _use.set(use := _Use(self))
        try:
            await use.take()
            yield
        finally:
            use.release()
            _use.reset(token)


class _Use:
    """Shared by the tasks of one piece of work."""

    def __init__(self, processor: Processor) -> None:
        self._processor = processor
        self._taking = asyncio.Lock()
        self._expiry: asyncio.TimerHandle | None = None

    async def take(self) -> None:
        async with self._taking:
            if self._expiry is None:
                await self._processor.lock.acquire()
                loop = asyncio.get_running_loop()
                self._expiry = loop.call_later(self._processor.longest_seconds, self.release)

    def release(self) -> None:
        if self._expiry:
            self._expiry.cancel()
            self._expiry = None
            self._processor.lock.release()


_use: ContextVar[_Use] = ContextVar("use")


async def off_the_processor(wait: Awaitable[T]) -> T:
    """Let other work compute meanwhile."""
    if (use := _use.get(None)) is None:
        return await wait
    use.release()
    result = await wait
    await use.take()
    return result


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
