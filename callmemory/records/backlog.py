"""Unfinished work, counted over all tenants."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select

from callmemory.calls.call import CallStatus
from callmemory.deletion.state import OPEN_STATUSES
from callmemory.records.engine import Engine
from callmemory.records.tables import calls, deletions, tenants

_CALL_STATUSES = (CallStatus.CONSOLIDATING, CallStatus.FAILED)

_CALLS = (
    select(calls.c.status, func.count(), func.min(calls.c.ended_at))
    # Naming the tenants lets the index on (tenant, status) answer.
    .where(calls.c.tenant_id.in_(select(tenants.c.id)), calls.c.status.in_(_CALL_STATUSES))
    .group_by(calls.c.status)
)
_DELETIONS = (
    select(deletions.c.status, func.count(), func.min(deletions.c.created_at))
    .where(deletions.c.status.in_(OPEN_STATUSES))
    .group_by(deletions.c.status)
)


@dataclass(frozen=True)
class Waiting:
    count: int = 0
    since: datetime | None = None


async def backlog(engine: Engine) -> dict[str, dict[str, Waiting]]:
    """The calls and the deletions in each unfinished status."""
    kinds = (("calls", _CALLS, _CALL_STATUSES), ("deletions", _DELETIONS, OPEN_STATUSES))
    found: dict[str, dict[str, Waiting]] = {}
    async with engine.reading() as connection:
        for kind, query, statuses in kinds:
            found[kind] = {status.value: Waiting() for status in statuses}
            for status, count, since in await connection.rows(query):
                found[kind][status] = Waiting(count, since)
    return found
