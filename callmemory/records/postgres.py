"""The records in PostgreSQL."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

import asyncpg
import sqlalchemy
from sqlalchemy import URL, Executable, bindparam, exc, func, select
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from callmemory.records.connection import (
    WAIT_SECONDS,
    AnyRow,
    Connection,
    Result,
    Values,
    unavailable,
)

_TAKE_LOCK = select(func.pg_advisory_xact_lock(func.hashtextextended(bindparam("lock"), 0)))
_FAILURES = (
    exc.DBAPIError,
    exc.TimeoutError,
    # Raised while connecting, before SQLAlchemy wraps them.
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    OSError,
)


class PostgresEngine:
    def __init__(self, address: str, connections: int) -> None:
        self._writers = _pool(address, connections)
        self._readers = _pool(
            address, connections, isolation_level="AUTOCOMMIT", skip_autocommit_rollback=True
        )

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[Connection]:
        try:
            async with self._readers.connect() as connection:
                yield _Connection(connection)
        except _FAILURES as error:
            raise unavailable(error) from None

    @asynccontextmanager
    async def writing(self, lock: str | None = None) -> AsyncIterator[Connection]:
        try:
            async with self._writers.begin() as connection:
                if lock:
                    await connection.execute(_TAKE_LOCK, {"lock": lock})
                yield _Connection(connection)
        except _FAILURES as error:
            raise unavailable(error) from None

    async def flush_log(self) -> None:
        """The server recycles its own."""

    async def aclose(self) -> None:
        await self._readers.dispose()
        await self._writers.dispose()


class _Connection:
    dialect = "postgresql"

    def __init__(self, connection: AsyncConnection) -> None:
        self._connection = connection

    async def rows(self, statement: Executable, values: Values = None) -> Sequence[AnyRow]:
        return (await self._connection.execute(statement, values)).all()

    async def run(self, statement: Executable, values: Values = None) -> int:
        return (await self._connection.execute(statement, values)).rowcount

    async def run_sync(self, work: Callable[[sqlalchemy.Connection], Result]) -> Result:
        return await self._connection.run_sync(work)


def _pool(address: str, size: int, **options: Any) -> AsyncEngine:
    return create_async_engine(
        # asyncpg reads the address itself, so sslmode and its kin mean what they do in psql.
        URL.create("postgresql+asyncpg", query={"dsn": address}),
        connect_args={"timeout": WAIT_SECONDS, "command_timeout": 60},
        pool_size=size,
        max_overflow=0,
        pool_timeout=WAIT_SECONDS,
        pool_use_lifo=True,
        hide_parameters=True,
        **options,
    )
