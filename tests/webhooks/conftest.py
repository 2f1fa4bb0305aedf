import asyncio
import json

import httpx
import pytest

from tests.support.stack import caller
from tests.webhooks.platforms import PLATFORMS, POLICY, PhoneCall


@pytest.fixture(scope="session")
async def keyless_http():
    async with httpx.AsyncClient(timeout=60, trust_env=False) as http:
        yield http


@pytest.fixture
def connect(embedded_stack, keyless_http):
    """`await connect(Vapi, **changes)`: a new tenant, on the example policy but for those."""

    async def connect(kind, stack=embedded_stack, **changes):
        return kind(await stack.api(policy=POLICY | changes), keyless_http)

    return connect


@pytest.fixture(params=PLATFORMS, ids=lambda kind: kind.name)
def kind(request):
    return request.param


@pytest.fixture
async def platform(connect, kind):
    return await connect(kind)


@pytest.fixture
async def known_caller(platform):
    """The platform, after a first call from the usual number."""
    await platform.hang_up(PhoneCall(), caller("I'm vegan."))
    return platform


@pytest.fixture
async def code_webhook():
    """The tenant's backend: the policy's `identity` section, and the messages that it got."""
    messages = []

    async def receive(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        messages.append(json.loads(await reader.readuntil(b"}")))
        writer.write(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(receive, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        yield {"one_time_code": {"webhook_url": url, "secret": "s" * 16}}, messages
