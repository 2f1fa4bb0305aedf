"""What gives an event, and what its ids resolve to."""

import runpy
from datetime import timedelta
from pathlib import Path

import httpx
import pytest

from callmemory.events.event import EventType
from callmemory.records.audit import Audit
from callmemory.values import now
from gateway.server import reserve, serving_http
from tests.support.claude import error
from tests.support.receiver import new_secret, subscribed
from tests.support.stack import eventually

NOTHING = (None, None, None)


async def listed(api):
    return (await api.get("/v1/events"))["events"]


async def resolved(api, data):
    event = await api.get(f"/v1/events/{data['event_id']}")
    call, memory = event["call"], event["memory"]
    return event["user_id"], call and call["call_id"], memory and memory["text"]


def commitment(text, **due_in):
    return {"text": text, "kind": "commitment", "due_at": (now() + timedelta(**due_in)).isoformat()}


async def test_events_resolve_until_their_user_is_erased_and_never_after(stack, api):
    async with subscribed(stack, api) as receiver:
        await api.call("quokka", "I have a cat.", call_id="wombat", metadata={"crm": "numbat"})
        await api.request("PUT", "/v1/users/quokka/consent", {"audio": True})
        (call,) = await receiver.got("call.consolidated")
        (consent,) = await receiver.got("consent.changed")
        (cat,) = await api.memories("quokka")
        (memory,) = await receiver.got("memory.changed")

        assert await resolved(api, call) == ("quokka", "wombat", None)
        assert await resolved(api, consent) == ("quokka", None, None)
        assert await resolved(api, memory) == ("quokka", None, cat["text"])
        told = await api.get(f"/v1/events/{call['event_id']}")
        assert told["call"]["metadata"] == {"crm": "numbat"}
        last = (await api.get("/v1/audit", user_id="quokka"))["entries"][-1]
        assert (last["action"], last["target"]) == ("event.read", call["event_id"])

        deletion = await api.post("/v1/deletions", {"user_id": "quokka", "scope": "user"})
        assert [await resolved(api, one) for one in (call, consent, memory)] == [NOTHING] * 3
        (finished,) = await receiver.got("deletion.finished")
        assert finished["deletion_id"] == deletion["deletion_id"]
        assert finished["profile_id"] == call["profile_id"]

        await api.add("quokka", "Has a dog")
        for one in (call, consent, memory, finished):
            assert await resolved(api, one) == NOTHING
    for word in ("quokka", "wombat", "numbat", "a cat", receiver.secret.removeprefix("whsec_")):
        assert word not in "".join(receiver.wire)


async def test_a_commitment_is_announced_once_for_each_date_that_it_misses(stack, api):
    await api.add("ana", commitment("Was promised a refund", days=-1))
    late, kept, _ = await api.add(
        "ben",
        commitment("Is owed a callback", hours=-1),
        commitment("Is owed a letter", hours=-1),
        commitment("Is owed a visit", days=1),
        reconcile=False,
    )
    path = "/v1/users/ben/memories/{id}"
    await api.request("PATCH", path.format(**kept), {"status": "closed"})
    await api.request("PUT", "/v1/users/ana/hold")
    await api.post("/v1/deletions", {"user_id": "ana", "scope": "user"})

    async with subscribed(stack, api, types=["commitment.overdue"]) as receiver:
        (overdue,) = await receiver.got("commitment.overdue")
        assert await resolved(api, overdue) == ("ben", None, "Is owed a callback")

        await api.request("PATCH", path.format(**late), {"pinned": True})
        await stack.worker.delivery.take_turn(
            (await stack.worker.access.tenant_named(api.tenant)).id
        )
        assert len(await listed(api)) == 1

        await api.add("cy", commitment("Is owed an engineer", seconds=0.5))
        _, soon = await receiver.got("commitment.overdue", 2)
        assert await resolved(api, soon) == ("cy", None, "Is owed an engineer")


async def test_a_spoken_request_names_its_user_while_it_can_be_cancelled(embedded_stack, quick_api):
    api = quick_api
    async with subscribed(embedded_stack, api) as receiver:
        await api.call("ana", "Please don't keep anything on me.")
        (spoken,) = await receiver.got("deletion.spoken")
        (call,) = await receiver.got("call.consolidated")
        (consent,) = await receiver.got("consent.changed")

        assert (await api.get(f"/v1/deletions/{spoken['deletion_id']}"))["status"] == "waiting"
        assert await resolved(api, spoken) == await resolved(api, consent) == ("ana", None, None)
        assert await resolved(api, call) == NOTHING


async def test_an_erasure_is_told_under_each_id_of_a_merged_user(embedded_stack, quick_api):
    api = quick_api
    async with subscribed(embedded_stack, api):
        await api.add("old", "Has a cat")
        await api.add("new", "Owns a van")
        copied_under = {event["profile_id"] for event in await listed(api)}
        await api.merge("old", into="new")
        await api.delete("new")
        finished = [event for event in await listed(api) if event["type"] == "deletion.finished"]
    assert len(copied_under) == 2
    assert {event["profile_id"] for event in finished} == copied_under
    assert [await resolved(api, event) for event in finished] == [NOTHING] * 2


async def test_a_call_that_fails_says_so_once_for_each_cause(claude_stack, scripted_claude):
    api = await claude_stack.api()
    scripted_claude.extract.queue(error(400), error(400))
    async with subscribed(claude_stack, api):
        await api.call("ana", "I have a cat.", call_id="c1")
        await api.post("/v1/calls/c1/retry")
        assert (await api.settled("c1"))["status"] == "failed"

        (failed,) = await listed(api)
        call = (await api.get(f"/v1/events/{failed['event_id']}"))["call"]
        assert failed["type"] == "call.failed"
        assert (call["call_id"], call["failure"]) == ("c1", "model_bad_request")


async def test_corrections_answers_in_a_call_and_calls_that_keep_nothing(embedded_stack, quick_api):
    api = quick_api
    (memory,) = await api.add("ana", "Has a cat")
    await api.start("ana", call_id="c1", consent={})
    assert await listed(api) == []

    async with subscribed(embedded_stack, api):
        await api.request("PATCH", f"/v1/users/ana/memories/{memory['id']}", {"text": "Has a dog"})
        await api.post("/v1/calls/c1/consent", {"consent": {"audio": False}})
        await api.finish("c1")
        assert [(event["type"], await resolved(api, event)) for event in await listed(api)] == [
            ("call.consolidated", ("ana", "c1", None)),
            ("consent.changed", ("ana", "c1", None)),
            ("memory.changed", ("ana", None, "Has a dog")),
        ]


async def test_a_change_that_is_rolled_back_leaves_no_event(stack, api, monkeypatch):
    async with subscribed(stack, api):
        with monkeypatch.context() as patch:
            patch.setattr(Audit, "record", None)  # The last step of the transaction.
            body = {"memories": [{"text": "Has a cat"}]}
            assert (await api.http.post("/v1/users/ana/memories", json=body)).status_code == 500
        assert await listed(api) == []


async def test_pages_follow_on_and_retention_clears_them(stack, api):
    async with subscribed(stack, api):
        await api.add("ana", "Has a cat", "Owns a van", "Lives in Leeds", reconcile=False)
    first = await api.get("/v1/events", limit=2)
    second = await api.get("/v1/events", limit=2, cursor=first["next"])
    ids = [event["event_id"] for event in first["events"] + second["events"]]
    assert (len(ids), len(set(ids)), second["next"]) == (3, 3, None)

    await stack.worker.retention.sweep_records()
    assert len(await listed(api)) == 3
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("callmemory.deletion.retention.EVENTS_KEPT", timedelta())
        await stack.worker.retention.sweep_records()
    assert await listed(api) == []


async def test_the_example_receiver(embedded_stack, quick_api, monkeypatch, capsys):
    secret, key = new_secret(), (await embedded_stack.api(quick_api.tenant, roles=["data"])).key
    given = {"EVENTS_SECRET": secret, "CALLMEMORY_URL": quick_api.url, "CALLMEMORY_API_KEY": key}
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    example = runpy.run_path(Path(__file__).parents[2] / "examples" / "event_receiver.py")

    async with serving_http(example["app"], reserve("127.0.0.1", 0)) as url, example["callmemory"]:
        events = {"url": f"{url}/events", "secret": secret}
        await embedded_stack.apply_policy(quick_api, {"events": events})
        await quick_api.add("ana", "Has a cat")

        async def delivered():
            return (await quick_api.get("/v1/events", status="delivered"))["events"]

        await eventually(delivered)
        await embedded_stack.apply_policy(quick_api, {})
        async with httpx.AsyncClient(trust_env=False) as unsigned:
            assert (await unsigned.post(f"{url}/events", json={})).status_code == 401
    assert capsys.readouterr().out == "memory.changed ana 'Has a cat'\n"


def test_the_page_names_every_type():
    page = (Path(__file__).parents[2] / "docs" / "events.md").read_text()
    assert [kind for kind in EventType if f"| `{kind}` |" not in page] == []
