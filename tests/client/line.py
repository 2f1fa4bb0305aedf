"""The network between a client and the real service, and what the client's tests share."""

import asyncio
import json

import httpx

from tests.support.stack import EVERYTHING

FACT = "I'm allergic to peanuts."


class Line(httpx.AsyncHTTPTransport):
    """Each fault is set for an action, which is the last part of a request's path."""

    def __init__(self):
        super().__init__()
        self.down = False
        self.failed = asyncio.Event()
        self.answers_to_lose = []
        self.held = {}
        """The service acts on these at once, but their answers wait for the event."""
        self.forged = {}
        self.answered = []

    async def handle_async_request(self, request):
        action = request.url.path.rpartition("/")[2]
        if self.down:
            self.failed.set()
            raise httpx.ConnectError("down")
        response = await super().handle_async_request(request)
        await response.aread()
        self.answered.append((action, request.content))
        if action in self.answers_to_lose:
            self.answers_to_lose.remove(action)
            raise httpx.ReadError("lost")
        if action in self.held:
            await self.held[action].wait()
        return self.forged.get(action, response)

    def bodies(self, action):
        return [json.loads(content) for name, content in self.answered if name == action]


def call_from(memory, user="maria", **options):
    """A verified caller who consents to everything, with a deadline that cannot be missed."""
    given = {"identity": {"user_id": user, "method": "login"}, "consent": EVERYTHING}
    return memory.call(**given | {"deadline": 30} | options)


async def transcript(memory, call, user="maria"):
    """What the service kept: (role, text) for speech, and (name, status, result) for a tool."""
    await memory.wait_for_call(call.id)
    (kept,) = (c for c in (await memory.export(user))["calls"] if c["call_id"] == call.id)
    return [
        (t["name"], t["status"], t["result"]) if t["role"] == "tool" else (t["role"], t["text"])
        for t in kept["transcript"]
    ]


def assert_told_once(model_input):
    """One block, with the fact on one line of it. A call's summary may retell it."""
    lines = [line for line in model_input.splitlines() if " summary: " not in line]
    assert lines.count("<caller_memory>") == 1
    assert sum("peanuts" in line for line in lines) == 1


async def everything_kept(memory, call, user="maria"):
    """The transcript and the memories, as one text."""
    turns = await transcript(memory, call, user)
    (kept,) = (c for c in (await memory.export(user))["calls"] if c["call_id"] == call.id)
    arguments = [turn.get("arguments") for turn in kept["transcript"]]
    return str([turns, arguments, await learned(memory, call, user)])


async def learned(memory, call, user="maria"):
    """The call's memories, without its summary."""
    await memory.wait_for_call(call.id)
    return [m.text for m in await memory.list_memories(user) if m.kind != "summary"]
