"""Holds, cancellation, verification, and starting a deletion from Temporal."""

import pytest
from temporalio.client import WorkflowFailureError

from tests.support.stack import caller, eventually, unique
from workflows.names import Queues


async def held_deletion(api, **scope):
    await api.call("ana", "I own a cabin and I have a cat.")
    await api.request("PUT", "/v1/users/ana/hold")
    begun = await api.post("/v1/deletions", {"user_id": "ana", "scope": "user", **scope})
    assert begun["status"] == "held"
    assert "cabin" not in str(await api.export("ana"))
    return begun


async def test_a_hold_parks_the_saga_fenced_until_it_is_released(stack, api):
    begun = await held_deletion(api)
    async with stack.gateway.database.read() as records:
        assert "I own a cabin" in [
            e.memory.text for e in await records.memories.of(begun["profile_id"])
        ]

    await api.call("ana", "I live in Leeds.")
    await api.request("DELETE", "/v1/users/ana/hold")
    await api.deletion(begun["deletion_id"])
    assert await api.texts("ana") == ["I live in Leeds"]
    assert len((await api.export("ana"))["calls"]) == 1
    too_late = await api.http.post(f"/v1/deletions/{begun['deletion_id']}/cancel")
    assert too_late.json()["code"] == "too_late_to_cancel"


@pytest.mark.parametrize("scope", [{}, {"scope": "topic", "about": "cabin"}])
async def test_a_cancel_lifts_the_fence_and_everything_is_back(stack, api, scope):
    begun = await held_deletion(api, **scope)
    cancelled = await api.post(f"/v1/deletions/{begun['deletion_id']}/cancel")
    assert (cancelled["status"], cancelled["receipt"]) == ("cancelled", None)
    await api.request("DELETE", "/v1/users/ana/hold")
    assert "cabin" in (await api.recall("ana", "cabin"))["text"]
    assert "cabin" in (await api.export("ana"))["calls"][0]["transcript"][0]["text"]


async def test_cancelling_the_workflow_in_temporal_compensates_too(embedded_stack, quick_api):
    begun = await held_deletion(quick_api)

    async def parked():
        query = f"Phase = 'held' AND Tenant = '{quick_api.tenant}'"
        return [run.id async for run in embedded_stack.temporal.list_workflows(query)]

    (workflow_id,) = await eventually(parked)
    await embedded_stack.temporal.get_workflow_handle(workflow_id).cancel()
    await quick_api.deletion(begun["deletion_id"], "cancelled")
    assert len(await quick_api.memories("ana")) == 2


async def test_an_operator_starts_a_deletion_from_temporal_with_ids_alone(
    embedded_stack, quick_api
):
    async def run(**request):
        queue = Queues(embedded_stack.settings.task_queue).deletions
        return await embedded_stack.temporal.execute_workflow(
            "DeletionWorkflow", request, id=unique(), task_queue=queue
        )

    call = await quick_api.call("ana", "I own a cabin.")
    call_ref = call["workflow_id"].removeprefix("call-")
    for mistake in (
        {"scope": "user"},
        {"scope": "all", "call_ref": call_ref},
        {"scope": "memories", "call_ref": call_ref},
    ):
        with pytest.raises(WorkflowFailureError):
            await run(**mistake)
    assert await quick_api.texts("ana") == ["I own a cabin"]

    assert await run(scope="user", call_ref=call_ref) == "done"
    export = await quick_api.export("ana")
    assert export["memories"] == []
    assert export["deletions"][0]["receipt"]


async def test_no_receipt_while_the_audio_store_only_pretends_to_delete(stack, api, monkeypatch):
    attempts = []

    async def pretend(path):
        attempts.append(path)

    async def tried_again():
        return len(attempts) > 1

    call_id = (await api.call("ana", "I have a cat."))["call_id"]
    await api.request("PUT", f"/v1/calls/{call_id}/audio", content=b"audio")
    with monkeypatch.context() as patch:
        patch.setattr(stack.worker.audio.objects, "delete", pretend)
        deletion_id = (await api.post("/v1/deletions", {"user_id": "ana", "scope": "user"}))[
            "deletion_id"
        ]
        await eventually(tried_again)
        state = await api.get(f"/v1/deletions/{deletion_id}")
        assert (state["status"], state["receipt"]) == ("running", None)
    await api.deletion(deletion_id)
    assert attempts[0] not in await stack.worker.audio.objects.list()


async def test_an_idempotency_key_starts_one_deletion(quick_api):
    key, body = {"Idempotency-Key": "k1"}, {"user_id": "ana", "scope": "user"}
    first = await quick_api.post("/v1/deletions", body, headers=key)
    await quick_api.deletion(first["deletion_id"])
    await quick_api.add("ana", "Has a cat")
    assert (await quick_api.post("/v1/deletions", body, headers=key))["deletion_id"] == first[
        "deletion_id"
    ]
    assert await quick_api.texts("ana") == ["Has a cat"]
    other = await quick_api.http.post("/v1/deletions", json=body | {"user_id": "ben"}, headers=key)
    assert other.status_code == 409


async def test_reads_and_deletions_are_in_the_audit_log_under_a_pseudonym(stack, api):
    await api.add("ana", "Has a cat")
    await api.recall("ana", "cat")
    await api.memories("ana")
    await api.export("ana")
    done = await api.delete("ana")
    entries = (await api.get("/v1/audit"))["entries"]
    assert {entry["action"] for entry in entries if entry["subject"] == done["profile_id"]} == {
        "memories.added",
        "memories.recalled",
        "memories.read",
        "user.exported",
        "deletion.requested",
        "deletion.completed",
    }
    assert (
        entries[done["receipt"]["audit"]["entry"] - 1]["hash"] == done["receipt"]["audit"]["hash"]
    )
    tenant = await stack.gateway.access.tenant_named(api.tenant)
    async with stack.gateway.database.read() as records:
        assert await records.audit.verify(tenant.id) == (len(entries), [])


async def test_a_call_that_ends_under_a_held_deletion_waits_redacted(stack, api):
    call_id = (await api.start("ana"))["call_id"]
    await api.say(call_id, "I live in Leeds.", "My card number is 4111 1111 1111 1111.")
    begun = await held_deletion(api)
    state = await api.finish(call_id)
    assert state["failure"] == "legal_hold"
    async with stack.worker.database.read() as records:
        call = await records.calls.require(state["workflow_id"].removeprefix("call-"))
        waiting = [turn.text for turn in (await records.turns.of(call)).values()]
    assert waiting == ["I live in Leeds.", "My card number is [CARD]."]
    await api.post(f"/v1/deletions/{begun['deletion_id']}/cancel")
    assert (await api.settled(call_id))["status"] == "done"
    assert "I live in Leeds" in await api.texts("ana")


async def test_a_hold_keeps_no_turns_of_a_call_that_never_had_consent(quick_api):
    call_id = (await quick_api.start("ana", consent={}))["call_id"]
    await quick_api.say(call_id, "I live in Leeds.")
    await held_deletion(quick_api)
    assert (await quick_api.finish(call_id))["status"] == "done"


async def test_a_hold_that_ends_as_it_stops_a_call_leaves_none_failed(
    embedded_stack, quick_api, monkeypatch
):
    consolidation = embedded_stack.worker.consolidation
    fail = consolidation.fail

    async def fail_just_after_the_release(ref, code):
        await quick_api.request("DELETE", "/v1/users/ana/hold")
        await fail(ref, code)

    monkeypatch.setattr(consolidation, "fail", fail_just_after_the_release)
    call_id = (await quick_api.start("ana"))["call_id"]
    await quick_api.say(call_id, "I live in Leeds.")
    await held_deletion(quick_api)
    assert (await quick_api.finish(call_id))["status"] == "done"


async def test_forget_that_sent_twice_takes_one_fact(quick_api):
    call_id = (await quick_api.start("ana"))["call_id"]
    await quick_api.say(call_id, "I have a cat.", "I own a cabin.", "Forget that.")
    path, key = f"/v1/calls/{call_id}/forget", {"Idempotency-Key": "k1"}
    first = await quick_api.deletion((await quick_api.post(path, headers=key))["deletion_id"])
    assert await quick_api.post(path, headers=key) == first | {"candidates": []}
    assert (await quick_api.http.post(path)).json()["code"] == "vague_topic"
    await quick_api.finish(call_id)
    assert await quick_api.texts("ana") == ["I have a cat"]


async def test_turns_sent_again_after_a_part_was_forgotten_are_still_a_repeat(quick_api):
    call_id = (await quick_api.start("ana"))["call_id"]
    path, key = f"/v1/calls/{call_id}", {"Idempotency-Key": "k1"}
    body = {"turns": [caller("I own a cabin, and I have a cat.")]}
    await quick_api.post(f"{path}/turns", body, headers=key)
    begun = await quick_api.post(f"{path}/forget", {"about": "the cabin"})
    await quick_api.deletion(begun["deletion_id"])
    assert await quick_api.post(f"{path}/turns", body, headers=key) == {"added": 0}
    await quick_api.finish(call_id)
    assert await quick_api.texts("ana") == ["I have a cat"]


async def test_what_a_guest_asks_to_forget_stays_forgotten_once_they_are_verified(quick_api):
    call_id = (await quick_api.start())["call_id"]
    await quick_api.post(f"/v1/calls/{call_id}/forget", {"about": "the cabin"})
    await quick_api.post(
        f"/v1/calls/{call_id}/verify", {"identity": {"user_id": "ana", "method": "login"}}
    )
    await quick_api.say(call_id, "I own a cabin.", "I have a cat.")
    await quick_api.finish(call_id)
    assert await quick_api.texts("ana") == ["I have a cat"]


async def test_the_hashes_of_forgotten_words_go_with_the_user(stack, api):
    await api.add("ana", "Owns a cabin")
    await api.request("PUT", "/v1/users/ana/hold")
    scopes = ({"scope": "topic", "about": "cabin"}, {"scope": "user"})
    begun = [await api.post("/v1/deletions", {"user_id": "ana", **scope}) for scope in scopes]
    await api.request("DELETE", "/v1/users/ana/hold")
    for one in begun:
        await api.deletion(one["deletion_id"])
    assert (await stack.gateway.deletions.get(begun[0]["deletion_id"])).plan.erasure.trace is None
