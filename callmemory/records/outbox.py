"""Rows with a `send_at`: the time from which their workflow should be told of them again."""

import logging
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TypeVar

from cryptography.exceptions import InvalidTag
from pydantic import ValidationError
from sqlalchemy import Table, select, update

from callmemory.errors import SetupError
from callmemory.records.connection import AnyRow
from callmemory.records.store import Store
from callmemory.values import now

Due = TypeVar("Due")

logger = logging.getLogger(__name__)


class Outbox(Store):
    async def _take_due(
        self, table: Table, read: Callable[[AnyRow], Due], again_at: datetime, limit: int
    ) -> list[Due]:
        """Those that are due. Other gateways leave them alone until `again_at`."""
        due = select(table.c.id).where(table.c.send_at <= now()).order_by(table.c.send_at)
        unclaimed = due.limit(limit).with_for_update(skip_locked=True)
        taken = update(table).where(table.c.id.in_(unclaimed)).values(send_at=again_at)
        readable = []
        for row in await self._rows(taken.returning(table)):
            try:
                readable.append(read(row))
            except (InvalidTag, SetupError, ValidationError):
                # Raised, it would undo the batch, come first again, and hold up every other row.
                logger.exception("Cannot read row %s of %s", row.id, table.name)
        return readable

    async def _postpone(
        self, table: Table, ids: Sequence[str], taken: datetime, until: datetime
    ) -> None:
        """A row whose time has changed since it was taken has fresh news, and keeps its time."""
        if ids:
            unchanged = update(table).where(table.c.id.in_(ids), table.c.send_at == taken)
            await self._run(unchanged.values(send_at=until))
