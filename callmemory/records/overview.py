"""Questions that span the stores, asked on behalf of people. No answer holds content."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Integer, Select, case, cast, func, select, union

from callmemory.calls.call import CallStatus
from callmemory.deletion.state import OPEN_STATUSES
from callmemory.recall.serving import Tally
from callmemory.records.call_content import PART_NAMES
from callmemory.records.store import Store
from callmemory.records.tables import (
    call_measures,
    call_parts,
    calls,
    deletions,
    holds,
    profiles,
    standing_consents,
)


@dataclass(frozen=True)
class Unfinished:
    """A call or a deletion."""

    id: str
    since: datetime
    state: str


@dataclass(frozen=True)
class Backlog:
    total: int
    newest: Sequence[Unfinished]


class Overview(Store):
    async def tallies(self, tenant_id: str, starts: Sequence[datetime]) -> list[Tally]:
        """One for each period. `starts` ascend, and the last period has no end."""
        # Comparing with the bounds needs neither database's date functions or time zones.
        later_first = reversed(list(enumerate(starts)))
        period = case(*((calls.c.started_at >= start, i) for i, start in later_first))
        sums = (
            func.count(),
            func.count(call_measures.c.call_ref),
            *(
                _sum(call_measures.c[name])
                for name in ("recalled", "stale", "questions", "repeated_questions", "degraded")
            ),
            func.count(calls.c.resolved),
            _sum(calls.c.resolved),
        )
        rows = await self._rows(
            select(period.label("period"), *sums)
            .select_from(calls.outerjoin(call_measures, call_measures.c.call_ref == calls.c.id))
            .where(calls.c.tenant_id == tenant_id, calls.c.created_at >= starts[0])
            .group_by("period")
        )
        found = {position: Tally(*counts) for position, *counts in rows}
        return [found.get(position, Tally()) for position in range(len(starts))]

    async def failed_calls(self, tenant_id: str, limit: int) -> Backlog:
        failed = select(calls.c.id, calls.c.created_at.label("since"), calls.c.failure)
        return await self._backlog(
            failed.filter_by(tenant_id=tenant_id, status=CallStatus.FAILED), limit
        )

    async def slow_calls(self, tenant_id: str, ended_before: datetime, limit: int) -> Backlog:
        # An imported call may have ended long before it came here.
        return await self._backlog(
            select(calls.c.id, calls.c.created_at.label("since"), calls.c.status)
            .filter_by(tenant_id=tenant_id, status=CallStatus.CONSOLIDATING)
            .where(calls.c.ended_at < ended_before, calls.c.created_at < ended_before),
            limit,
        )

    async def open_deletions(self, tenant_id: str, limit: int) -> Backlog:
        return await self._backlog(
            select(deletions.c.id, deletions.c.created_at.label("since"), deletions.c.status)
            .filter_by(tenant_id=tenant_id)
            .where(deletions.c.status.in_(OPEN_STATUSES)),
            limit,
        )

    async def has_caller(self, tenant_id: str, profile_id: str) -> bool:
        """An erased caller still has their deletions, and a hold may come before any call."""
        columns = (profiles.c.id, *(t.c.profile_id for t in (holds, deletions, standing_consents)))
        traces = (select(c).where(c == profile_id).filter_by(tenant_id=tenant_id) for c in columns)
        return bool(await self._column(union(*traces)))

    async def stored_at(self, profile_id: str, kind: type) -> dict[str, datetime]:
        """When this kind of part was stored, for each of the caller's calls that has one."""
        rows = await self._rows(
            select(call_parts.c.call_ref, call_parts.c.stored_at)
            .join(calls, calls.c.id == call_parts.c.call_ref)
            .where(calls.c.profile_id == profile_id, call_parts.c.part == PART_NAMES[kind])
        )
        return {row.call_ref: row.stored_at for row in rows}

    async def _backlog(self, matching: Select[str, datetime, str], limit: int) -> Backlog:
        newest = matching.order_by(matching.selected_columns.since.desc()).limit(limit)
        rows = await self._rows(newest.add_columns(func.count().over()))
        return Backlog(rows[0][-1] if rows else 0, [Unfinished(*row[:-1]) for row in rows])


def _sum(column: ColumnElement[int]) -> ColumnElement[int]:
    return func.coalesce(func.sum(cast(column, Integer)), 0)
