"""A pooled connection whose borrower can be cancelled at any moment, without waiting.

A cancelled driver first waits for the server, which may be hanging, and SQLAlchemy then throws the
connection away. So each step runs in a task of its own, which the borrower's cancellation does not
reach, and the connection returns to its pool after the last of them.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import sqlalchemy
from sqlalchemy import CursorResult, Executable, Row
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncEngine

from callmemory.errors import StatementError
from callmemory.records.failures import FAILURES, failure_of_statement, failure_to_connect

AnyRow = Row[*tuple[Any, ...]]
Values = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None
"""Given several sets of values, a statement runs once for each."""
Result = TypeVar("Result")

_STEP_SECONDS = 60

logger = logging.getLogger(__name__)


class Connection:
    def __init__(self, pool: AsyncEngine) -> None:
        self.dialect = pool.dialect.name
        self._sql = pool.connect()
        self._one_at_a_time = asyncio.Lock()
        self._is_unused = True

    async def open(self) -> None:
        try:
            await asyncio.shield(self._step(self._sql.start))
        except FAILURES as error:
            raise failure_to_connect(error) from None

    async def rows(self, statement: Executable, values: Values = None) -> Sequence[AnyRow]:
        return (await self._send(lambda: self._execute(statement, values))).all()

    async def run(self, statement: Executable, values: Values = None) -> int:
        """How many rows it touched."""
        return (await self._send(lambda: self._execute(statement, values))).rowcount

    async def run_sync(self, work: Callable[[sqlalchemy.Connection], Result]) -> Result:
        """For Alembic, which is not asynchronous, and may take any time."""
        self._is_unused = False
        return await self._send(lambda: self._sql.run_sync(work), seconds=None)

    async def commit(self) -> None:
        await self._send(self._sql.commit)

    async def release(self) -> None:
        """Rolls back what was not committed. If that fails, the pool drops the connection."""
        async with self._one_at_a_time:
            if self._sql.sync_connection:
                with suppress(*FAILURES):
                    async with asyncio.timeout(_STEP_SECONDS):
                        await self._sql.close()

    async def _execute(
        self, statement: Executable, values: Values
    ) -> CursorResult[*tuple[Any, ...]]:
        """The server may have closed an idle connection. Its first statement finds that out, and
        can be sent again, since a lost transaction commits nothing."""
        is_first, self._is_unused = self._is_unused, False
        try:
            return await self._sql.execute(statement, values)
        except DBAPIError as error:
            if not (is_first and error.connection_invalidated):
                raise
        await self._sql.rollback()
        try:
            await self._sql.get_raw_connection()
        except FAILURES as error:
            raise failure_to_connect(error) from None
        return await self._sql.execute(statement, values)

    async def _send(
        self, work: Callable[[], Awaitable[Result]], seconds: float | None = _STEP_SECONDS
    ) -> Result:
        try:
            return await asyncio.shield(self._step(work, seconds))
        except FAILURES as error:
            failure = failure_of_statement(error)
            if isinstance(failure, StatementError):
                logger.error("A statement failed", exc_info=failure, stack_info=True)
            raise failure from None

    async def _step(
        self, work: Callable[[], Awaitable[Result]], seconds: float | None = _STEP_SECONDS
    ) -> Result:
        async with self._one_at_a_time, asyncio.timeout(seconds):
            return await work()
