"""Where the rows of a list are. Each query is one run along one index, however long the list."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, Select, select, tuple_

from callmemory.crypto import AFTER_ANY_SEARCH_KEY
from callmemory.records.store import Store
from callmemory.records.tables import calls, deletions, profiles


class Place(NamedTuple):
    """A row's position in a list. It holds whether or not the row is still there."""

    key: datetime | bytes
    id: str


@dataclass(frozen=True)
class Row:
    place: Place
    profile_id: str | None


@dataclass(frozen=True)
class Selection:
    """Which calls or deletions. The range includes `since`, and excludes `until`."""

    profile_id: str | None = None
    status: str | None = None
    since: datetime | None = None
    until: datetime | None = None


class Listing(Store):
    """Each gives up to `limit` rows that follow `after`, fenced or not."""

    async def users(self, tenant_id: str, after: Place | None, limit: int) -> list[Row]:
        users = select(profiles.c.created_at, profiles.c.id, profiles.c.id).where(
            profiles.c.tenant_id == tenant_id, profiles.c.expires_at.is_(None)
        )
        return await self._newest_first(users, after, limit)

    async def users_starting(
        self, tenant_id: str, start: str, after: Place | None, limit: int
    ) -> list[Row]:
        """A key is shorter than those that begin with it, so an exact match comes first."""
        key, least = profiles.c.search_key, self._keyring.search_key(tenant_id, start)
        following = tuple_(key, profiles.c.id) > max(Place(least, ""), after or Place(least, ""))
        return await self._places(
            select(key, profiles.c.id, profiles.c.id)
            .where(profiles.c.tenant_id == tenant_id, following, key < least + AFTER_ANY_SEARCH_KEY)
            .order_by(key, profiles.c.id)
            .limit(limit)
        )

    async def calls(
        self, tenant_id: str, only: Selection, after: Place | None, limit: int
    ) -> list[Row]:
        return await self._selected(calls.c.started_at, tenant_id, only, after, limit)

    async def deletions(
        self, tenant_id: str, only: Selection, after: Place | None, limit: int
    ) -> list[Row]:
        return await self._selected(deletions.c.created_at, tenant_id, only, after, limit)

    async def _selected(
        self, time: Column[Any], tenant_id: str, only: Selection, after: Place | None, limit: int
    ) -> list[Row]:
        table = time.table.c
        # A profile has one tenant. Naming that too would let a planner take the tenant's index.
        where: list[ColumnElement[bool]] = [
            table.profile_id == only.profile_id if only.profile_id else table.tenant_id == tenant_id
        ]
        where += [table.status == only.status] if only.status else []
        where += [time >= only.since] if only.since else []
        # As one bound, since SQLite would enter the index at either of two.
        bounds = [after, Place(only.until, "") if only.until else None]
        before = min(filter(None, bounds), default=None)
        rows = select(time, table.id, table.profile_id).where(*where)
        return await self._newest_first(rows, before, limit)

    async def _newest_first(
        self, rows: Select[Any, str, str], before: Place | None, limit: int
    ) -> list[Row]:
        time, row_id, *_ = rows.selected_columns
        rows = rows.where(tuple_(time, row_id) < before) if before else rows
        return await self._places(rows.order_by(time.desc(), row_id.desc()).limit(limit))

    async def _places(self, rows: Select[Any, str, str]) -> list[Row]:
        return [Row(Place(key, row_id), owner) for key, row_id, owner in await self._rows(rows)]
