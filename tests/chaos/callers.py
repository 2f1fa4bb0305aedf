"""Callers who ring, are sometimes forgotten, and know what must and must not be held on them."""

import asyncio
import re
import time
from collections import Counter
from dataclasses import dataclass, field

import httpx

from tests.support.stack import EVERYTHING, agent, caller, eventually

MARKER = re.compile(r"zq[a-z]{8}x")
PATIENCE_SECONDS = 600
LATE_SECONDS = 1


@dataclass
class Tally:
    counts: Counter = field(default_factory=Counter)
    violations: list = field(default_factory=list)
    down: set = field(default_factory=set)
    """The processes that have been killed, and are not ready again."""
    degraded: Counter = field(default_factory=Counter)
    """Greetings, by what was down as they began."""

    @property
    def undegraded_share(self):
        return 1 - self.degraded.total() / self.counts["calls"]


@dataclass
class Rung:
    id: str
    marker: str
    turns: list
    fact_deleted: bool = False
    erased: bool = False


class Caller:
    """Says one unique word in each call. Sends every request again until it is acknowledged."""

    def __init__(self, http, user, random, tally, pause):
        """It waits `pause` seconds on average before each request of a call."""
        self._http, self._user, self._random, self._tally = http, user, random, tally
        self._pause = pause
        self._calls, self._deletions = [], []

    async def ring(self):
        marker = f"zq{''.join(self._random.choices('bcdfghjklmnprstvw', k=8))}x"
        said = [
            agent("How can I help?"),
            caller(f"I own a {marker}."),
            agent("Noted."),
            caller("I'm vegetarian. I'd like to pay a bill."),
        ]
        call = Rung(f"{self._user}-{len(self._calls)}", marker, said)
        identity = {"user_id": self._user, "method": "login"}
        path = f"/v1/calls/{call.id}"

        await self._talk()
        down, began = " and ".join(sorted(self._tally.down)), time.monotonic()
        started = await self._send(
            "POST", "/v1/calls", {"call_id": call.id, "identity": identity, "consent": EVERYTHING}
        )
        if started.json()["context"]["degraded"]:
            self._tally.degraded[down or "nothing"] += 1
        is_late = time.monotonic() - began > LATE_SECONDS
        self._tally.counts[f"greetings that took over {LATE_SECONDS} s, repeats included"] += (
            is_late
        )
        self._calls.append(call)
        turns = [turn | {"id": str(number)} for number, turn in enumerate(said)]
        for request in (
            ("POST", f"{path}/turns", {"turns": turns[:2]}),
            ("POST", f"{path}/recall", {"query": self._random.choice(self._calls).marker}),
            ("PUT", f"{path}/audio", "audio"),
            ("POST", f"{path}/end", {"turns": turns[2:]}),
        ):
            await self._talk()
            await self._send(*request)
        self._tally.counts["calls"] += 1
        if self._random.random() < 0.12:
            await self._delete()

    async def _talk(self):
        if self._pause:
            await asyncio.sleep(self._random.uniform(0, 2 * self._pause))

    async def _delete(self):
        call = self._random.choice([call for call in self._calls if not call.erased])
        scope = self._random.choice(
            [
                {"scope": "user"},
                {"scope": "call", "call_id": call.id},
                {"scope": "topic", "about": call.marker},
            ]
        )
        key = {"Idempotency-Key": f"{self._user}-{len(self._deletions)}"}
        begun = await self._send("POST", "/v1/deletions", {"user_id": self._user, **scope}, key)
        self._deletions.append(begun.json()["deletion_id"])
        self._tally.counts["deletions"] += 1
        for covered in self._calls if scope["scope"] == "user" else [call]:
            covered.fact_deleted = True
            covered.erased |= scope["scope"] != "topic"
        await self._send(
            "POST", f"/v1/users/{self._user}/recall", {"limit": 100, "token_budget": 9000}
        )

    async def check(self):
        """Once the faults are over, everything finishes and exactly the right things are held."""
        for path in (
            *(f"/v1/calls/{c.id}" for c in self._calls),
            *(f"/v1/deletions/{i}" for i in self._deletions),
        ):

            async def is_done(path=path):
                return (await self._send("GET", path)).json()["status"] == "done"

            await eventually(is_done, PATIENCE_SECONDS)
        export = (await self._send("GET", f"/v1/users/{self._user}/export")).json()
        kept = [call for call in self._calls if not call.erased]
        whole = [call for call in kept if not call.fact_deleted]

        def sources(items):
            return sorted(
                (item["text"], source["call_id"]) for item in items for source in item["evidence"]
            )

        expected = [(f"I own a {c.marker}", c.id) for c in whole] + [
            ("I'm vegetarian", c.id) for c in kept
        ]
        self._expect("memories and their sources", sources(export["memories"]), sorted(expected))
        self._expect("number of memories", len(export["memories"]), len(whole) + bool(kept))
        summarised = Counter(call_id for _, call_id in sources(export["summaries"]))
        held = {call["call_id"]: call for call in export["calls"]}
        self._expect("calls", sorted(held), sorted(call.id for call in kept))
        for call in (call for call in whole if call.id in held):
            found = (
                [t["text"] for t in held[call.id]["transcript"] or ()],
                summarised[call.id],
                bool(held[call.id]["audio"]),
            )
            self._expect(
                f"transcript, summaries and audio of {call.id}",
                found,
                ([t["text"] for t in call.turns], 1, True),
            )
        self._expect(
            "receipts", sum(bool(d["receipt"]) for d in export["deletions"]), len(self._deletions)
        )

    def _expect(self, what, found, expected):
        if found != expected:
            self._tally.violations.append(
                f"lost or doubled: {self._user}'s {what}: {found}, not {expected}"
            )

    async def _send(self, method, path, body=None, headers=None):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not (response := await self._try(method, path, body, headers)):
                self._tally.counts["repeated requests"] += 1
                await asyncio.sleep(0.5)
        assert response.is_success, f"{method} {path}: {response.text}"
        ours = {call.marker: call for call in self._calls}
        for marker in set(MARKER.findall(response.text)):
            if marker not in ours:
                self._tally.violations.append(f"foreign: {path} gave {self._user} {marker}")
            elif ours[marker].fact_deleted:
                self._tally.violations.append(f"returned: {path} gave the deleted {marker}")
        return response

    async def _try(self, method, path, body, headers):
        try:
            response = await self._http.request(method, path, json=body, headers=headers)
        except httpx.TransportError:
            return None
        return None if response.status_code == httpx.codes.SERVICE_UNAVAILABLE else response
