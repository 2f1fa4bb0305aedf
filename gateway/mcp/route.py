"""The MCP endpoint. It is a route like any other, so the gateway's limits and errors apply."""

import asyncio
import importlib
from functools import cache

from fastapi import Request, Response
from pydantic import JsonValue

from callmemory.errors import ForbiddenError
from gateway.api.routing import api_router
from gateway.auth import CallToken

router = api_router("", "MCP")


@router.post("/mcp", response_model=dict[str, JsonValue], responses={202: {"description": "Noted"}})
async def mcp(asker: CallToken, message: dict[str, JsonValue], request: Request) -> Response:
    """One JSON-RPC message of MCP's streamable HTTP transport. It needs a call token."""
    _refuse_other_sites(request)
    await _load_sdk()
    from gateway.mcp.server import Exchange

    return Exchange(asker, message, request.app.version)


def _refuse_other_sites(request: Request) -> None:
    """The protocol demands it. Any host name will do: a page that rebinds one has no token."""
    origin = request.headers.get("origin")
    if origin and origin.partition("://")[2].lower() != request.headers.get("host", "").lower():
        raise ForbiddenError("another_origin", "A page of another site cannot use this endpoint.")


async def _load_sdk() -> None:
    """On first use, so that it delays no start, and in a thread, so that it stalls no call."""
    if not _import_server.cache_info().currsize:
        await asyncio.to_thread(_import_server)


@cache
def _import_server() -> None:
    importlib.import_module("gateway.mcp.server")
