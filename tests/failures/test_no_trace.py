"""Planted markers are in no history, log or file, and a forgotten vector is in no file."""

import logging
import subprocess
from contextlib import AsyncExitStack

import pytest
from sqlalchemy import select

from callmemory.records.tables import calls, memories, profiles
from callmemory.telemetry.logs import JsonFormatter
from tests.support import claude as reply
from tests.support.mcp import MODES, mcp_client
from tests.support.receiver import subscribed
from tests.support.stack import agent, eventually, tool
from tests.support.stacks import weaviate_settings
from workers.embedded.temporal import TemporalServer
from workers.embedded.weaviate import WeaviateServer

USER, CALL, PHONE, WORD, OTHER_WORD = (
    "quokka-user",
    "quokka-call",
    "4155550199",
    "zanzibarite",
    "wombatine",
)
MARKERS = ("quokka", PHONE, WORD, OTHER_WORD)


@pytest.fixture(scope="module")
async def site(new_stack, claude_server, tmp_path_factory):
    """A stack with servers of its own, whose every file, logs included, is under one folder."""
    folder = tmp_path_factory.mktemp("site")
    async with AsyncExitStack() as exits:
        temporal = await exits.enter_async_context(TemporalServer(folder / "temporal"))
        weaviate = await exits.enter_async_context(WeaviateServer(folder / "weaviate"))
        log = logging.FileHandler(folder / "service.log")
        log.setFormatter(JsonFormatter())
        logging.getLogger().addHandler(log)
        exits.callback(log.close)
        exits.callback(logging.getLogger().removeHandler, log)
        stack = new_stack(
            data=folder,
            temporal_address=temporal.address,
            anthropic_api_key=reply.API_KEY,
            anthropic_base_url=claude_server.url,
            **weaviate_settings(weaviate),
        )
        yield await exits.enter_async_context(stack), folder, weaviate


def files_holding(folder, *needles):
    needles = [needle.encode() if isinstance(needle, str) else needle for needle in needles]
    files = (
        path for path in folder.rglob("*") if path.is_file() and not path.name.endswith("-shm")
    )
    return [path.relative_to(folder).parts[0] for path in files if holds(path, needles)]


def holds(path, needles):
    # Closing a file drops this process's locks on it, SQLite's too, so another process reads it.
    content = subprocess.run(["cat", path], capture_output=True, check=False).stdout
    return any(needle in content for needle in needles)


async def histories(stack):
    runs = [run async for run in stack.temporal.list_workflows()]
    fetched = [await stack.temporal.get_workflow_handle(run.id).fetch_history() for run in runs]
    return b"".join(event.SerializeToString() for history in fetched for event in history.events)


async def use_mcp_with_markers(api):
    token = (await api.start(f"{USER}-mcp", token_grants=["forget"]))["call_token"]
    for mode in MODES:
        async with mcp_client(api.url, token, mode) as client:
            await client.call_tool("recall_caller_memory", {"query": WORD})
            await client.call_tool("recall_caller_memory", {WORD: USER})
            await client.call_tool("forget_caller_memory", {"memory_ids": [WORD]})
    headers = {"Authorization": f"Bearer {token}"}
    for message in (
        {"id": WORD, "method": WORD},
        {"id": WORD, "method": "tools/call", "params": {"name": WORD}},
        {"id": WORD, "method": "tools/call", "params": {"name": [WORD]}},
        {"id": WORD, "result": {WORD: USER}},
        {"method": WORD, "params": {"_meta": WORD}},
        {"method": "notifications/cancelled", "params": {"requestId": [WORD]}},
    ):
        for more in ({}, {"MCP-Protocol-Version": WORD}, {"Origin": f"https://{WORD}.example"}):
            await api.http.post("/mcp", json={"jsonrpc": "2.0", **message}, headers=headers | more)


@pytest.fixture
async def listening(site):
    """A tenant, and its receiver of events."""
    api = await site[0].api()
    async with subscribed(site[0], api) as receiver:
        yield api, receiver


async def test_no_marker_in_history_logs_or_events_even_when_things_fail(
    site, listening, scripted_claude, monkeypatch
):
    (stack, folder, _), (api, receiver) = site, listening
    embed_statements, failures = (
        stack.worker.embedder.embed_statements,
        [ValueError(f"bad text {WORD}")],
    )

    def failing_once(statements):
        if failures:
            raise failures.pop()
        return embed_statements(statements)

    monkeypatch.setattr(stack.worker.embedder, "embed_statements", failing_once)
    found = reply.facts(reply.fact(f"Collects {WORD}", quote=f"I collect {WORD}"))
    scripted_claude.extract.queue(
        reply.message(f'{{"facts": "{WORD}"}}'), reply.error(400, text=WORD), found
    )

    await api.start(phone=PHONE, call_id=CALL, intent=WORD, agent_id=WORD, metadata={WORD: USER})
    await api.http.post(f"/v1/calls/{CALL}/verify", json={"identity": {"token": USER}})
    await api.post(f"/v1/calls/{CALL}/verify", {"identity": {"user_id": USER, "method": "login"}})
    await api.post(f"/v1/calls/{CALL}/consent", {"consent": {"audio": True}})
    await api.http.post(f"/v1/calls/{CALL}/turns", json={"turns": [{"role": WORD}]})
    await api.say(CALL, f"I collect {WORD}.", agent(WORD), tool(WORD, {WORD: PHONE}))
    await use_mcp_with_markers(api)
    state = await api.finish(CALL)
    assert state["status"] == "failed"
    await api.post(f"/v1/calls/{CALL}/retry")
    assert (await api.settled(CALL))["added"]
    evidence = [{"said_at": "2026-03-10T10:00:00Z", "source": "mem0", "quote": WORD}]
    foreign = {"id": OTHER_WORD, "text": f"Breeds {OTHER_WORD}", "evidence": evidence}
    refusals = {"audio": {"since": "2026-03-10T10:00:00Z"}}
    await api.post(f"/v1/users/{USER}-2/import", {"memories": [foreign], "refusals": refusals})
    assert (await api.get("/v1/users", q="quokka"))["users"]
    assert (await api.get("/v1/calls", user_id=USER))["calls"][0]["metadata"] == {WORD: USER}
    await api.http.get("/v1/deletions", params={"user_id": USER, "cursor": WORD})
    await api.merge(USER, into=f"new-{USER}")
    await api.delete(USER, "topic", about=WORD)
    await receiver.got("deletion.finished")

    async def history_with_the_deletion():
        return b"issue_receipt" in (history := await histories(stack)) and history

    history, log = await eventually(history_with_the_deletion), (folder / "service.log").read_text()
    assert b"model_bad_request" in history
    assert b"reconcile_merged" in history
    assert "ValueError" in log
    assert b"deliver_events" in history
    told = log + "".join(receiver.wire)
    assert [m for m in (*MARKERS, receiver.secret) if m.encode() in history or m in told] == []


async def test_no_byte_of_what_was_forgotten_is_on_disk(site, scripted_claude):
    stack, folder, weaviate = site
    api = await stack.api()
    scripted_claude.extract.queue(
        reply.facts(
            *(
                reply.fact(f"Collects {word}", quote=f"I collect {word}")
                for word in (WORD, OTHER_WORD)
            )
        )
    )
    state = await api.call(
        USER,
        f"I collect {WORD}.",
        f"I collect {OTHER_WORD}.",
        call_id=CALL,
        phone=PHONE,
        metadata={WORD: USER},
    )
    await api.request("PUT", f"/v1/calls/{CALL}/audio", content=WORD.encode() * 100)
    assert not (await api.recall(USER, WORD))["degraded"]

    call = await stack.gateway.calls.get(state["workflow_id"].removeprefix("call-"))
    async with stack.gateway.database.engine.reading() as connection:
        rows = await connection.rows(select(memories).filter_by(profile_id=call.profile_id))
        (profile,) = await connection.rows(select(profiles).filter_by(id=call.profile_id))
        keys = [profile.search_key] + [
            (await connection.rows(select(table).filter_by(id=owner)))[0].wrapped_key
            for table, owner in ((calls, call.ref), (profiles, call.profile_id))
        ]
    async with stack.gateway.database.read() as records:
        entries = await records.memories.of(call.profile_id)
    vectors = {entry.memory.text.split()[-1]: entry.vector.tobytes()[:64] for entry in entries}
    sealed = {
        e.memory.text.split()[-1]: r.sealed[:32]
        for e in entries
        for r in rows
        if r.id == e.memory.id
    }

    # The scan finds what is there: a planted word, the vectors, the ciphertext and the keys.
    await weaviate.stop()
    await weaviate.start()
    (folder / "planted").write_text(WORD)
    assert files_holding(folder, *MARKERS) == ["planted"]
    (folder / "planted").unlink()
    assert set(files_holding(folder, vectors[WORD])) == {"weaviate"}
    assert all(files_holding(folder, needle) for needle in (sealed[WORD], *keys))

    await api.delete(USER, "topic", about=WORD)
    assert files_holding(folder, *MARKERS, vectors[WORD], sealed[WORD]) == []
    assert OTHER_WORD in (await api.recall(USER, OTHER_WORD))["text"]

    await api.merge(USER, into=f"new-{USER}")
    await api.delete(USER)
    assert files_holding(folder, *MARKERS, *vectors.values(), *sealed.values(), *keys) == []
