"""Each class is hidden the moment it is due, and swept soon after."""

from datetime import timedelta

import pytest

from callmemory.calls.call import Recording, Transcript
from tests.support import claude as reply
from tests.support.stack import caller, eventually
from workflows.names import Queues

AN_INSTANT = 1e-9
CLASSES = ("audio", "transcript", "summary", "memory")


async def full_call(api, user="ana"):
    call = await api.call(user, "I'd like to book a table.", "I have a cat.")
    await api.request("PUT", f"/v1/calls/{call['call_id']}/audio", content=b"audio")
    return call


async def stored(stack, call):
    """The classes that are in the stores, whatever the API shows."""
    ref = call["workflow_id"].removeprefix("call-")
    async with stack.worker.database.read() as records:
        row = await records.calls.require(ref)
        classes = {
            entry.memory.data_class.value for entry in await records.memories.of(row.profile_id)
        }
        classes |= {"transcript"} if await records.parts.get(row, Transcript) else set()
        has_audio = await records.parts.get(row, Recording) or await stack.worker.audio.count(ref)
    return classes | ({"audio"} if has_audio else set())


@pytest.mark.parametrize("data_class", CLASSES)
async def test_a_class_past_due_is_not_served_and_then_not_stored(stack, api, data_class):
    call = await full_call(api)
    await stack.apply_policy(api, {"retention_days": {data_class: AN_INSTANT}})
    export = await api.export("ana")
    (exported,) = export["calls"]
    served = (exported["audio"], exported["transcript"], export["summaries"], export["memories"])
    assert [name for name, content in zip(CLASSES, served, strict=True) if not content] == [
        data_class
    ]
    assert ("cat" in (await api.recall("ana", "cat"))["text"]) is (data_class != "memory")

    await stack.worker.retention.sweep_records()
    assert await stored(stack, call) == set(CLASSES) - {data_class}


async def test_a_hold_suspends_the_sweep_and_the_schedule_runs_it_afterwards(stack, api):
    call = await full_call(api)
    profile_id = await profile_of(stack, call)
    await api.request("PUT", "/v1/users/ana/hold")
    await stack.apply_policy(api, {"retention_days": dict.fromkeys(CLASSES, AN_INSTANT)})
    await stack.worker.retention.sweep_records()
    assert await stored(stack, call) == set(CLASSES)
    assert await api.memories("ana") == []

    async def swept_without_trace():
        async with stack.worker.database.read() as records:
            return not await records.profiles.get(profile_id) and not await records.shards.names_of(
                profile_id
            )

    await api.request("DELETE", "/v1/users/ana/hold")
    await stack.temporal.get_schedule_handle(
        Queues(stack.settings.task_queue).retention_schedule
    ).trigger()
    await eventually(swept_without_trace)
    assert (await api.http.get(f"/v1/calls/{call['call_id']}")).status_code == 404


async def profile_of(stack, call):
    return (await stack.worker.calls.get(call["workflow_id"].removeprefix("call-"))).profile_id


async def test_an_expired_guest_is_swept_whole(stack, api, monkeypatch):
    call = await full_call(api, user=None)
    profile_id = await profile_of(stack, call)
    async with stack.worker.database.write() as records:
        guest = await records.profiles.get(profile_id)
    await stack.worker.retention.sweep_records()
    assert await stored(stack, call) == set(CLASSES)

    monkeypatch.setattr(
        "callmemory.deletion.retention.now", lambda: guest.expires_at + timedelta(seconds=1)
    )
    await stack.worker.retention.sweep_records()
    await stack.worker.retention.sweep_shards()
    assert await stored(stack, call) == set()
    async with stack.worker.database.read() as records:
        assert await records.profiles.get(profile_id) is None
        assert await records.shards.names_of(profile_id) == []


async def test_a_memorys_own_expiry_holds_too(quick_api):
    await quick_api.add(
        "ana",
        {"text": "Is abroad", "expires_at": "2020-01-01"},
        {"text": "Has a cat", "expires_at": "2120-01-01"},
    )
    assert await quick_api.texts("ana") == ["Has a cat"]


async def test_a_failed_calls_turns_are_swept_and_it_can_be_imported_again(
    claude_stack, scripted_claude, monkeypatch
):
    api = await claude_stack.api()
    whole = {
        "call_id": "c1",
        "identity": {"user_id": "ana", "method": "login"},
        "consent": {"memory": True},
        "turns": [caller("I own a van.")],
    }
    scripted_claude.extract.queue(
        reply.refusal(), reply.facts(reply.fact("Owns a van", quote="I own a van"))
    )
    await api.post("/v1/imports", whole)
    failed = await api.settled("c1")
    await claude_stack.temporal.get_workflow_handle(failed["workflow_id"]).terminate()

    monkeypatch.setattr("callmemory.deletion.retention._FAILED_TURNS_KEPT", timedelta())
    await claude_stack.worker.retention.sweep_records()
    assert (await api.http.post("/v1/calls/c1/retry")).json()["code"] == "turns_expired"
    await api.post("/v1/imports", whole)
    await api.settled("c1")
    assert await api.texts("ana") == ["Owns a van"]
