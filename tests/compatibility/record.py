"""Saves what a release leaves behind, for every later one to be tested against.

    python -m tests.compatibility.record

Run it once for each release. What it has saved is never edited.
"""

import asyncio
import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from callmemory.search.embedding import Embedder
from callmemory.settings import Settings
from gateway.app import Gateway
from tests.compatibility.surface import command_line
from tests.support import claude as reply
from tests.support.stack import agent, eventually, open_stack, tool
from tests.support.stacks import PATIENT
from workers.embedded.temporal import TemporalServer

RELEASES = Path(__file__).with_name("releases")
USERS = ("ana", "held", "live", "failed", "erased")
FOR_EVER = dict.fromkeys(("audio", "transcript", "summary", "memory"), 36_500)


def says(text, quote, **more):
    return reply.facts(reply.fact(text, quote=quote, **more), summary="Spoke of home.")


async def use_everything(stack, claude):
    api = await stack.api("acme", policy={"retention_days": FOR_EVER, "idle_minutes": 10_000})
    claude.extract.queue(
        says("Lives in York", "I live in York"), says("Lives in Leeds", "I live in Leeds")
    )
    await api.call(
        "ana",
        "I live in York.",
        tool("look_up", {"city": "York"}),
        call_id="first",
        timezone="Europe/London",
        metadata={"queue": "sales"},
    )
    await api.request("PUT", "/v1/calls/first/audio", content=b"a recording")
    claude.judge.queue(reply.verdicts(reply.verdict("replace", "York")))
    await api.start(call_id="second", phone="+14155550123")
    await api.post("/v1/calls/second/verify", {"identity": {"user_id": "ana", "method": "otp"}})
    await api.post("/v1/calls/second/consent", {"consent": {"audio": True}})
    await api.say("second", agent("Hello."), "I live in Leeds.")
    await api.finish("second")
    await api.add(
        "ana", "Owns a cabin", {"text": "Has a cat", "metadata": {"crm": 7}}, reconcile=False
    )
    await api.delete("ana", "topic", about="cabin")
    owed = {"text": "Owed a refund", "kind": "commitment", "key": "refund:7", "pinned": True}
    await api.add("ana-before", owed | {"due_at": "2026-01-05T12:00:00Z"}, reconcile=False)
    claude.judge.queue(reply.verdicts(reply.verdict("add")))
    await api.merge("ana-before", "ana")
    await api.request("PUT", "/v1/users/ana/consent", {"memory": True})

    for user in ("held", "erased"):
        await api.add(user, "Has a dog")
    await api.delete("erased")
    await api.request("PUT", "/v1/users/held/hold")
    held = await api.post("/v1/deletions", {"user_id": "held", "scope": "user"})
    await api.say((await api.start("live", call_id="live"))["call_id"], "I own a van.")
    claude.extract.queue(reply.refusal(), reply.refusal())
    await api.call("failed", "I own a boat.", call_id="failed")
    await api.call("ana", "Hello.", call_id="retried")
    await api.post("/v1/calls/retried/retry")
    await api.settled("retried")

    brief = await stack.api("brief", policy={"idle_minutes": 0.01})
    await brief.settled((await brief.start("ana"))["call_id"])
    await brief.post("/v1/imports", {"call_id": "imported", "turns": []})
    await brief.settled("imported")
    await stack.temporal.get_schedule_handle("callmemory-retention").trigger()

    async def only_the_waiting_ones_run():
        phases = [run.status.name async for run in stack.temporal.list_workflows()]
        return phases.count("RUNNING") == 3 and len(phases) == 12

    await eventually(only_the_waiting_ones_run)
    exports = {user: await api.export(user) for user in USERS}
    return {"key": api.key, "held_deletion": held["deletion_id"], "exports": exports}


def without_this_machine(node):
    if isinstance(node, dict):
        return {
            k: without_this_machine(v)
            for k, v in node.items()
            if k not in {"identity", "stackTrace", "stickyTaskQueue"}
        }
    if isinstance(node, str) and "@" in node:
        return "worker"
    return [without_this_machine(item) for item in node] if isinstance(node, list) else node


async def record(scratch):
    async with TemporalServer(scratch / "temporal") as temporal, reply.ClaudeStandIn() as claude:
        settings = Settings(
            data=scratch / "data",
            temporal_address=temporal.address,
            anthropic_api_key=reply.API_KEY,
            anthropic_base_url=claude.url,
            **PATIENT,
        )
        async with open_stack(settings, Embedder.load()) as stack:
            expected, histories = await use_everything(stack, claude), {}
            async for run in stack.temporal.list_workflows():
                history = await stack.temporal.get_workflow_handle(run.id).fetch_history()
                histories[run.id] = without_this_machine(history.to_json_dict())
    return expected, histories


def main():
    target = RELEASES / version("callmemory")
    target.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        expected, histories = asyncio.run(record(Path(scratch)))
        with closing(sqlite3.connect(Path(scratch, "data", "records.db"))) as database:
            database.execute("VACUUM")
        shutil.copytree(Path(scratch, "data"), target / "records")
    saved = {"expected": expected, "openapi": Gateway().openapi(), "commands": command_line()}
    for name, content in saved.items():
        (target / f"{name}.json").write_text(json.dumps(content, indent=1) + "\n")
    (target / "histories.json").write_text(json.dumps(histories) + "\n")


if __name__ == "__main__":
    main()
