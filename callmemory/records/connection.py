"""What the stores need of a database, whichever it is."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol, TypeVar

import sqlalchemy
from sqlalchemy import Executable, Row

from callmemory.errors import UnavailableError

AnyRow = Row[*tuple[Any, ...]]
Values = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None
"""Given several sets of values, a statement runs once for each."""
Result = TypeVar("Result")

WAIT_SECONDS = 20
"""For a connection, or for a lock."""


class Connection(Protocol):
    dialect: str

    async def rows(self, statement: Executable, values: Values = None) -> Sequence[AnyRow]: ...

    async def run(self, statement: Executable, values: Values = None) -> int:
        """How many rows it touched."""

    async def run_sync(self, work: Callable[[sqlalchemy.Connection], Result]) -> Result:
        """For Alembic, which is not asynchronous."""


class Engine(Protocol):
    """Reads and writes have separate pools, so that slow writes never starve a recall.

    Every failure is an `UnavailableError`.
    """

    def reading(self) -> AbstractAsyncContextManager[Connection]:
        """Each statement sees what was committed when it began."""

    def writing(self, lock: str | None = None) -> AbstractAsyncContextManager[Connection]:
        """One transaction. Those that name the same `lock` run one after another."""

    async def flush_log(self) -> None:
        """Empty the write-ahead log, which still holds deleted rows, if a client can."""

    async def aclose(self) -> None: ...


def unavailable(error: Exception) -> UnavailableError:
    cause = type(getattr(error, "orig", error)).__name__
    return UnavailableError("database_unavailable", f"The database failed to answer ({cause}).")
