"""The compose file, and its callmemory services run natively against the test servers."""

import asyncio
import json
import re
import ssl
import stat
from urllib.parse import urlsplit

import grpc
import pytest

from tests.operations.commands import (
    callmemory,
    finished,
    sample,
    scrape,
)
from tests.operations.deployment import (
    BARE,
    MAKE_ENV,
    compose_config,
    new_secrets,
    open_deployment,
    services_of,
)
from tests.support.stack import eventually
from workers.embedded.ports import LOOPBACK


@pytest.fixture
async def secrets(tmp_path):
    return await new_secrets(tmp_path)


@pytest.fixture
async def deployment(
    tmp_path, secrets, postgres_server, s3_server, temporal_server, weaviate_server
):
    async with open_deployment(
        tmp_path,
        secrets,
        postgres=postgres_server,
        s3=s3_server,
        temporal=temporal_server,
        weaviate=weaviate_server,
    ) as deployment:
        yield deployment


async def test_the_env_file_is_private_and_never_overwritten(tmp_path, secrets):
    file = tmp_path / ".env"
    before = file.read_text()

    status, _ = await finished(*MAKE_ENV, file, environment=BARE)

    assert (status, file.read_text()) == (1, before)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert len(set(secrets.values())) == len(secrets)


async def test_no_secret_has_a_default(tmp_path, secrets):
    for name in secrets:
        status, output = await compose_config(tmp_path, secrets | {name: ""})
        assert status != 0
        assert name in output


async def test_images_are_pinned_ports_are_on_loopback_and_servers_are_probed(tmp_path, secrets):
    for name, service in (await services_of(tmp_path, secrets)).items():
        assert "build" in service or re.search(r":\d+\.\d+", service["image"]), name
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", ())), name
        assert "healthcheck" in service or service["restart"].startswith("on-failure"), name


async def test_the_object_store_takes_no_grpc_request(s3_server):
    address, direct = f"{LOOPBACK}:{s3_server.grpc_port}", [("grpc.enable_http_proxy", 0)]
    async with grpc.aio.insecure_channel(address, direct) as channel:
        put_identity = channel.unary_unary("/messaging_pb.SeaweedS3IamCache/PutIdentity")
        with pytest.raises(grpc.aio.AioRpcError) as refusal:
            await put_identity(b"", timeout=30)
    assert refusal.value.code() == grpc.StatusCode.UNAVAILABLE

    trusting = ssl.create_default_context()
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    trusting.set_alpn_protocols(["h2"])
    with pytest.raises((ssl.SSLError, ConnectionAbortedError, ConnectionResetError)):
        await asyncio.open_connection(
            LOOPBACK, s3_server.grpc_port, ssl=trusting, ssl_handshake_timeout=1
        )


async def test_the_services_run_as_the_compose_file_says(deployment, secrets):
    api = await deployment.up()
    assert len(deployment.processes) == 3

    await remember_and_forget(api)
    report = await deployment.run("gateway", "doctor")
    pages = [await scrape(port) for port in deployment.metrics_ports.values()]
    await stop_during_an_upload(api, deployment.processes["gateway-0"])

    assert "2 on" in report
    assert not [name for name, value in secrets.items() if str(value) in report]
    assert sum(sample(page, "callmemory_deletion_seconds_count") for page in pages) == 1
    assert all(sample(page, "callmemory_foreign_hits_total") == 0 for page in pages)
    await asyncio.gather(*(process.stop(seconds=45) for process in deployment.processes.values()))
    for process in deployment.processes.values():
        assert await process.wait() == 0
        lines = [json.loads(line) for line in process.log.read_text().splitlines()]
        assert "Stopped" in [line["message"] for line in lines]
        assert not [line for line in lines if line["level"] == "ERROR"]


async def remember_and_forget(api):
    call_id = (await api.start("ana"))["call_id"]
    await api.say(call_id, "I am allergic to peanuts, and I prefer a window seat.")
    await api.request("PUT", f"/v1/calls/{call_id}/audio", content=b"RIFF and so on")
    assert (await api.finish(call_id))["status"] == "done"
    assert (await api.http.get(f"/v1/calls/{call_id}/audio")).content == b"RIFF and so on"
    context = (await api.start("ana"))["context"]
    assert "window seat" in context["text"]
    assert not context["degraded"]

    assert (await api.delete("ana"))["receipt"]

    assert await api.memories("ana") == []
    assert (await api.http.get(f"/v1/calls/{call_id}/audio")).status_code == 404


async def stop_during_an_upload(api, gateway):
    call_id = (await api.start("ben"))["call_id"]
    url = urlsplit(api.url)
    reader, writer = await asyncio.open_connection(url.hostname, url.port)
    writer.write(
        f"PUT /v1/calls/{call_id}/audio HTTP/1.1\r\nHost: gateway\r\nContent-Length: 4\r\n"
        f"Authorization: Bearer {api.key}\r\nExpect: 100-continue\r\n\r\n".encode()
    )
    assert b"100 Continue" in await reader.readuntil(b"\r\n\r\n")

    async def refuses_connections():
        try:
            _, other = await asyncio.open_connection(url.hostname, url.port)
        except ConnectionError:
            return True
        other.close()
        return False

    stopping = asyncio.create_task(gateway.stop(seconds=45))
    await eventually(refuses_connections)
    writer.write(b"RIFF")

    assert (await reader.read()).startswith(b"HTTP/1.1 200")
    writer.close()
    await stopping


async def test_a_process_that_cannot_start_says_why_in_json():
    status, output = await callmemory("worker", CALLMEMORY_INDEX="elastic")

    assert status == 1
    assert "CALLMEMORY_INDEX" in json.loads(output)["detail"]
