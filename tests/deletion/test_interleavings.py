"""A seeded state machine: calls, deletions and recalls over several users, against a plain model.

Nothing waits for a consolidation or a saga unless the step says so, so they overlap.
"""

import random
from dataclasses import dataclass, field

import pytest

from tests.support.stack import unique

USERS = ("ana", "ben", "cai")
THINGS = ("kayak", "piano", "parrot", "tractor", "telescope", "greenhouse", "motorbike", "hammock")
STEPS = 55


@dataclass
class ModelCall:
    id: str
    user: str
    things: set = field(default_factory=set)
    """Those that it still vouches for."""
    barred: set = field(default_factory=set)
    is_live: bool = True
    is_erased: bool = False


class Machine:
    def __init__(self, api, seed):
        self.api, self.random = api, random.Random(seed)
        self.calls, self.deletions = [], []
        self.previews = {}

    def of(self, user):
        return [call for call in self.calls if call.user == user and not call.is_erased]

    def said_by(self, user):
        return {thing for call in self.of(user) for thing in call.things}

    async def step(self):
        rules = (
            self.start,
            self.say,
            self.end,
            self.forget,
            self.erase_call,
            self.erase_user,
            self.recall,
            self.settle,
            self.preview,
            self.confirm,
        )
        (rule,) = self.random.choices(rules, weights=(4, 8, 4, 2, 1, 1, 4, 1, 3, 2))
        await rule(self.random.choice(USERS))

    async def start(self, user):
        self.calls.append(ModelCall(unique("call"), user))
        context = (await self.api.start(user, call_id=self.calls[-1].id))["context"]
        assert things_in(context["text"]) <= self.said_by(user)

    async def live_call(self, user):
        if not any(call.is_live and call.user == user for call in self.calls):
            await self.start(user)
        return self.random.choice([c for c in self.calls if c.is_live and c.user == user])

    async def say(self, user):
        call, thing = await self.live_call(user), self.random.choice(THINGS)
        await self.api.say(call.id, f"I own a {thing}.")
        call.things |= {thing} - call.barred

    async def end(self, user):
        call = await self.live_call(user)
        await self.api.post(f"/v1/calls/{call.id}/end")
        call.is_live = False

    async def delete(self, user, **scope):
        begun = await self.api.post("/v1/deletions", {"user_id": user, **scope})
        self.deletions.append(begun["deletion_id"])

    def bar(self, user, things):
        for call in self.of(user):
            call.things -= things
            call.barred |= things

    async def forget(self, user):
        thing = self.random.choice(sorted(self.said_by(user)) or THINGS)
        await self.delete(user, scope="topic", about=f"the {thing}")
        self.bar(user, {thing})

    async def erase_call(self, user):
        if calls := self.of(user):
            call = self.random.choice(calls)
            await self.delete(user, scope="call", call_id=call.id)
            call.is_erased = True

    async def erase_user(self, user):
        await self.delete(user, scope="user")
        for call in self.of(user):
            call.is_erased = True

    async def preview(self, user):
        """It is confirmed some steps later, when it may no longer hold."""
        await self.say(user)
        await self.end(user)
        await self.settle()
        things = sorted(self.said_by(user)) or THINGS
        scopes = [{"scope": "topic", "about": f"the {thing}"} for thing in things]
        scopes += [{"scope": "call", "call_id": call.id} for call in self.of(user)[-2:]]
        request = {"user_id": user, **self.random.choice([*scopes, {"scope": "user"}])}
        self.previews[user] = request, await self.api.post("/v1/deletions/preview", request)

    async def confirm(self, user):
        if not self.previews:
            await self.preview(user)
        user = next(iter(self.previews))
        request, preview = self.previews.pop(user)
        await self.settle()
        before = items_in(await self.api.export(user))
        fresh = await self.api.http.post("/v1/deletions/preview", json=request)
        bound = request | {"preview_id": preview["preview_id"]}
        answer = await self.api.http.post("/v1/deletions", json=bound)
        print("OUTCOME", request["scope"], answer.status_code)
        if answer.status_code == 409:
            assert not fresh.is_success or listing(fresh.json()) != listing(preview)
            assert items_in(await self.api.export(user)) == before
            return
        await self.api.deletion(answer.json()["deletion_id"])
        after = items_in(await self.api.export(user))
        assert {key for key in before if after.get(key) != before[key]} == listed_in(fresh.json())
        assert listed_in(fresh.json(), whole=False) == listed_in(preview, whole=False)
        if request["scope"] == "topic":
            self.bar(user, things_in(request["about"]))
        else:
            for call in self.of(user):
                call.is_erased = request.get("call_id", call.id) == call.id

    async def recall(self, user):
        context = await self.api.recall(user, self.random.choice((None, *THINGS)))
        assert things_in(context["text"]) <= self.said_by(user)

    async def settle(self, _user=None):
        for call in self.calls:
            if not call.is_live:
                assert (await self.api.settled(call.id))["status"] == "done"
        while self.deletions:
            await self.api.deletion(self.deletions.pop())
        for user in USERS:
            learned = {thing for call in self.of(user) if not call.is_live for thing in call.things}
            assert await self.api.texts(user) == sorted(f"I own a {thing}" for thing in learned)
            assert things_in(str(await self.api.export(user))) == learned


def items_in(export):
    """Each thing that a deletion could take, by a key that a preview also gives."""
    items = {memory["id"]: memory for memory in (*export["memories"], *export["summaries"])}
    for call in export["calls"]:
        items[call["call_id"]] = "kept"
        items |= {(call["call_id"], i): turn for i, turn in enumerate(call["transcript"] or ())}
    return items


def listed_in(preview, *, whole=True):
    """Without `whole`, the turns of calls that go whole are left out: they may have grown."""
    memories = (
        m for name in ("memories", "summaries", "restored", "edited") for m in preview[name]
    )
    calls = {call["call_id"] for call in preview["calls"]}
    turns = (t for t in preview["turns"] if (t["text"] if whole else t["call_id"] not in calls))
    return {*(m["id"] for m in memories), *calls, *((t["call_id"], t["turn"]) for t in turns)}


def listing(preview):
    return {
        name: value for name, value in preview.items() if name not in {"preview_id", "candidates"}
    }


def things_in(text):
    return {thing for thing in THINGS if thing in text}


@pytest.mark.parametrize(
    ("stack", "seed"), [("embedded", 1), ("production", 2)], indirect=["stack"]
)
async def test_nothing_forgotten_returns_and_nothing_else_is_lost(api, seed):
    machine = Machine(api, seed)
    for _ in range(STEPS):
        await machine.step()
    while machine.previews:
        await machine.confirm(None)
    for call in machine.calls:
        await api.post(f"/v1/calls/{call.id}/end")
        call.is_live = False
    await machine.settle()
