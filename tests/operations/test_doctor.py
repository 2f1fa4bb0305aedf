import json
import socket
from dataclasses import replace

import pytest
from aiohttp import web
from pydantic import SecretStr

from callmemory.crypto import MasterKeys
from callmemory.records.database import open_database
from callmemory.settings import Settings
from gateway import doctor
from gateway.cli.dev_folder import announced, settings_beside_dev
from tests.operations.commands import callmemory
from tests.support.stack import unique
from tests.support.stacks import weaviate_settings

SECRET = "zqxsecret"


@pytest.fixture(autouse=True)
def _model_loaded_once(embedder, monkeypatch):
    monkeypatch.setattr("gateway.doctor.local.Embedder.load", lambda _name: embedder)


@pytest.fixture
def closed_address():
    """Bound, so that it stays ours, but not listening."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{bound.getsockname()[1]}"


async def failures(settings):
    return {f.subject: f.text async for f in doctor.examine(settings) if not f.passed}


async def test_a_sound_installation_passes_and_is_left_as_it_was(embedded_stack):
    settings = embedded_stack.settings

    assert await failures(settings) == {}
    assert not list(settings.data.glob("*/doctor"))


async def test_it_creates_nothing_in_a_folder_that_is_empty_or_missing(tmp_path):
    for folder in (tmp_path, tmp_path / "mistyped"):
        failed = await failures(Settings(data=folder))

        assert "callmemory migrate" in failed["Database"]
        assert "CALLMEMORY_TEMPORAL_ADDRESS" in failed["Temporal"]
        assert list(tmp_path.iterdir()) == []


async def test_it_leaves_an_empty_database_empty(postgres_server):
    settings = Settings(database_url=await postgres_server.create_database())

    for _ in range(2):
        assert "no records" in (await failures(settings))["Database"]


async def test_every_failure_is_reported_and_no_secret_is(closed_address):
    status, output = await callmemory(
        "doctor",
        CALLMEMORY_DATABASE_URL=f"postgresql://ana:{SECRET}@{closed_address}/records",
        CALLMEMORY_MASTER_KEY=SECRET,
        CALLMEMORY_AUDIO_URL="s3://bucket/audio",
        CALLMEMORY_LEDGER_URI="s3://bucket/ledger",
        AWS_ENDPOINT_URL=f"http://{closed_address}",
        AWS_ALLOW_HTTP="true",
        AWS_ACCESS_KEY_ID=SECRET,
        AWS_SECRET_ACCESS_KEY=SECRET,
        CALLMEMORY_TEMPORAL_ADDRESS=closed_address,
        CALLMEMORY_TEMPORAL_API_KEY=SECRET,
        CALLMEMORY_INDEX="Weaviate",
        CALLMEMORY_WEAVIATE_URL=f"http://{closed_address}",
        CALLMEMORY_WEAVIATE_GRPC_ADDRESS=closed_address.replace("127.0.0.1", "localhost"),
        CALLMEMORY_WEAVIATE_API_KEY=SECRET,
        ANTHROPIC_API_KEY=SECRET,
        ANTHROPIC_BASE_URL=f"http://{closed_address}",
    )

    passed = [line for line in output.splitlines() if not line.startswith("FAIL")]
    assert status == 1
    assert [line.split()[:2] for line in passed] == [["ok", "Embedding"]]
    assert "did you mean CALLMEMORY_LEDGER_URL?" in output
    assert SECRET not in output


async def test_a_server_that_never_answers_is_given_up_on(monkeypatch):
    hasty = [[replace(check, seconds=0.3) for check in checks] for checks in doctor._ROUNDS]
    monkeypatch.setattr(doctor, "_ROUNDS", hasty)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://ana@127.0.0.1:{silent.getsockname()[1]}/records"

        assert "No answer" in (await failures(Settings(database_url=url)))["Database"]


async def test_it_tells_a_wrong_master_key(tmp_path):
    async with open_database(Settings(data=tmp_path)):
        failed = await failures(Settings(data=tmp_path, master_key=MasterKeys.generate()))

    assert "Database" not in failed
    assert "CALLMEMORY_MASTER_KEY" in failed["Master key"]


async def test_it_tells_what_temporal_lacks(embedded_stack):
    def changed(**settings):
        return embedded_stack.settings.model_copy(update=settings)

    unserved = await failures(changed(task_queue=unique("queue")))
    unknown = await failures(changed(temporal_namespace="mistyped"))

    assert unserved.keys() == {"Workers", "Retention"}
    assert "callmemory worker" in unserved["Workers"]
    assert "no namespace mistyped" in unknown["Temporal"]


async def test_it_tells_a_wrong_weaviate_key(weaviate_server):
    settings = Settings(**weaviate_settings(weaviate_server) | {"weaviate_api_key": SECRET})

    assert "API key was refused" in (await failures(settings))["Weaviate"]


async def test_claude_is_asked_only_to_describe_the_model():
    async def describe(request):
        if not any("right-key" in value for value in request.headers.values()):
            error = {"type": "authentication_error", "message": "invalid x-api-key"}
            return web.json_response({"type": "error", "error": error}, status=401)
        return web.json_response({"type": "model", "id": request.match_info["model"]})

    app = web.Application()
    app.router.add_get("/v1/models/{model}", describe)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    right, wrong = [
        await failures(Settings(anthropic_api_key=key, anthropic_base_url=url))
        for key in ("right-key", "wrong-key")
    ]
    await runner.cleanup()

    assert "Claude" not in right
    assert "rejected the key" in wrong["Claude"]


def test_the_servers_of_a_running_dev_are_found_from_its_folder(tmp_path, monkeypatch):
    embedded = {
        "temporal_address": "127.0.0.1:20001",
        "weaviate_url": "http://127.0.0.1:20013",
        "weaviate_api_key": SecretStr(SECRET),
    }
    given = Settings(data=tmp_path, index="weaviate", embedding_model="old")
    running = given.model_copy(update=embedded)

    with announced(tmp_path, given, running):
        assert settings_beside_dev(tmp_path).model_dump() == running.model_dump()
        monkeypatch.setenv("CALLMEMORY_EMBEDDING_MODEL", "new")
        assert settings_beside_dev(tmp_path).embedding_model == "new"
    assert settings_beside_dev(tmp_path).temporal_address is None

    with announced(tmp_path, running, running):
        assert json.loads((tmp_path / "dev.json").read_text())["settings"].keys() == {
            "embedding_model"
        }
