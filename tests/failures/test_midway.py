"""Faults in the middle of a step, and writes that are slow."""

import asyncio

from tests.support.stack import caller


async def test_an_embedding_that_fails_once_loses_and_doubles_nothing(stack, api, monkeypatch):
    embed, failures = stack.worker.embedder.embed, [RuntimeError("out of memory")]

    def failing_on_the_second_fact(texts):
        if failures and "I live in Leeds" in texts:
            raise failures.pop()
        return embed(texts)

    monkeypatch.setattr(stack.worker.embedder, "embed", failing_on_the_second_fact)
    await api.call("ana", "I have a cat.", "I live in Leeds.", "I'm vegetarian.")
    assert not failures
    assert await api.texts("ana") == ["I have a cat", "I live in Leeds", "I'm vegetarian"]


async def test_a_call_accepted_while_no_worker_runs_completes_once(embedded_stack, quick_api):
    call_id = (await quick_api.start("ana"))["call_id"]
    await embedded_stack.stop_worker()
    try:
        await quick_api.post(f"/v1/calls/{call_id}/end", {"turns": [caller("I have a cat.")]})
        assert (await quick_api.get(f"/v1/calls/{call_id}"))["status"] == "consolidating"
    finally:
        await embedded_stack.start_worker()
    await quick_api.settled(call_id)
    (memory,) = await quick_api.memories("ana")
    assert len(memory["evidence"]) == 1


async def test_no_recall_waits_on_a_write(stack, api):
    await api.add("ana", "Has a cat")
    started = await api.start("ana")
    call_id, ref = started["call_id"], started["call_token"].split(".")[1]
    async with stack.worker.database.write() as records:
        await records.calls.lock(ref)
        writes = [asyncio.create_task(api.say(call_id, f"Turn {n}.")) for n in range(3)]
        for _ in writes:
            context = await api.post(f"/v1/calls/{call_id}/recall", {"query": "cat"})
            assert ("Has a cat" in context["text"], context["degraded"]) == (True, False)
        assert not any(write.done() for write in writes)
    assert await asyncio.gather(*writes) == [{"added": 1}] * 3
