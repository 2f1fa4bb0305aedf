"""Twilio Conversation Memory's routes, for Twilio's own clients. docs/twilio.md has the mapping."""

from fastapi import FastAPI

from callmemory.errors import NotFoundError
from gateway.twilio import memories, profiles, recall
from gateway.twilio.routing import store_router

_others = store_router("")


@_others.api_route(
    "/{rest:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"], include_in_schema=False
)
async def _not_served() -> None:
    raise NotFoundError("not_found", "This route of Twilio's is not served here.")


def install(app: FastAPI) -> None:
    for router in (profiles.router, recall.router, memories.router, _others):
        app.include_router(router)
