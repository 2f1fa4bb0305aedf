"""What the three task queues are for."""

import asyncio
import time

from tests.support.claude import API_KEY, facts, held
from tests.support.stack import EVERYTHING, caller, unique


async def import_calls(api, count):
    bodies = (
        {
            "identity": {"user_id": unique("user"), "method": "login"},
            "consent": EVERYTHING,
            "turns": [caller("I prefer a window seat.")],
        }
        for _ in range(count)
    )
    imported = await asyncio.gather(*(api.post("/v1/imports", body) for body in bodies))
    return [call["call_id"] for call in imported]


async def test_claude_is_asked_no_faster_than_the_limit(new_stack, scripted_claude):
    per_second, calls, arrivals = 4, 12, []

    def note_the_time(_request):
        arrivals.append(time.monotonic())
        return facts()

    scripted_claude.extract.default = note_the_time
    async with new_stack(
        anthropic_api_key=API_KEY,
        anthropic_base_url=scripted_claude.url,
        claude_requests_per_minute=60 * per_second,
    ) as stack:
        api = await stack.api()
        await stack.stop_worker()
        await import_calls(api, calls)
        released = time.monotonic()
        await stack.start_worker()
        await scripted_claude.extract.received(calls)

    # A second's worth may go at once. A busy machine only makes the rest later.
    assert arrivals[calls - 1] - released >= (calls - per_second) / per_second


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
