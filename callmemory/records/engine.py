"""The pools of connections, to SQLite or to PostgreSQL."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, bindparam, event, func, select, text
from sqlalchemy.engine.interfaces import DBAPIConnection
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from callmemory.errors import UnavailableError
from callmemory.records.address import Address
from callmemory.records.connection import Connection

_WAIT_SECONDS = 20
"""For a connection, or for SQLite's lock."""
_CLOSING_SECONDS = 2

_PRAGMAS = ("journal_mode=WAL", "synchronous=FULL", "secure_delete=ON")
_BEGIN_IMMEDIATE = text("BEGIN IMMEDIATE")
_CHECKPOINT = text("PRAGMA wal_checkpoint(TRUNCATE)")
_TAKE_LOCK = select(func.pg_advisory_xact_lock(func.hashtextextended(bindparam("lock"), 0)))


class Engine:
    """Reads and writes have separate pools, so that slow writes never starve a recall."""

    def __init__(self, address: Address, connections: int) -> None:
        """It connects when it is first used."""
        self._is_sqlite = isinstance(address, Path)
        self._readers = _pool(
            address, connections, isolation_level="AUTOCOMMIT", skip_autocommit_rollback=True
        )
        # SQLite has one writer; queueing here is quicker than trying its lock again and again.
        self._writers = _pool(address, 1 if self._is_sqlite else connections)
        self._releases: set[asyncio.Task[None]] = set()

    def reading(self) -> AbstractAsyncContextManager[Connection]:
        """Each statement sees what was committed when it began."""
        return self._borrow(self._readers)

    @asynccontextmanager
    async def writing(self, lock: str | None = None) -> AsyncIterator[Connection]:
        """One transaction. Those that name the same `lock` run one after another."""
        async with self._borrow(self._writers) as connection:
            if self._is_sqlite:
                await connection.run(_BEGIN_IMMEDIATE)
            elif lock:
                await take_lock(connection, lock)
            yield connection
            await connection.commit()

    async def flush_log(self) -> None:
        """Empty SQLite's write-ahead log, which holds deleted rows. PostgreSQL recycles its own."""
        if not self._is_sqlite:
            return
        async with self.reading() as connection:
            ((is_blocked, *_),) = await connection.rows(_CHECKPOINT)
        if is_blocked:
            raise UnavailableError("database_busy", "The database's log is still being read.")

    async def aclose(self) -> None:
        if self._releases:
            await asyncio.wait(self._releases, timeout=_CLOSING_SECONDS)
        await self._readers.dispose()
        await self._writers.dispose()

    @asynccontextmanager
    async def _borrow(self, pool: AsyncEngine) -> AsyncIterator[Connection]:
        connection = Connection(pool)
        try:
            await connection.open()
            yield connection
        finally:
            # Not awaited: a borrower who was cancelled must not wait for the server.
            release = asyncio.create_task(connection.release())
            self._releases.add(release)
            release.add_done_callback(self._releases.discard)


async def take_lock(connection: Connection, lock: str) -> None:
    """Until the transaction ends. SQLite needs none, since it has one writer."""
    if connection.dialect != "sqlite":
        await connection.run(_TAKE_LOCK, {"lock": lock})


def _pool(address: Address, size: int, **options: Any) -> AsyncEngine:
    options |= {
        "pool_size": size,
        "max_overflow": 0,
        "pool_timeout": _WAIT_SECONDS,
        "pool_use_lifo": True,
        "hide_parameters": True,
        # Without this, psycopg's count is lost after an INSERT.
        "execution_options": {"preserve_rowcount": True},
    }
    if isinstance(address, Path):
        pool = create_async_engine(
            URL.create("sqlite+aiosqlite", database=str(address)),
            connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None},
            **options,
        )
        event.listen(pool.sync_engine, "connect", _set_pragmas)
        return pool
    return create_async_engine(
        "postgresql+psycopg://",
        connect_args={
            "connect_timeout": _WAIT_SECONDS,
            "client_encoding": "utf8",
            **address,
            # Behind PgBouncer, the next statement may reach a session that prepared nothing.
            "prepare_threshold": None,
        },
        use_native_hstore=False,
        **options,
    )


def _set_pragmas(connection: DBAPIConnection, _entry: object) -> None:
    cursor = connection.cursor()
    for pragma in _PRAGMAS:
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()
