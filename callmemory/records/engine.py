"""Connections to SQLite or PostgreSQL, and their failures in our own words."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import asyncpg
from sqlalchemy import URL, Connection, event, exc, func, make_url, select
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from callmemory.errors import SetupError, UnavailableError
from callmemory.records import sqlite
from callmemory.settings import Settings

_WAIT_SECONDS = 20
_FAILURES = (
    exc.DBAPIError,
    exc.TimeoutError,
    # Raised while connecting, before SQLAlchemy wraps them.
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    OSError,
)


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        file = settings.in_data("records.db", instead_of="DATABASE_URL")
        return URL.create("sqlite+aiosqlite", database=str(file))
    scheme, _, rest = settings.database_url.get_secret_value().partition("://")
    match scheme.partition("+")[0]:
        case "sqlite":
            return make_url(f"sqlite+aiosqlite://{rest}")
        case "postgres" | "postgresql":
            # asyncpg reads the address itself, so sslmode and its kin mean what they do in psql.
            return URL.create("postgresql+asyncpg", query={"dsn": f"postgresql://{rest}"})
    raise SetupError(
        "bad_setting", "CALLMEMORY_DATABASE_URL must begin with postgresql:// or sqlite://."
    )


class Engine:
    """Reads and writes have separate pools, so that slow writes never starve a recall."""

    def __init__(self, settings: Settings) -> None:
        url = _url(settings)
        self._is_sqlite = url.get_backend_name() == "sqlite"
        self._readers = self._pool(
            url,
            settings.database_connections,
            isolation_level="AUTOCOMMIT",
            skip_autocommit_rollback=True,
        )
        # SQLite has one writer; queueing here is quicker than sleeping on its lock.
        self._writers = self._pool(url, 1 if self._is_sqlite else settings.database_connections)
        if self._is_sqlite:
            event.listen(self._writers.sync_engine, "begin", _take_write_lock)

    def _pool(self, url: URL, size: int, **options: Any) -> AsyncEngine:
        if self._is_sqlite:
            options["async_creator"] = partial(sqlite.connect, url.database or "", _WAIT_SECONDS)
        else:
            options["connect_args"] = {"timeout": _WAIT_SECONDS, "command_timeout": 60}
        return create_async_engine(
            url,
            pool_size=size,
            max_overflow=0,
            pool_timeout=_WAIT_SECONDS,
            pool_use_lifo=True,
            hide_parameters=True,
            **options,
        )

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[AsyncConnection]:
        """Each statement sees what was committed when it began."""
        try:
            async with self._readers.connect() as connection:
                yield connection
        except _FAILURES as error:
            raise _unavailable(error) from None

    @asynccontextmanager
    async def writing(self, lock: str | None = None) -> AsyncIterator[AsyncConnection]:
        """One transaction. Those that name the same `lock` run one after another."""
        try:
            async with self._writers.begin() as connection:
                if lock and not self._is_sqlite:
                    number = func.hashtextextended(lock, 0)
                    await connection.execute(select(func.pg_advisory_xact_lock(number)))
                yield connection
        except _FAILURES as error:
            raise _unavailable(error) from None

    async def flush_log(self) -> None:
        """Empty SQLite's write-ahead log, which still holds the pages of deleted rows."""
        if not self._is_sqlite:
            return
        async with self.reading() as connection:
            if (await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")).scalar():
                raise UnavailableError("database_busy", "The database's log is still being read.")

    async def aclose(self) -> None:
        await self._readers.dispose()
        await self._writers.dispose()


def _take_write_lock(connection: Connection) -> None:
    connection.exec_driver_sql(sqlite.BEGIN_WRITING)


def _unavailable(error: Exception) -> UnavailableError:
    cause = type(getattr(error, "orig", error)).__name__
    return UnavailableError("database_unavailable", f"The database failed to answer ({cause}).")
