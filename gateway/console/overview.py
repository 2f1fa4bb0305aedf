"""The first page: how well memory serves calls, and whatever is failed or overdue."""

from fastapi import Response
from prometheus_client import REGISTRY

from gateway.console.charts import charts
from gateway.console.rendering import go_to
from gateway.console.routing import console_router
from gateway.console.visits import Anyone

router = console_router()


@router.get("")
async def overview(visit: Anyone) -> Response:
    health = await visit.service.overview.health(visit.actor.tenant)
    return await visit.page(
        "overview",
        **vars(health),
        calls=sum(tally.calls for tally in health.tallies),
        charts=charts(health.days, health.tallies),
        uses_weaviate=visit.service.settings.index == "weaviate",
        foreign_hits=int(REGISTRY.get_sample_value("callmemory_foreign_hits_total") or 0),
    )


@router.get("/")
async def overview_with_slash() -> Response:
    return go_to("")
