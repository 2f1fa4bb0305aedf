"""Requests to forget or to stop that are only spoken."""

from datetime import timedelta

import pytest

from callmemory.extraction.port import Extraction, Meaning, SpokenRequest
from callmemory.values import now
from tests.support.stack import EVERYTHING, agent, caller, eventually
from workflows.names import deletion_workflow_id

CABIN, LEEDS = "I own a cabin", "I live in Leeds"
FORGET_CABIN = "Please forget about my cabin."
STOP = "Don't remember anything about me."


async def deletions(api):
    return (await api.export("ana"))["deletions"]


async def cancel(api, deletion):
    await api.post(f"/v1/deletions/{deletion['deletion_id']}/cancel")


async def imported(api, days_ago, *said):
    body = {
        "identity": {"user_id": "ana", "method": "login"},
        "consent": EVERYTHING,
        "started_at": (now() - timedelta(days=days_ago)).isoformat(),
        "turns": list(map(caller, said)),
    }
    await api.settled((await api.post("/v1/imports", body))["call_id"])


async def test_a_topic_is_fenced_at_once_and_a_cancel_brings_it_back(api):
    await api.call("ana", f"{CABIN}.")
    await api.call("ana", FORGET_CABIN, agent("Of course."), f"{LEEDS}.")
    export = await api.export("ana")
    (deletion,) = export["deletions"]
    assert (deletion["status"], deletion["scope"]) == ("waiting", "topic")
    assert await api.texts("ana") == [LEEDS]
    assert "cabin" not in str(export)

    await cancel(api, deletion)
    assert await api.texts("ana") == [LEEDS, CABIN]
    assert FORGET_CABIN in str((await api.export("ana"))["calls"])


@pytest.mark.parametrize("said", [FORGET_CABIN, "Forget everything you know about me.", STOP])
async def test_the_timer_lets_it_destroy(embedded_stack, quick_api, said):
    api = quick_api
    await embedded_stack.apply_policy(api, {"deletion": {"spoken_grace_days": 2 / 86_400}})
    await api.call("ana", f"{CABIN}.")
    await api.call("ana", said)
    (deletion,) = await deletions(api)
    receipt = (await api.deletion(deletion["deletion_id"]))["receipt"]
    assert receipt["destroyed"]["memories"] == 1
    assert receipt["completed_at"][:19] >= deletion["spoken"]["destroy_after"][:19]
    assert "cabin" not in str(await api.export("ana"))


async def recorded_call(api, said):
    call_id = (await api.start("ana"))["call_id"]
    await api.say(call_id, f"{LEEDS}.", agent("Thanks."), said)
    await api.request("PUT", f"/v1/calls/{call_id}/audio", content=b"RIFF")
    await api.finish(call_id)
    return call_id


async def kept_of(api, call_id):
    (call,) = (call for call in (await api.export("ana"))["calls"] if call["call_id"] == call_id)
    audio = await api.http.get(f"/v1/calls/{call_id}/audio")
    return {"audio": audio.is_success, "transcript": bool(call["transcript"])}


async def test_a_refused_recording_is_fenced_and_a_cancel_brings_it_back(quick_api):
    api = quick_api
    other = await recorded_call(api, "Is this call being recorded?")
    call_id = await recorded_call(api, "Stop recording this call.")
    await api.request("PUT", f"/v1/calls/{call_id}/audio", content=b"RIFF, sent late")
    (deletion,) = await deletions(api)
    assert (deletion["status"], deletion["classes"]) == ("waiting", ["audio"])
    assert await kept_of(api, call_id) == {"audio": False, "transcript": True}
    assert await kept_of(api, other) == {"audio": True, "transcript": True}
    await cancel(api, deletion)
    assert await kept_of(api, call_id) == {"audio": True, "transcript": True}


async def test_a_refused_transcript_is_destroyed_with_its_recording(embedded_stack, quick_api):
    api = quick_api
    await embedded_stack.apply_policy(api, {"deletion": {"spoken_grace_days": 2 / 86_400}})
    call_id = await recorded_call(api, "Don't keep a transcript of this.")
    assert await kept_of(api, call_id) == {"audio": False, "transcript": False}
    (deletion,) = await deletions(api)
    receipt = (await api.deletion(deletion["deletion_id"]))["receipt"]
    assert (receipt["matched"], receipt["destroyed"]["audio"]) == (True, 1)
    assert await kept_of(api, call_id) == {"audio": False, "transcript": False}
    assert await api.texts("ana") == [LEEDS]


async def test_a_call_that_is_not_recorded_needs_no_deletion(quick_api):
    await quick_api.call("ana", "Stop recording this call.", consent={"memory": True})
    assert await deletions(quick_api) == []


async def test_a_grace_period_outlives_its_workflow(embedded_stack, quick_api):
    await embedded_stack.apply_policy(quick_api, {"deletion": {"spoken_grace_days": 3 / 86_400}})
    await quick_api.call("ana", FORGET_CABIN)
    (deletion,) = await deletions(quick_api)
    temporal, workflow_id = embedded_stack.temporal, deletion_workflow_id(deletion["deletion_id"])

    async def parked():
        query = f"WorkflowId = '{workflow_id}' AND Phase IN ('waiting', 'done')"
        return [run async for run in temporal.list_workflows(query)]

    (run,) = await eventually(parked)
    if run.close_time is None:
        await temporal.get_workflow_handle(workflow_id).terminate()
    await quick_api.deletion(deletion["deletion_id"])


async def test_a_stop_stands_until_its_deletion_is_cancelled(quick_api):
    api = quick_api
    await api.call("ana", f"{CABIN}.")
    await api.call("ana", STOP, f"{LEEDS}.")
    await api.call("ana", "I am vegetarian.")
    assert await api.texts("ana") == []
    (deletion,) = await deletions(api)
    assert deletion["spoken"]["stops"]

    await cancel(api, deletion)
    await api.call("ana", "I have a cat.")
    assert await api.texts("ana") == ["I have a cat", CABIN]


async def test_a_cancel_leaves_a_refusal_that_was_posted_since(quick_api):
    await quick_api.call("ana", STOP)
    (deletion,) = await deletions(quick_api)
    call_id = (await quick_api.start("ana"))["call_id"]
    refusal = {"consent": {"memory": False}, "scope": "user"}
    await quick_api.post(f"/v1/calls/{call_id}/consent", refusal)
    await cancel(quick_api, deletion)
    await quick_api.call("ana", f"{LEEDS}.")
    assert await quick_api.texts("ana") == []


async def test_it_is_heard_without_consent_but_not_without_identity(quick_api):
    await quick_api.add("ana", CABIN)
    await quick_api.call(None, FORGET_CABIN)
    await quick_api.call("ana", "Don't forget my cabin.", "forget it, I'll keep the plan")
    assert await deletions(quick_api) == []
    await quick_api.call("ana", FORGET_CABIN, consent=None)
    assert CABIN not in await quick_api.texts("ana")


@pytest.mark.parametrize("said", [FORGET_CABIN, "Delete all my data."])
async def test_an_old_request_takes_only_what_was_said_before_it(embedded_stack, quick_api, said):
    api = quick_api
    await embedded_stack.apply_policy(api, {"deletion": {"spoken_grace_days": 0}})
    await imported(api, 30, f"{CABIN} in Tahoe.")
    await imported(api, 10, "My cabin needs step-free access.")
    later = set(await api.texts("ana")) - {f"{CABIN} in Tahoe"}
    assert later
    await imported(api, 20, said)
    (deletion,) = await deletions(api)
    await api.deletion(deletion["deletion_id"])
    await imported(api, 25, f"{CABIN} in Tahoe.")
    assert set(await api.texts("ana")) == later
    assert "step-free" in str((await api.export("ana"))["calls"])
    await imported(api, 5, f"{CABIN} in Maine.")
    assert f"{CABIN} in Maine" in await api.texts("ana")


@pytest.mark.parametrize("said", [FORGET_CABIN, "Please forget my place in the woods."])
async def test_a_request_that_the_backend_posted_is_not_begun_again(quick_api, said):
    await quick_api.add("ana", CABIN, LEEDS)
    call_id = (await quick_api.start("ana"))["call_id"]
    await quick_api.say(call_id, said)
    await quick_api.post(f"/v1/calls/{call_id}/forget", {"about": "the cabin"})
    await quick_api.finish(call_id)
    assert [deletion["spoken"] for deletion in await deletions(quick_api)] == [None]


async def test_a_retry_begins_nothing_new_even_after_a_cancel(
    embedded_stack, quick_api, monkeypatch
):
    consolidation = embedded_stack.worker.consolidation
    commit = consolidation.commit

    async def cancel_first(ref):
        await consolidation.extract(ref)
        (deletion,) = await deletions(quick_api)
        await cancel(quick_api, deletion)
        return await commit(ref)

    monkeypatch.setattr(consolidation, "commit", cancel_first)
    await quick_api.call("ana", STOP, f"{LEEDS}.")
    assert [deletion["status"] for deletion in await deletions(quick_api)] == ["cancelled"]
    assert await quick_api.texts("ana") == [LEEDS]


async def test_an_extractors_request_counts_only_with_its_quote(
    embedded_stack, quick_api, monkeypatch
):
    async def extract(_):
        proposed = [
            SpokenRequest(means=Meaning.FORGET_TOPIC, turn=0, quote="Olvide eso", about="cabin"),
            SpokenRequest(means=Meaning.STOP, turn=0, quote="No guarde nada"),
        ]
        return Extraction(facts=(), summary="", requests=proposed)

    await quick_api.add("ana", CABIN, LEEDS)
    monkeypatch.setattr(embedded_stack.worker.extractor, "extract", extract)
    await quick_api.call("ana", "Olvide eso, por favor.")
    assert await quick_api.texts("ana") == [LEEDS]
    assert len(await deletions(quick_api)) == 1
