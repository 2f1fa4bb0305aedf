import asyncio
import runpy
import socket
from contextlib import closing
from pathlib import Path

import pytest

from callmemory_client import CallMemory
from tests.client.line import Line


@pytest.fixture
def line():
    return Line()


@pytest.fixture
async def memory(quick_api, line):
    async with CallMemory(quick_api.url, quick_api.key, transport=line) as memory:
        yield memory


@pytest.fixture(params=["stopped", "slow"])
async def broken_url(request):
    """A port of our own that refuses connections, or that takes them and never answers."""
    if request.param == "stopped":
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            yield f"http://127.0.0.1:{closed.getsockname()[1]}"
        return

    async def say_nothing(reader, writer):
        with closing(writer):
            await reader.read()

    async with await asyncio.start_server(say_nothing, "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"


@pytest.fixture
async def broken_memory(broken_url):
    """Its requests would outlast the test, so only a call's own deadline ends a wait."""
    async with CallMemory(broken_url, "key", timeout=3600, closing_timeout=0) as memory:
        yield memory


@pytest.fixture
def example():
    return lambda name: runpy.run_path(Path(__file__).parents[2] / "examples" / f"{name}.py")


@pytest.fixture
def patient_calls(monkeypatch):
    """The examples use the default deadline, which a busy machine could miss."""
    monkeypatch.setitem(CallMemory.call.__kwdefaults__, "deadline", 30)
