"""The gateway as an ASGI application."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request

from callmemory.search.embedding import Embedder
from callmemory.service import Service, open_service
from callmemory.settings import Settings
from callmemory.telemetry.tracing import tracer
from gateway import console, twilio, webhooks
from gateway.api import calls, compliance, deletions, events, lists, merges, users
from gateway.api.routing import route_name
from gateway.api.user_imports import router as user_imports
from gateway.auth import service_of
from gateway.mcp import route as mcp
from gateway.observation import ObservedRequests
from gateway.outbox import TemporalWorkflows
from gateway.problems import Problem, answer_errors_as_problems
from gateway.rate_limit import RateLimit
from workers.connection import connect


class Gateway(FastAPI):
    service: Service

    def __init__(self) -> None:
        super().__init__(
            title="callmemory",
            version=version("callmemory"),
            summary="Durable caller memory for voice agents, with deletion that can be proven.",
            redoc_url=None,
            redirect_slashes=False,
            generate_unique_id_function=route_name,
            # FastAPI's own spans and logs hold paths and exception texts, and so personal data.
            telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        )
        answer_errors_as_problems(self)
        for api in (calls, users, deletions, lists, compliance, events, merges):
            self.include_router(api.router)
        self.include_router(user_imports)
        self.include_router(mcp.router)
        for way_in in (webhooks, twilio, console):
            way_in.install(self)
        self.add_api_route("/healthz", _is_alive, include_in_schema=False)
        self.add_api_route("/readyz", _is_ready, include_in_schema=False)
        self.add_middleware(ObservedRequests, tracer=tracer())

    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
        document["components"]["schemas"] |= {**problem.pop("$defs"), "Problem": problem}
        return document


@asynccontextmanager
async def open_gateway(
    settings: Settings, embedder: Embedder | None = None
) -> AsyncIterator[Gateway]:
    """It starts, and answers, whether or not Temporal is up."""
    workflows = TemporalWorkflows(settings, await connect(settings, lazy=True))
    async with aclosing(workflows), open_service(settings, embedder, workflows) as service:
        app = Gateway()
        app.service = service
        app.state.rate_limit = RateLimit(settings.requests_per_second)
        yield app


async def _is_alive() -> dict[str, str]:
    return {"status": "alive"}


async def _is_ready(request: Request) -> dict[str, str]:
    await service_of(request).check_ready()
    return {"status": "ready"}
