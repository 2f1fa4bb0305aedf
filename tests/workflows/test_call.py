"""The call's workflow: it owns prepare, retries by timer, and gives up in the end."""

import asyncio
import json
import logging
from datetime import timedelta

import pytest
from sqlalchemy import update
from temporalio.client import WorkflowFailureError, WorkflowUpdateFailedError
from temporalio.worker import Replayer

from callmemory.background import note_progress
from callmemory.errors import ExtractionError, UnavailableError
from callmemory.records.tables import calls
from callmemory.values import now
from tests.support.stack import eventually
from workers import heartbeats
from workers.connection import DATA_CONVERTER
from workflows import timing
from workflows.call import CallWorkflow

SOON = timedelta(milliseconds=100)


async def workflow_of(stack, api, call_id):
    state = await api.get(f"/v1/calls/{call_id}")
    return stack.temporal.get_workflow_handle(state["workflow_id"])


async def local_results(workflow):
    """What each local activity gave, by its name."""
    events = (await workflow.fetch_history()).events
    markers = (event.marker_recorded_event_attributes.details for event in events)
    return {
        json.loads(marker["data"].payloads[0].data)["activity_type"]: json.loads(
            marker["result"].payloads[0].data
        )
        for marker in markers
        if "result" in marker
    }


def refusing(monkeypatch, stack, times):
    """Has extraction fail for good so many times. Gives the list of attempts."""
    extract, attempts = stack.worker.extractor.extract, []

    async def refuse(conversation):
        attempts.append(conversation)
        if len(attempts) <= times:
            raise ExtractionError("refused", "Refused.")
        return await extract(conversation)

    monkeypatch.setattr(stack.worker.extractor, "extract", refuse)
    return attempts


async def test_the_workflows_activities_verify_and_retrieve(embedded_stack, quick_api, monkeypatch):
    (memory,) = await quick_api.add("ana", "Has a cat")
    # Were the gateway to do either step itself, the request would fail.
    monkeypatch.setattr(embedded_stack.gateway.verifier, "_verify", None)
    monkeypatch.setattr(embedded_stack.gateway.recall, "for_greeting", None)
    started = await quick_api.start("ana")

    assert "Has a cat" in started["context"]["text"]
    results = await local_results(await workflow_of(embedded_stack, quick_api, started["call_id"]))
    assert results["verify_identity"]["status"] == "verified"
    assert results["retrieve_context"]["memory_ids"] == [memory["id"]]


async def test_an_ended_call_rejects_verification(embedded_stack, quick_api, monkeypatch):
    refusing(monkeypatch, embedded_stack, times=1)
    failed = await quick_api.call("ana", "I have a cat.")
    workflow = await workflow_of(embedded_stack, quick_api, failed["call_id"])
    with pytest.raises(WorkflowUpdateFailedError) as rejection:
        await workflow.execute_update("verify")
    assert rejection.value.cause.type == "call_ended"


async def test_a_failed_call_is_tried_again_by_timer(embedded_stack, quick_api, monkeypatch):
    monkeypatch.setattr(timing, "RETRY_AFTER", (SOON, SOON))
    attempts = refusing(monkeypatch, embedded_stack, times=2)
    state = await quick_api.call("ana", "I have a cat.")
    await (await workflow_of(embedded_stack, quick_api, state["call_id"])).result()
    assert (len(attempts), await quick_api.texts("ana")) == (3, ["I have a cat"])


async def test_after_the_last_wait_its_turns_are_destroyed(embedded_stack, quick_api, monkeypatch):
    monkeypatch.setattr(timing, "RETRY_AFTER", (SOON,))
    monkeypatch.setattr(timing, "ABANDON_AFTER", SOON)
    attempts = refusing(monkeypatch, embedded_stack, times=99)
    call_id = (await quick_api.call("ana", "I have a cat."))["call_id"]
    workflow = await workflow_of(embedded_stack, quick_api, call_id)
    with pytest.raises(WorkflowFailureError):
        await workflow.result()

    state = await quick_api.get(f"/v1/calls/{call_id}")
    assert (len(attempts), state["failure"]) == (2, "turns_expired")
    async with embedded_stack.worker.database.read() as records:
        assert not await records.calls.has_content(workflow.id.removeprefix("call-"))


@pytest.mark.parametrize(("progresses", "attempts"), [(True, 1), (False, 2)])
async def test_a_slow_activity_goes_on_and_a_stuck_one_is_retried(
    embedded_stack, quick_api, monkeypatch, progresses, attempts
):
    monkeypatch.setattr(timing, "HEARTBEAT", timedelta(seconds=4))
    monkeypatch.setattr(heartbeats, "LONGEST_STEP_SECONDS", 1.5)
    extract, begun = embedded_stack.worker.extractor.extract, []

    async def slow_at_first(conversation):
        begun.append(conversation)
        for _ in range(30 if len(begun) == 1 else 0):
            await (asyncio.sleep(0.1) if progresses else asyncio.Event().wait())
            note_progress()
        return await extract(conversation)

    monkeypatch.setattr(embedded_stack.worker.extractor, "extract", slow_at_first)
    assert (await quick_api.call("ana", "I have a cat."))["status"] == "done"
    assert len(begun) == attempts


async def test_a_worker_stops_while_a_local_activity_keeps_failing(new_stack, monkeypatch):
    failures = []

    async def outage(ref):
        failures.append(ref)
        raise UnavailableError("database_unavailable", "Down.")

    async def has_failed_twice():
        return len(failures) > 1

    async with new_stack() as stack:
        monkeypatch.setattr(stack.worker.verifier, "settle", outage)
        await (await stack.api()).start("ana", deadline_ms=500)
        await eventually(has_failed_twice)
        await asyncio.wait_for(stack.stop_worker(), 30)


async def test_the_outbox_outlives_an_unexpected_failure(
    embedded_stack, quick_api, monkeypatch, caplog
):
    workflows = embedded_stack.gateway.outbox._workflows
    send, faults = workflows.send_call, [KeyError("resend"), KeyError("first send")]

    async def faulty(tenant, call):
        if faults and tenant.name == quick_api.tenant:
            raise faults.pop()
        return await send(tenant, call)

    monkeypatch.setattr(workflows, "send_call", faulty)
    monkeypatch.setattr("callmemory.calls.outbox.RESEND_AFTER", SOON)
    monkeypatch.setattr("callmemory.calls.lifecycle.RESEND_AFTER", SOON)
    assert (await quick_api.call("ana", "I have a cat."))["status"] == "done"
    logged = [r.exc_info[0] for r in caplog.records if r.levelno == logging.ERROR and r.exc_info]
    assert logged.count(KeyError) == 2


async def test_a_damaged_row_does_not_hold_up_the_rest_of_the_outbox(new_stack, caplog):
    async with new_stack() as stack:
        api, database = await stack.api(), stack.gateway.database
        damaged, sound = [(await api.start(user))["call_id"] for user in ("ana", "ben")]
        tenant = await stack.gateway.access.tenant_named(api.tenant)
        async with database.engine.writing() as connection:
            change = update(calls).filter_by(id=stack.gateway.calls.ref(tenant, damaged))
            await connection.run(change.values(sealed=bytes(64), send_at=now()))
            # As if the gateway had died between storing the call's end and telling Temporal.
            change = update(calls).filter_by(id=stack.gateway.calls.ref(tenant, sound))
            await connection.run(change.values(status="consolidating", send_at=now()))

        assert (await api.settled(sound))["status"] == "done"
    assert "Cannot read row" in caplog.text


@pytest.mark.parametrize(
    ("turns", "steps"),
    [(1, ["consolidate_call"]), (201, ["consolidate_call", "extract_facts", "reconcile_facts"])],
)
async def test_only_a_long_call_takes_several_steps_and_both_replay(
    embedded_stack, quick_api, turns, steps
):
    state = await quick_api.call("ana", *["Okay."] * turns)
    workflow = await workflow_of(embedded_stack, quick_api, state["call_id"])
    await workflow.result()
    history = await workflow.fetch_history()

    scheduled = (event.activity_task_scheduled_event_attributes for event in history.events)
    assert [each.activity_type.name for each in scheduled if each.activity_id] == steps
    await Replayer(workflows=[CallWorkflow], data_converter=DATA_CONVERTER).replay_workflow(history)
