"""`pytest --quick` runs only the tests that need no server, and fails any that starts one."""

import os

import pytest

from workers.embedded.server import EmbeddedServer

# `stack` asks for its servers only as it runs, so pytest does not list them among its fixtures.
SERVER_FIXTURES = {
    "postgres_server",
    "queueing_weaviate_server",
    "s3_server",
    "stack",
    "temporal_server",
    "weaviate_server",
}
SERVER_FOLDERS = {"chaos", "failures", "operations"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the tests that need no server")


def pytest_configure(config):
    config.addinivalue_line("markers", "servers: starts a server in a way that --quick cannot see")
    if config.getoption("quick"):
        EmbeddedServer.start = refuse_to_start
        # The same for a command that a test runs.
        for server in "TEMPORAL", "WEAVIATE":
            os.environ[f"CALLMEMORY_{server}_PROGRAM"] = "no-server-in-a-quick-run"


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[item for item in items if needs_a_server(item)])
        items[:] = [item for item in items if not needs_a_server(item)]


def needs_a_server(item):
    return bool(
        SERVER_FIXTURES.intersection(item.fixturenames)
        or item.path.parent.name in SERVER_FOLDERS
        or item.get_closest_marker("servers")
        or any(map(is_server_class, vars(item.module).values()))
    )


def is_server_class(value):
    return isinstance(value, type) and EmbeddedServer in value.__mro__


async def refuse_to_start(server):
    pytest.fail(f"A quick run starts no {server.name}. Mark the test with `pytest.mark.servers`.")
