"""A SQLite connection that leaves the event loop only for what may be slow.

aiosqlite crosses to its thread four times for each statement, which costs several times what a
lookup by key does. In WAL mode a write waits only to begin, for another writer, and to commit, for
the disk. So any other statement that was quick the last time runs on the loop.
"""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import aiosqlite

_PRAGMAS = ("journal_mode=WAL", "synchronous=FULL", "secure_delete=ON")
BEGIN_WRITING = "BEGIN IMMEDIATE"
_QUICK_SECONDS = 0.001
_MOST_STATEMENTS = 1_000


class _Connection(aiosqlite.Connection):
    def __init__(self, connector: Callable[[], sqlite3.Connection], wait_seconds: float) -> None:
        super().__init__(connector, iter_chunk_size=64)
        self._wait_seconds = wait_seconds
        self._thread.daemon = True
        self._seconds_by_statement: dict[str, float] = {}
        self._statement = ""
        self._statement_is_quick = False
        self._thread_is_idle = True
        self._seconds_on_loop = 0.0

    async def _execute(self, fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        work = partial(fn, *args, **kwargs)
        match getattr(fn, "__name__", ""):
            case "execute" if args[0] == BEGIN_WRITING:
                if self._may_run_here and (cursor := self._without_waiting(work)):
                    return cursor
                on_loop = False
            case "execute":
                self._begin_statement(args[0])
                on_loop, work = self._statement_is_quick, partial(self._timed, work)
            case "fetchall":
                on_loop, work = self._statement_is_quick, partial(self._timed, work)
            case "rollback":  # which the pool asks for after every commit
                on_loop = self._may_run_here and not self.in_transaction
            case name:
                of_cursor = isinstance(getattr(fn, "__self__", None), sqlite3.Cursor)
                on_loop = name == "cursor" or (name == "close" and of_cursor)
        if on_loop and self._may_run_here:
            return await self._run_here(work)
        # It stays busy if the wait is cancelled, since the thread then still has the work.
        self._thread_is_idle = False
        result = await super()._execute(work)  # type: ignore[no-untyped-call]
        self._thread_is_idle, self._seconds_on_loop = True, 0
        return result

    @property
    def _may_run_here(self) -> bool:
        return self._thread_is_idle and self._running

    def _without_waiting(self, begin: Callable[[], sqlite3.Cursor]) -> sqlite3.Cursor | None:
        """None if the lock is taken. Any other failure comes again on the thread."""
        self._conn.execute("PRAGMA busy_timeout=0")
        try:
            return begin()
        except sqlite3.OperationalError:
            return None
        finally:
            self._conn.execute(f"PRAGMA busy_timeout={self._wait_seconds * 1000:.0f}")

    def _begin_statement(self, statement: str) -> None:
        if len(self._seconds_by_statement) > _MOST_STATEMENTS:
            self._seconds_by_statement.clear()
        was_quick = self._seconds_by_statement.get(statement, _QUICK_SECONDS) < _QUICK_SECONDS
        self._statement_is_quick = was_quick and not statement.startswith("PRAGMA")
        self._statement, self._seconds_by_statement[statement] = statement, 0

    def _timed(self, work: Callable[[], Any]) -> Any:
        began = time.thread_time()
        result = work()
        seconds = time.thread_time() - began
        self._seconds_by_statement[self._statement] += seconds
        self._seconds_on_loop += seconds
        return result

    async def _run_here(self, work: Callable[[], Any]) -> Any:
        # A long run of quick statements must still let other tasks in.
        if self._seconds_on_loop > _QUICK_SECONDS:
            self._seconds_on_loop = 0
            await asyncio.sleep(0)
        return work()


async def connect(file: str, wait_seconds: float) -> aiosqlite.Connection:
    def open_file() -> sqlite3.Connection:
        connection = sqlite3.connect(
            file, wait_seconds, isolation_level=None, check_same_thread=False
        )
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        return connection

    return await _Connection(open_file, wait_seconds)
