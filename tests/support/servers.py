"""Real servers as session fixtures. Each starts when a test first asks for it."""

import pytest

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
