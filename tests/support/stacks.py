"""Stacks as fixtures. Tests share them, and keep apart by each having a tenant of its own."""

import gc
import os
from contextlib import asynccontextmanager

import pytest

from callmemory.crypto import MasterKeys
from callmemory.search.embedding import Embedder
from callmemory.settings import Settings
from tests.support.claude import API_KEY, ClaudeStandIn
from tests.support.stack import open_stack, unique

# Long, so that a busy machine cannot degrade an answer. Tests of deadlines name their own.
PATIENT = {"prepare_deadline_ms": 20_000, "recall_deadline_ms": 10_000}


def pytest_configure():
    settings = ("CALLMEMORY_", "ANTHROPIC_", "OPENAI_")
    for name in [name for name in os.environ if name.startswith(settings)]:
        if not name.endswith("_PROGRAM"):
            del os.environ[name]


def pytest_collection_finish():
    # As a server does. Every SDK is loaded by now, and scanning them would stall each stack.
    gc.freeze()


def weaviate_settings(server):
    return {
        "index": "weaviate",
        "weaviate_url": server.url,
        "weaviate_grpc_address": server.grpc_address,
        "weaviate_api_key": server.api_key,
        "weaviate_collection": unique("Memory").replace("-", "_"),
    }


def s3_environment(server):
    return {
        "AWS_ENDPOINT_URL": server.endpoint,
        "AWS_ACCESS_KEY_ID": server.access_key,
        "AWS_SECRET_ACCESS_KEY": server.secret_key,
        "AWS_REGION": "us-east-1",
        "AWS_ALLOW_HTTP": "true",
    }


@pytest.fixture(scope="session")
def embedder():
    return Embedder.load()


@pytest.fixture(scope="session")
def new_stack(temporal_server, embedder, tmp_path_factory):
    """`async with new_stack(**settings)`: a private stack, on SQLite unless told otherwise."""

    @asynccontextmanager
    async def new_stack(**given):
        defaults = {
            "temporal_address": temporal_server.address,
            "task_queue": unique("queue"),
            "event_networks": "127.0.0.0/8",
            **PATIENT,
        }
        defaults["data"] = tmp_path_factory.mktemp("stack")
        async with open_stack(Settings(**defaults | given), embedder) as stack:
            yield stack

    return new_stack


@pytest.fixture(scope="session")
async def embedded_stack(new_stack):
    """SQLite, a folder and the local index."""
    async with new_stack() as stack:
        yield stack


@pytest.fixture(scope="session")
def production_settings(postgres_server, s3_server, weaviate_server):
    """`await production_settings()`: a new database, bucket and collection."""

    async def production_settings():
        bucket = await s3_server.create_bucket()
        return {
            "data": None,
            "database_url": await postgres_server.create_database(),
            "database_connections": 4,
            "master_key": MasterKeys.generate(),
            "audio_url": f"s3://{bucket}/audio",
            "ledger_url": f"s3://{bucket}/ledger",
            **weaviate_settings(weaviate_server),
        }

    with pytest.MonkeyPatch.context() as patch:
        for name, value in s3_environment(s3_server).items():
            patch.setenv(name, value)
        yield production_settings


@pytest.fixture(scope="session")
async def production_stack(new_stack, production_settings):
    """PostgreSQL, S3 and Weaviate."""
    async with new_stack(**await production_settings()) as stack:
        yield stack


@pytest.fixture(params=["embedded", "production"])
def stack(request):
    return request.getfixturevalue(f"{request.param}_stack")


@pytest.fixture
async def api(stack):
    """A new tenant with every role, once on each kind of stack."""
    return await stack.api()


@pytest.fixture
async def quick_api(embedded_stack):
    """The same on the embedded stack alone, for what no store can affect."""
    return await embedded_stack.api()


@pytest.fixture(scope="session")
async def claude_server():
    async with ClaudeStandIn() as claude:
        yield claude


@pytest.fixture(scope="session")
async def claude_stack(new_stack, claude_server):
    async with new_stack(anthropic_api_key=API_KEY, anthropic_base_url=claude_server.url) as stack:
        yield stack


@pytest.fixture
def scripted_claude(claude_server):
    """The stand-in behind `claude_stack`, with nothing scripted yet."""
    claude_server.reset()
    return claude_server
