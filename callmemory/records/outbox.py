"""Rows with a `send_at`: the time from which their workflow should be told of them again."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Table, select, update

from callmemory.records.connection import AnyRow
from callmemory.records.store import Store
from callmemory.values import now


class Outbox(Store):
    async def _take_due(self, table: Table, again_at: datetime, limit: int) -> Sequence[AnyRow]:
        """Those that are due. Other gateways leave them alone until `again_at`."""
        due = select(table.c.id).where(table.c.send_at <= now()).order_by(table.c.send_at)
        unclaimed = due.limit(limit).with_for_update(skip_locked=True)
        taken = update(table).where(table.c.id.in_(unclaimed)).values(send_at=again_at)
        return await self._rows(taken.returning(table))

    async def _postpone(
        self, table: Table, ids: Sequence[str], taken: datetime, until: datetime
    ) -> None:
        """A row whose time has changed since it was taken has fresh news, and keeps its time."""
        if ids:
            unchanged = update(table).where(table.c.id.in_(ids), table.c.send_at == taken)
            await self._run(unchanged.values(send_at=until))
