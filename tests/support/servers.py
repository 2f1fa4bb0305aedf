"""Real servers as session fixtures. Each starts when a test first asks for it."""

import pytest

from tests.support.postgres import PostgresServer
from tests.support.s3 import S3Server
from workers.embedded.temporal import TemporalServer
from workers.embedded.weaviate import WeaviateServer


@pytest.fixture(scope="session")
async def temporal_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("temporal")
    async with TemporalServer(folder, keyword_attributes=["Phase", "Tenant"]) as server:
        yield server


@pytest.fixture(scope="session")
async def weaviate_server(tmp_path_factory):
    async with WeaviateServer(tmp_path_factory.mktemp("weaviate")) as server:
        yield server


@pytest.fixture(scope="session")
async def queueing_weaviate_server(tmp_path_factory):
    """It indexes vectors some time after they are written, as Weaviate Cloud does."""
    queueing = {"ASYNC_INDEXING": "true", "QUEUE_SCHEDULER_INTERVAL": "200ms"}
    async with WeaviateServer(tmp_path_factory.mktemp("weaviate"), environment=queueing) as server:
        yield server


@pytest.fixture(scope="session")
async def postgres_server(tmp_path_factory):
    async with PostgresServer(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(scope="session")
async def s3_server(tmp_path_factory):
    async with S3Server(tmp_path_factory.mktemp("s3")) as server:
        yield server
