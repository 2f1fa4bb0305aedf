"""A seeded state machine over several users, against a plain model.

Its steps are calls, reused call ids, recalls, corrections, refusals, holds, previews and deletions.
Nothing waits for a consolidation or a saga unless the step says so, so they overlap.
"""

import random
from dataclasses import dataclass, field

import pytest

from tests.support.stack import EVERYTHING, unique

USERS = ("ana", "ben", "cai")
THINGS = ("kayak", "piano", "parrot", "tractor", "telescope", "greenhouse", "motorbike", "hammock")
COLOURS = ("red", "black", "green", "yellow", "white", "silver", "blue", "orange")
STEPS = 60


@dataclass
class ModelCall:
    id: str
    user: str
    things: set = field(default_factory=set)
    """Those that it still vouches for."""
    barred: set = field(default_factory=set)
    is_live: bool = True
    is_erased: bool = False
    verified_late: bool = False


class Machine:
    def __init__(self, api, seed):
        self.api, self.random = api, random.Random(seed)
        self.calls, self.deletions = [], []
        self.previews = {}
        self.refusing = set()
        self.corrected = {user: set() for user in USERS}
        self.parked = {}
        """For each user on hold, the deletions that were asked for since."""

    def of(self, user):
        return [call for call in self.calls if call.user == user and not call.is_erased]

    def said_by(self, user):
        return self.corrected[user].union(*(call.things for call in self.of(user)))

    async def step(self):
        weights = {
            self.start: 3,
            self.say: 8,
            self.end: 4,
            self.forget: 2,
            self.erase_call: 1,
            self.erase_user: 1,
            self.recall: 4,
            self.settle: 1,
            self.preview: 2,
            self.confirm: 2,
            self.refuse_or_agree: 2,
            self.hold_or_release: 2,
            self.correct: 2,
            self.reuse_id: 2,
        }
        (rule,) = self.random.choices(list(weights), weights=list(weights.values()))
        await rule(self.random.choice(USERS))

    async def start(self, user):
        """A call that says nothing of consent keeps everything, unless a refusal stands."""
        says_yes = self.random.random() < 0.3
        if says_yes:
            self.refusing.discard(user)
        call = ModelCall(unique("call"), user, is_erased=user in self.refusing)
        call.verified_late = not says_yes and self.random.random() < 0.5
        self.calls.append(call)
        if call.verified_late:
            await self.api.post("/v1/calls", unverified_start(call))
            greeting = await self.api.post(f"/v1/calls/{call.id}/verify", identity(user))
        else:
            consent = EVERYTHING if says_yes else None
            greeting = await self.api.start(user, call_id=call.id, consent=consent)
        assert greeting["consent"]["memory"] == (user not in self.refusing)
        assert things_in(greeting["context"]["text"]) <= self.said_by(user)

    async def reuse_id(self, user):
        """The line's next caller, who is a stranger or another user."""
        call = self.random.choice(self.of(user) or [await self.live_call(user)])
        other = next(one for one in USERS if one != user)
        start = unverified_start(call) | ({} if call.verified_late else identity(other))
        answer = await self.api.http.post("/v1/calls", json=start)
        assert not things_in(answer.text)
        assert answer.status_code == 409 or answer.json()["caller"]["status"] == "anonymous"
        if call.verified_late and not call.is_erased:
            call.is_live = False
            for action in ("recall", "forget"):
                refused = await self.api.http.post(f"/v1/calls/{call.id}/{action}")
                assert refused.status_code == 409
        elif call.verified_late:
            await self.hang_up(call)

    async def live_call(self, user):
        if not any(call.is_live and call.user == user for call in self.calls):
            await self.start(user)
        return self.random.choice([c for c in self.calls if c.is_live and c.user == user])

    async def say(self, user):
        call, thing = await self.live_call(user), self.random.choice(THINGS)
        await self.api.say(call.id, f"I own a {thing}.")
        call.things |= {thing} - call.barred

    async def end(self, user):
        await self.hang_up(await self.live_call(user))

    async def hang_up(self, call):
        await self.api.post(f"/v1/calls/{call.id}/end")
        call.is_live = False

    async def delete(self, user, **scope):
        begun = await self.api.post("/v1/deletions", {"user_id": user, **scope})
        self.parked.get(user, self.deletions).append(begun["deletion_id"])

    def erase(self, user):
        self.corrected[user].clear()
        for call in self.of(user):
            call.is_erased = True

    def bar(self, user, things):
        self.corrected[user] -= things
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
        self.erase(user)

    async def refuse_or_agree(self, user):
        agrees = user in self.refusing
        answers = {"memory": agrees, "transcript": agrees}
        changed = await self.api.request("PUT", f"/v1/users/{user}/consent", answers)
        self.refusing ^= {user}
        if not agrees:
            self.parked.get(user, self.deletions).append(changed["deletion_id"])
            self.erase(user)
            note = {"memories": [{"text": f"I own a {THINGS[0]}"}]}
            written = await self.api.http.post(f"/v1/users/{user}/memories", json=note)
            assert written.status_code == 403

    async def hold_or_release(self, user):
        if user not in self.parked:
            await self.api.request("PUT", f"/v1/users/{user}/hold")
            self.parked[user] = []
            await self.random.choice((self.forget, self.erase_call, self.erase_user))(user)
            return
        for deletion_id in self.parked[user]:
            assert (await self.api.get(f"/v1/deletions/{deletion_id}"))["status"] == "held"
        await self.api.request("DELETE", f"/v1/users/{user}/hold")
        self.deletions += self.parked.pop(user)

    async def correct(self, user):
        """It holds against the old words, and outlasts the call that gave them."""
        await self.say(user)
        await self.end(user)
        await self.settle()
        if memories := await self.api.memories(user):
            memory = self.random.choice(sorted(memories, key=lambda each: each["text"]))
            (thing,) = things_in(memory["text"])
            self.corrected[user].add(thing)
            path = f"/v1/users/{user}/memories/{memory['id']}"
            await self.api.request("PATCH", path, {"text": self.wording(user, thing)})

    def wording(self, user, thing):
        colour = f"{COLOURS[THINGS.index(thing)]} " if thing in self.corrected[user] else ""
        return f"I own a {colour}{thing}"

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
        elif request["scope"] == "user":
            self.erase(user)
        else:
            for call in self.of(user):
                call.is_erased = request["call_id"] == call.id

    async def recall(self, user):
        context = await self.api.recall(user, self.random.choice((None, *THINGS)))
        assert things_in(context["text"]) <= self.said_by(user)

    async def settle(self, _user=None):
        for user in list(self.parked):
            await self.hold_or_release(user)
        for call in self.calls:
            if not call.is_live:
                assert (await self.api.settled(call.id))["status"] == "done"
        while self.deletions:
            await self.api.deletion(self.deletions.pop())
        for user in USERS:
            ended = (call.things for call in self.of(user) if not call.is_live)
            learned = self.corrected[user].union(*ended)
            assert await self.api.texts(user) == sorted(self.wording(user, t) for t in learned)
            assert things_in(str(await self.api.export(user))) == learned


def identity(user):
    return {"identity": {"user_id": user, "method": "login"}}


def unverified_start(call):
    return {"call_id": call.id, "phone": "anonymous"}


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
async def test_nothing_forgotten_returns_and_nothing_else_is_lost(stack, seed):
    machine = Machine(await stack.api(policy={"consent": {"default": EVERYTHING}}), seed)
    for _ in range(STEPS):
        await machine.step()
    while machine.previews:
        await machine.confirm(None)
    for call in machine.calls:
        await machine.hang_up(call)
    await machine.settle()
