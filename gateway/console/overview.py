"""The first page: how well memory serves calls, and whatever is failed or overdue."""

from datetime import datetime, time, timedelta

from fastapi import Response
from prometheus_client import REGISTRY

from callmemory.memories.memory import DataClass
from callmemory.records.database import Records
from callmemory.records.overdue import BATCH
from callmemory.tenants.tenant import Tenant
from callmemory.values import now
from gateway.console.charts import charts
from gateway.console.expiry import PARTS
from gateway.console.rendering import go_to
from gateway.console.routing import console_router
from gateway.console.visits import Anyone

router = console_router()

_DAYS = 30
_LISTED = 10
_SLOW = timedelta(minutes=10)
_SWEEPS_MISSED = 2


@router.get("")
async def overview(visit: Anyone) -> Response:
    tenant, settings = visit.actor.tenant, visit.service.settings
    zone = tenant.policy.timezone
    days = [now().astimezone(zone).date() - timedelta(days=n) for n in reversed(range(_DAYS))]
    swept_by = now() - _SWEEPS_MISSED * timedelta(minutes=settings.sweep_minutes)
    async with visit.service.database.read() as records:
        starts = [datetime.combine(day, time(), zone) for day in days]
        tallies = await records.overview.tallies(tenant.id, starts)
        failed = await records.overview.failed_calls(tenant.id, _LISTED)
        slow = await records.overview.slow_calls(tenant.id, now() - _SLOW, _LISTED)
        deletions = await records.overview.open_deletions(tenant.id, _LISTED)
        unswept = await _unswept(records, tenant, swept_by)
    return await visit.page(
        "overview",
        days=days,
        calls=sum(tally.calls for tally in tallies),
        charts=charts(days, tallies),
        failed=failed,
        slow=slow,
        deletions=deletions,
        unswept=unswept,
        counted_up_to=BATCH,
        uses_weaviate=settings.index == "weaviate",
        foreign_hits=int(REGISTRY.get_sample_value("callmemory_foreign_hits_total") or 0),
    )


@router.get("/")
async def overview_with_slash() -> Response:
    return go_to("")


async def _unswept(records: Records, tenant: Tenant, at: datetime) -> dict[str, int]:
    """What was past due at `at`, and is still stored."""
    keep, overdue = tenant.policy.retention_days, records.overdue

    async def parts(data_class: DataClass) -> list[str]:
        return await overdue.parts(tenant.id, PARTS[data_class], at - keep.of(data_class))

    found = {
        "Callers with memories or summaries": await overdue.memory_owners(tenant.id, keep, at),
        "Transcripts": await parts(DataClass.TRANSCRIPT),
        "Recordings": await parts(DataClass.AUDIO),
        "Guests": await overdue.guests(tenant.id, at),
    }
    return {name: len(ids) for name, ids in found.items() if ids}
