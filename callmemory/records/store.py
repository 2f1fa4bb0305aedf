"""What the stores share: a connection, the keyring, and a few ways to run a statement."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Executable, Row, Table
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection

from callmemory.crypto import Keyring

AnyRow = Row[*tuple[Any, ...]]


class Store:
    def __init__(self, connection: AsyncConnection, keyring: Keyring) -> None:
        self._connection = connection
        self._keyring = keyring

    async def _run(
        self, statement: Executable, rows: Sequence[dict[str, Any]] | None = None
    ) -> int:
        """Run it once, or once for each of `rows`, and say how many rows it touched."""
        if rows is not None and not rows:
            return 0
        return (await self._connection.execute(statement, rows)).rowcount

    async def _rows(self, statement: Executable, **values: Any) -> Sequence[AnyRow]:
        return (await self._connection.execute(statement, values)).all()

    async def _row(self, statement: Executable, **values: Any) -> AnyRow | None:
        return (await self._connection.execute(statement, values)).first()

    async def _column(self, statement: Executable) -> list[Any]:
        return list(await self._connection.scalars(statement))

    def _insert(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        dialect = sqlite if self._connection.dialect.name == "sqlite" else postgresql
        insert: postgresql.Insert | sqlite.Insert = dialect.insert(table)
        return insert

    async def _upsert(self, table: Table, *rows: dict[str, Any]) -> None:
        insert = self._insert(table)
        fresh = {c.name: insert.excluded[c.name] for c in table.columns if not c.primary_key}
        await self._run(
            insert.on_conflict_do_update(index_elements=table.primary_key, set_=fresh), rows
        )
