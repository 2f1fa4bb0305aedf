import resource
import socket
import stat
import sys
from uuid import uuid4

import grpc
import httpx
import psutil
import pytest
from weaviate.proto.v1 import search_get_pb2, weaviate_pb2_grpc

from workers.embedded.weaviate import WeaviateServer


async def request(server, method, path, json=None):
    headers = {"Authorization": f"Bearer {server.api_key}"}
    async with httpx.AsyncClient(base_url=server.url, headers=headers, trust_env=False) as client:
        return (await client.request(method, f"/v1/{path}", json=json)).raise_for_status().json()


async def add_note(server, collection):
    note = {"class": collection, "id": str(uuid4()), "properties": {"text": "kept"}}
    schema = {"class": collection, "properties": [{"name": "text", "dataType": ["text"]}]}
    await request(server, "POST", "schema", schema)
    await request(server, "POST", "objects", note)
    return f"objects/{collection}/{note['id']}"


async def read_note(server, path):
    return (await request(server, "GET", path))["properties"]["text"]


async def test_objects_survive_a_kill_and_a_taken_port(tmp_path):
    async with WeaviateServer(tmp_path) as server:
        url, key = server.url, server.api_key
        note = await add_note(server, "First")
        await server.kill()
        await server.start()
        assert (server.url, server.api_key) == (url, key)
        assert await read_note(server, note) == "kept"
    assert stat.S_IMODE((tmp_path / "weaviate.json").stat().st_mode) == 0o600

    with socket.create_server(("127.0.0.1", httpx.URL(url).port)):
        async with WeaviateServer(tmp_path) as server:
            assert server.url != url
            assert server.api_key == key
            assert await read_note(server, note) == "kept"
            assert await read_note(server, await add_note(server, "Second")) == "kept"


async def test_settings_are_its_own_and_open_files_are_not_the_shells(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "private")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (1000, hard))
    try:
        async with WeaviateServer(tmp_path, environment={"USE_BLOCKMAX_WAND": "true"}) as server:
            process = psutil.Process(server.pid)
            assert "ANTHROPIC_API_KEY" not in process.environ()
            assert process.environ()["DISABLE_TELEMETRY"] == "true"
            assert process.environ()["USE_BLOCKMAX_WAND"] == "true"
            if sys.platform == "linux":  # macOS does not show another process's limits
                assert process.rlimit(psutil.RLIMIT_NOFILE)[0] >= hard - 1
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


async def test_requests_without_the_secrets_are_refused(weaviate_server):
    data_port = psutil.Process(weaviate_server.pid).environ()["CLUSTER_DATA_BIND_PORT"]
    async with httpx.AsyncClient(trust_env=False) as client:
        assert (await client.get(f"{weaviate_server.url}/v1/schema")).status_code == 401
        assert (await client.get(f"http://127.0.0.1:{data_port}/nodes/status")).status_code == 401
    async with grpc.aio.insecure_channel(weaviate_server.grpc_address) as channel:
        search = weaviate_pb2_grpc.WeaviateStub(channel).Search
        with pytest.raises(grpc.aio.AioRpcError, match="unauthorized"):
            await search(search_get_pb2.SearchRequest(collection="Any"))
