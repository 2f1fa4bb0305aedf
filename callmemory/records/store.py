"""What the stores share: a connection, the keyring, and a few ways to run a statement.

Building a statement costs more than running it, so those on a call's path are built once.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Executable, Select, Table
from sqlalchemy.dialects import postgresql, sqlite

from callmemory.crypto import Keyring
from callmemory.records.connection import AnyRow, Connection

Insert = postgresql.Insert | sqlite.Insert


class Store:
    def __init__(self, connection: Connection, keyring: Keyring) -> None:
        self._connection = connection
        self._keyring = keyring

    async def _run(
        self, statement: Executable, rows: Sequence[dict[str, Any]] | None = None
    ) -> int:
        """Run it once, or once for each of `rows`, and say how many rows it touched."""
        if rows is not None and not rows:
            return 0
        return await self._connection.run(statement, rows)

    async def _rows(self, statement: Executable, **values: Any) -> Sequence[AnyRow]:
        return await self._connection.rows(statement, values)

    async def _rows_among(
        self, rows: Select[*tuple[Any, ...]], column: ColumnElement[str], wanted: Iterable[str]
    ) -> Sequence[AnyRow]:
        values = list(wanted)
        return await self._rows(rows.where(column.in_(values))) if values else []

    async def _row(self, statement: Executable, **values: Any) -> AnyRow | None:
        return next(iter(await self._connection.rows(statement, values)), None)

    async def _column(self, statement: Executable, **values: Any) -> list[Any]:
        return [row[0] for row in await self._connection.rows(statement, values)]

    def _insert(self, table: Table) -> Insert:
        return _insert(self._connection.dialect, table)

    async def _add_new(self, table: Table, *rows: dict[str, Any]) -> list[str]:
        """Add the rows that are not there yet, and give their ids."""
        adding = _insert_new(self._connection.dialect, table)
        return [row.id for row in await self._connection.rows(adding, rows)]

    async def _upsert(self, table: Table, *rows: dict[str, Any]) -> None:
        await self._run(_upsert(self._connection.dialect, table), rows)


def _insert(dialect: str, table: Table) -> Insert:
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


@cache
def _insert_new(dialect: str, table: Table) -> Executable:
    return _insert(dialect, table).on_conflict_do_nothing().returning(table.c.id)


@cache
def _upsert(dialect: str, table: Table) -> Executable:
    insert = _insert(dialect, table)
    fresh = {c.key: insert.excluded[c.key] for c in table.columns if not c.primary_key}
    return insert.on_conflict_do_update(index_elements=table.primary_key, set_=fresh)
