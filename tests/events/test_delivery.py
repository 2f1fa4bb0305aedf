"""Receivers that fail or hang."""

import asyncio
from contextlib import aclosing
from datetime import timedelta
from functools import partial

from aiohttp import web

from tests.cli.commands import as_client, callmemory
from tests.console.visitors import Visitor
from tests.support.receiver import subscribed
from tests.support.stack import eventually


async def refuse(_):
    return web.Response(status=503)


async def with_status(api, status):
    async def found():
        return (await api.get("/v1/events", status=status))["events"]

    return await eventually(found)


async def test_an_event_is_retried_then_fails_and_is_sent_again(stack, api, monkeypatch):
    monkeypatch.setattr("callmemory.events.event.RETRY_AFTER", (timedelta(),) * 2)
    events = partial(callmemory, "events", env=as_client(api))
    async with subscribed(stack, api) as receiver:
        receiver.answer = refuse
        await api.add("ana", "Has a cat")
        (failed,) = await with_status(api, "failed")
        assert (failed["attempts"], failed["next_attempt_at"]) == (3, None)
        assert "failed (http_503 at attempt 3)" in await events("list", "--undelivered")
        assert "Has a cat" in await events("show", failed["event_id"])

        receiver.answer = None
        assert await events("resend") == "Events to be sent again: 1\n"
        await with_status(api, "delivered")
        assert await events("list", "--undelivered") == "There are none.\n"
        assert await events("resend") == "Events to be sent again: 0\n"
        await events("resend", failed["event_id"])
        await receiver.got("memory.changed", 5)
    assert all(event == receiver.events[0] for event in receiver.events)


async def test_a_receiver_that_hangs_delays_nothing_else(embedded_stack):
    stuck, other = await embedded_stack.api(), await embedded_stack.api()
    released = asyncio.Event()

    async def hang(request):
        await released.wait()
        return await refuse(request)

    async with (
        subscribed(embedded_stack, stuck) as hanging,
        subscribed(embedded_stack, other) as working,
    ):
        hanging.answer = hang
        await stuck.add("ana", *(f"Owns van number {n}" for n in "ABCDEFGHIJKL"), reconcile=False)
        await hanging.got("memory.changed", 10)

        assert (await stuck.call("ana", "I have a cat."))["status"] == "done"
        await other.add("ana", "Has a cat")
        await working.got("memory.changed")
        assert len(hanging.events) == 10

        released.set()
        retrying, *_ = await with_status(stuck, "retrying")
        assert retrying["next_attempt_at"]
        visitor = Visitor(stuck.url)
        async with aclosing(visitor.http):
            assert "Events not delivered" in (await visitor.sign_in(stuck.key)).text
