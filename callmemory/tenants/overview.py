"""A tenant at a glance: how well memory serves calls, what is failed or overdue, who did what."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from callmemory.calls.call import Recording, Transcript
from callmemory.recall.serving import Tally
from callmemory.records.audit import AuditEntry, AuditFilter
from callmemory.records.database import Database, Records
from callmemory.records.overdue import BATCH
from callmemory.records.overview import Backlog
from callmemory.tenants.tenant import Tenant
from callmemory.values import now

_DAYS = 30
_LISTED = 10
_SLOW = timedelta(minutes=10)
_SWEEPS_MISSED = 2


@dataclass(frozen=True)
class Health:
    days: Sequence[date]
    tallies: Sequence[Tally]
    """One for each day."""
    failed: Backlog
    slow: Backlog
    deletions: Backlog
    unswept: dict[str, int]
    undelivered: int
    counted_up_to: int = BATCH


class TenantOverview:
    def __init__(self, database: Database, sweep_interval: timedelta) -> None:
        self._database = database
        self._sweep_interval = sweep_interval

    async def health(self, tenant: Tenant) -> Health:
        zone, at = tenant.policy.timezone, now()
        days = [at.astimezone(zone).date() - timedelta(days=n) for n in reversed(range(_DAYS))]
        starts = [datetime.combine(day, time(), zone) for day in days]
        async with self._database.read() as records:
            return Health(
                days=days,
                tallies=await records.overview.tallies(tenant.id, starts),
                failed=await records.overview.failed_calls(tenant.id, _LISTED),
                slow=await records.overview.slow_calls(tenant.id, at - _SLOW, _LISTED),
                deletions=await records.overview.open_deletions(tenant.id, _LISTED),
                undelivered=await records.events.count_undelivered(tenant.id),
                unswept=await _unswept(records, tenant, at - _SWEEPS_MISSED * self._sweep_interval),
            )

    async def audit_log(
        self,
        tenant: Tenant,
        after: int,
        limit: int,
        *,
        subject: str | None,
        since: datetime | None,
        until: datetime | None,
    ) -> list[AuditEntry]:
        async with self._database.read() as records:
            subjects = await records.merges.all_ids(subject) if subject else ()
            return await records.audit.page(
                tenant.id, after, limit, AuditFilter(subjects, since, until)
            )


async def _unswept(records: Records, tenant: Tenant, at: datetime) -> dict[str, int]:
    """What was past due at `at`, and is still stored."""
    keep, overdue = tenant.policy.retention_days, records.overdue
    found = {
        "Callers with memories or summaries": await overdue.memory_owners(tenant.id, keep, at),
        "Transcripts": await overdue.parts(tenant.id, Transcript, at - timedelta(keep.transcript)),
        "Recordings": await overdue.parts(tenant.id, Recording, at - timedelta(keep.audio)),
        "Guests": await overdue.guests(tenant.id, at),
    }
    return {name: len(ids) for name, ids in found.items() if ids}
