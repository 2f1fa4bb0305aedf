"""The official MCP client, holding a call token."""

from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

MODES = ("legacy", "auto")
"""With the older protocol's handshake, and with the newest protocol, which has none."""


def mcp_client(gateway_url, token, mode="auto", **headers):
    return connected(f"{gateway_url}/mcp", {"Authorization": f"Bearer {token}", **headers}, mode)


@asynccontextmanager
async def connected(url, headers, mode="auto"):
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, verify=False, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        yield client
