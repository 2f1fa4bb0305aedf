"""What the task queues are for."""

import asyncio

import pytest
from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest

from tests.support.claude import API_KEY, facts, held
from tests.support.stack import EVERYTHING, agent, caller, eventually, unique
from workers.queues import Queue
from workflows.names import Queues


async def import_calls(api, count, more=()):
    bodies = (
        {
            "identity": {"user_id": unique("user"), "method": "login"},
            "consent": EVERYTHING,
            "turns": [caller("I prefer a window seat."), *more],
        }
        for _ in range(count)
    )
    imported = await asyncio.gather(*(api.post("/v1/imports", body) for body in bodies))
    return [call["call_id"] for call in imported]


async def test_temporal_holds_the_model_queue_to_claudes_limit(claude_stack):
    request = DescribeTaskQueueRequest(
        namespace=claude_stack.temporal.namespace,
        task_queue=TaskQueue(name=Queues(claude_stack.settings.task_queue).model),
        task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
    )

    async def pollers():
        return (await claude_stack.temporal.workflow_service.describe_task_queue(request)).pollers

    (poller,) = await eventually(pollers)
    assert 2 * 60 * poller.rate_per_second == pytest.approx(
        claude_stack.settings.claude_requests_per_minute
    )


async def test_imports_stalled_on_the_model_delay_no_greeting_and_no_deletion(
    new_stack, scripted_claude, monkeypatch
):
    slots, answer = 3, asyncio.Event()
    monkeypatch.setattr("workers.worker._CONSOLIDATIONS_AT_ONCE", {"claude": slots})
    scripted_claude.extract.default = held(facts(), until=answer)
    async with new_stack(
        anthropic_api_key=API_KEY, anthropic_base_url=scripted_claude.url
    ) as stack:
        api = await stack.api()
        await api.add("ana", "Prefers a window seat", reconcile=False)
        imports = await import_calls(api, 3 * slots)
        await scripted_claude.extract.received(slots)

        greeting = (await api.start("ana"))["context"]
        deletion = await api.delete("ana")

        assert "window seat" in greeting["text"]
        assert not greeting["degraded"]
        assert deletion["receipt"]
        assert len(scripted_claude.extract.requests) == slots
        answer.set()
        assert {(await api.settled(call))["status"] for call in imports} == {"done"}


async def test_greetings_and_consolidation_can_have_workers_of_their_own(new_stack):
    async with new_stack() as stack:
        api = await stack.api()
        await stack.stop_worker()
        await stack.start_worker([Queue.CALLS])
        started = await api.start("ana")
        await api.say(started["call_id"], "I have a cat.")
        await api.post(f"/v1/calls/{started['call_id']}/end")
        assert not started["context"]["degraded"]
        assert not await api.texts("ana")

        await stack.start_worker([Queue.MODEL])
        await api.settled(started["call_id"])
        assert await api.texts("ana") == ["I have a cat"]


async def test_long_calls_take_no_slot_from_another_tenants_call(
    embedded_stack, quick_api, monkeypatch
):
    go_on, extract = asyncio.Event(), embedded_stack.worker.extractor.extract

    async def stalling_on_long_calls(conversation):
        if len(conversation.turns) > 1:
            await go_on.wait()
        return await extract(conversation)

    monkeypatch.setattr(embedded_stack.worker.extractor, "extract", stalling_on_long_calls)
    importer = await embedded_stack.api()
    imports = await import_calls(importer, 3, [agent("One moment.")] * 200)
    try:
        assert (await quick_api.call("ana", "I have a cat."))["added"]
    finally:
        go_on.set()
    assert all([(await importer.settled(call))["added"] for call in imports])
