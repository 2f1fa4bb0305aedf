"""The records in SQLite, on connections that leave the event loop only for what may be slow.

Crossing to a thread and back costs several times what a lookup by key does. In WAL mode nothing
waits, except a write: to begin, for another writer, and to commit, for the disk. So a statement
that is built once, and was quick the last time, runs on the loop.
"""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any
from weakref import WeakSet

import sqlalchemy
from sqlalchemy import CursorResult, Executable, NullPool, create_engine, exc, text

from callmemory.errors import UnavailableError
from callmemory.records.connection import (
    WAIT_SECONDS,
    AnyRow,
    Connection,
    Result,
    Values,
    unavailable,
)

_PRAGMAS = ("journal_mode=WAL", "synchronous=FULL", "secure_delete=ON")
_QUICK_SECONDS = 0.002
_QUICK_ROWS = 50
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.001, 0.01
_FAILURES = (exc.DBAPIError, sqlite3.Error, OSError)


class SqliteEngine:
    def __init__(self, file: str, connections: int) -> None:
        def open_file() -> sqlite3.Connection:
            opened = sqlite3.connect(
                file, WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            for pragma in _PRAGMAS:
                opened.execute(f"PRAGMA {pragma}")
            return opened

        engine = create_engine(
            "sqlite://", creator=open_file, poolclass=NullPool, hide_parameters=True
        )
        quick: WeakSet[Executable] = WeakSet()
        self._readers = _Pool([_Connection(engine, quick) for _ in range(connections)])
        # SQLite has one writer; queueing here is quicker than trying its lock again and again.
        self._writers = _Pool([_Connection(engine, quick)])

    def reading(self) -> AbstractAsyncContextManager[Connection]:
        return self._readers.lend()

    @asynccontextmanager
    async def writing(self, lock: str | None = None) -> AsyncIterator[Connection]:
        async with self._writers.lend() as connection:
            try:
                await connection.begin()
                yield connection
                await connection.commit()
            finally:
                connection.roll_back_unless_committed()

    async def flush_log(self) -> None:
        async with self._readers.lend() as connection:
            ((is_blocked, *_),) = await connection.rows(text("PRAGMA wal_checkpoint(TRUNCATE)"))
        if is_blocked:
            raise UnavailableError("database_busy", "The database's log is still being read.")

    async def aclose(self) -> None:
        await self._readers.aclose()
        await self._writers.aclose()


class _Connection:
    dialect = "sqlite"
    _sql: sqlalchemy.Connection
    _driver: sqlite3.Connection

    def __init__(self, engine: sqlalchemy.Engine, quick: WeakSet[Executable]) -> None:
        self._engine = engine
        self._quick = quick
        self._is_open = False
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="sqlite")
        self._last_work: Future[Any] | None = None
        self._seconds_on_loop = 0.0

    async def rows(self, statement: Executable, values: Values = None) -> Sequence[AnyRow]:
        return await self._execute(statement, values, CursorResult.all)

    async def run(self, statement: Executable, values: Values = None) -> int:
        return await self._execute(statement, values, lambda result: result.rowcount)

    async def run_sync(self, work: Callable[[sqlalchemy.Connection], Result]) -> Result:
        return await self._in_thread(lambda: work(self._sql))

    async def make_ready(self) -> None:
        """Open, and done with whatever a borrower who was cancelled left to its thread."""
        if not self._is_open or self.is_busy:
            await self._in_thread(self._open)
        self._seconds_on_loop = 0

    async def begin(self) -> None:
        give_up_at, pause = time.monotonic() + WAIT_SECONDS, _FIRST_PAUSE_SECONDS
        self._driver.execute("PRAGMA busy_timeout=0")
        while True:
            try:
                self._driver.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                is_taken = error.sqlite_errorname.startswith("SQLITE_BUSY")
                if not is_taken or time.monotonic() > give_up_at:
                    raise
            await asyncio.sleep(pause)
            pause = min(1.5 * pause, _LONGEST_PAUSE_SECONDS)

    async def commit(self) -> None:
        await self._in_thread(self._driver.commit)

    def roll_back_unless_committed(self) -> None:
        """Without waiting, so that no cancellation can leave the lock taken."""
        if self.is_busy:
            self._last_work = self._thread.submit(self._driver.rollback)
        elif self._is_open:
            self._driver.rollback()

    def close(self) -> asyncio.Future[None]:
        """Begun at once, so that a later borrower finds it closed, and opens it again."""
        return self._in_thread(self._close)

    @property
    def is_busy(self) -> bool:
        return self._last_work is not None and not self._last_work.done()

    def _open(self) -> None:
        if not self._is_open:
            self._sql = self._engine.connect()
            self._sql.begin()  # Sends nothing, but keeps Alembic from committing by itself.
            self._driver = self._sql.connection.dbapi_connection  # type: ignore[assignment]
            self._is_open = True

    def _close(self) -> None:
        if self._is_open:
            self._is_open = False
            self._sql.close()

    async def _execute(
        self, statement: Executable, values: Values, take: Callable[[CursorResult[Any]], Result]
    ) -> Result:
        def timed() -> tuple[Result, float]:
            began = time.thread_time()
            return take(self._sql.execute(statement, values)), time.thread_time() - began

        is_bulk = isinstance(values, Sequence) and len(values) > _QUICK_ROWS
        if is_bulk or self.is_busy or statement not in self._quick:
            result, seconds = await self._in_thread(timed)
        else:
            # A long run of quick statements must still let other tasks in.
            if self._seconds_on_loop > _QUICK_SECONDS:
                self._seconds_on_loop = 0
                await asyncio.sleep(0)
            result, seconds = timed()
            self._seconds_on_loop += seconds
        (self._quick.add if seconds < _QUICK_SECONDS else self._quick.discard)(statement)
        return result

    def _in_thread(self, work: Callable[[], Result]) -> asyncio.Future[Result]:
        self._last_work = future = self._thread.submit(work)
        # Never cancelled, so that it is done only once all the work before it is.
        return asyncio.shield(asyncio.wrap_future(future))


class _Pool:
    def __init__(self, connections: list[_Connection]) -> None:
        self._idle = connections
        self._turns = asyncio.Semaphore(len(connections))

    @asynccontextmanager
    async def lend(self) -> AsyncIterator[_Connection]:
        try:
            async with asyncio.timeout(WAIT_SECONDS if self._turns.locked() else None):
                await self._turns.acquire()
            connection = self._idle.pop()
            try:
                await connection.make_ready()
                yield connection
            finally:
                # The last one back is the next one out, since its caches are warm.
                self._idle.insert(0 if connection.is_busy else len(self._idle), connection)
                self._turns.release()
        except _FAILURES as error:
            raise unavailable(error) from None

    async def aclose(self) -> None:
        """Those that are lent out are left to their borrowers."""
        await asyncio.gather(*(connection.close() for connection in self._idle))
