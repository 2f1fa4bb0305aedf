"""One live call."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Literal, Self, Unpack, cast
from uuid import uuid4

from pydantic_core import to_jsonable_python

from callmemory_client import _tool
from callmemory_client._kept import UNKNOWN, Kept
from callmemory_client._log import describe, logger
from callmemory_client._outbox import Outbox, Request
from callmemory_client._payloads import decoded
from callmemory_client._recall import Recall, service_deadline_ms
from callmemory_client._requests import Consent, Frequency, Identity, Opening, Search
from callmemory_client._responses import (
    Caller,
    ConsentChanged,
    Context,
    Forgotten,
    Greeting,
    Outcome,
)
from callmemory_client._transport import CallMemoryError, Transport, parsed, segment


class Call:
    """Made by `CallMemory.call`. No method raises, and none waits past the call's deadline."""

    def __init__(
        self, transport: Transport, opening: Opening, frequency: Frequency, deadline: float
    ) -> None:
        self.id = opening.get("call_id") or uuid4().hex
        self._transport = transport
        self._frequency = frequency
        self._deadline = deadline
        self._path = f"/calls/{segment(self.id)}"
        # With its time, so that a start which an outage delays is still dated by the ring.
        self._opening = {**opening, "call_id": self.id, "started_at": datetime.now(UTC)}
        self._greeting: Greeting | None = None
        self._token: str | None = None
        self._kept = Kept(Context() if frequency == "on_demand" else UNKNOWN)
        self._outbox = Outbox(transport, self._path, self._start)
        sizes = {name: opening.get(name) for name in ("limit", "token_budget")}
        self._recall = Recall(transport, self._path, self._outbox, self._kept, deadline, sizes)
        self._agent_turns: dict[str, str] = {}
        self._before_end: list[Callable[[], None]] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.end()

    @property
    def caller(self) -> Caller | None:
        """Who the service takes the caller to be, once it has answered."""
        return self._greeting.caller if self._greeting else None

    async def disclosure(self) -> str | None:
        """What to tell the caller about what is kept; None if the service has not answered."""
        await self._recall.greeted()
        return self._greeting.disclosure if self._greeting else None

    async def token(self) -> str | None:
        """The call token, for an MCP client; None if the service has not answered."""
        await self._recall.greeted()
        return self._token

    async def refresh(self) -> None:
        """Empty the context and fetch it again, as after a deletion that was made elsewhere."""
        await self._within(None, self._greet_again(self._kept.forget()))

    async def context(self, utterance: str | None = None) -> Context:
        """The memory for the next reply. Ask before each one: it is kept, so this is cheap.

        `utterance` is what the reply answers, if `caller_said` has not been told it yet.
        """
        if utterance and self._frequency == "each_turn":
            self._recall.refresh(utterance.strip())
        await self._recall.greeted()
        await self._recall.refreshed()
        return self._kept.context

    async def recall(self, query: str | None = None, **search: Unpack[Search]) -> Context:
        """Search the caller's memory. The kept context stays as it is."""
        return await self._recall.search(query, search)

    async def run_recall_tool(self, arguments: Mapping[str, object] | str) -> str:
        """Answer a model's use of `RECALL_TOOL`. The arguments may still be a string of JSON."""
        match decoded(arguments) if isinstance(arguments, str) else arguments:
            case {"query": str(query)}:
                found = await self.recall(query)
            case _:
                found = await self.recall()
        return found.text or (_tool.UNAVAILABLE if found.degraded else _tool.NOTHING_FOUND)

    async def run_forget_tool(self, arguments: Mapping[str, object] | str) -> str:
        """Answer a model's use of `FORGET_TOOL`."""
        asked = _tool.read(_tool.ForgetArguments, arguments)
        if not asked.names_one_thing:
            return _tool.HOW_TO_FORGET
        if asked.everything:
            nothing = Consent(memory=False, transcript=False, audio=False)
            outcome = await self.set_consent(nothing, scope="speaker")
        else:
            outcome = await self.forget(asked.about or None, memory_ids=asked.memory_ids or ())
        verified = bool(self.caller and self.caller.status == "verified")
        return _tool.forget_answer(outcome, everything=bool(asked.everything), verified=verified)

    async def run_consent_tool(self, arguments: Mapping[str, object] | str) -> str:
        """Answer a model's use of `CONSENT_TOOL`."""
        answers = _tool.read(_tool.ConsentArguments, arguments).model_dump(exclude_none=True)
        if not answers:
            return _tool.HOW_TO_CONSENT
        return _tool.consent_answer(await self.set_consent(cast(Consent, answers)))

    async def run_tool(self, name: str, arguments: Mapping[str, object] | str) -> str | None:
        """Answer a model's use of any of the three tools. None if `name` is not one of them."""
        run = {
            _tool.RECALL_TOOL["name"]: self.run_recall_tool,
            _tool.FORGET_TOOL["name"]: self.run_forget_tool,
            _tool.CONSENT_TOOL["name"]: self.run_consent_tool,
        }.get(name)
        return await run(arguments) if run else None

    def caller_said(self, text: str, *, keypad: bool = False) -> None:
        """Record a finished utterance, or with `keypad` the keys that the caller pressed."""
        self._outbox.add_turn({"id": uuid4().hex, "role": "caller", "text": text, "keypad": keypad})
        if text and self._frequency == "each_turn" and not keypad:
            self._recall.refresh(text.strip())

    def agent_said(self, text: str) -> str:
        """Record a reply. Gives the turn's id, for `agent_interrupted`."""
        turn_id = uuid4().hex
        self._agent_turns[turn_id] = text
        self._outbox.add_turn({"id": turn_id, "role": "agent", "text": text})
        return turn_id

    def agent_interrupted(self, heard: str, *, turn_id: str | None = None) -> None:
        """Cut a recorded reply, by default the last, to what the caller heard of it."""
        turn_id = turn_id or next(reversed(self._agent_turns), "")
        if text := self._agent_turns.get(turn_id):
            self._outbox.add_turn({"id": turn_id, "role": "agent", "text": text, "heard": heard})

    def tool_returned(
        self,
        name: str,
        arguments: object = None,
        result: object = None,
        *,
        ok: bool = True,
        builtin: bool = False,
    ) -> None:
        """Record a tool's result. Memory's own tools are left out: it would confirm itself.

        A `builtin` tool is the voice framework's own. Redaction reads it, and it is no evidence.
        """
        if name in _tool.TOOL_NAMES:
            return
        try:
            # A copy, since the application may go on to change these before they are sent.
            payload = to_jsonable_python(
                {"arguments": arguments, "result": result}, serialize_unknown=True, bytes_mode="hex"
            )
        except (TypeError, ValueError):
            logger.warning("A tool's result cannot be written as JSON, and is left out")
            return
        status = "ok" if ok else "error"
        if builtin:
            payload["builtin"] = True
        self._outbox.add_turn(
            {"id": uuid4().hex, "role": "tool", "name": name, "status": status, **payload}
        )

    def upload_audio(self, audio: bytes, content_type: str = "audio/wav") -> None:
        """Send the recording in the background. It is stored only with consent to audio."""
        headers = {"Content-Type": content_type}
        path = f"{self._path}/audio"
        self._outbox.add(partial(self._transport.send, "PUT", path, bytes(audio), headers))

    async def verify(self, identity: Identity, *, deadline: float | None = None) -> Outcome:
        """Say who the caller has turned out to be. The context becomes their account's."""
        return await self._within(deadline, self._outbox.add(partial(self._verify, {**identity})))

    async def send_code(self, user_id: str, *, deadline: float | None = None) -> Outcome:
        """Have a one-time code sent to the user whom the caller claims to be."""
        return await self._once(deadline, partial(self._post, "code", {"user_id": user_id}))

    async def verify_code(self, code: str, *, deadline: float | None = None) -> Outcome:
        """Check the code that the caller gave. If it is right, they are verified."""
        return await self._once(deadline, partial(self._verify, {"code": code}))

    async def set_consent(
        self,
        consent: Consent,
        *,
        scope: Literal["call", "user", "speaker"] = "call",
        deadline: float | None = None,
    ) -> Outcome:
        """Record the caller's answers. A withdrawal deletes that class, as far as `scope` says."""
        if "memory" in consent:
            self._kept.memory_refused = consent["memory"] is False
        body = {"consent": {**consent}, "scope": scope}
        answer = ConsentChanged()

        async def request() -> None:
            nonlocal answer
            answer = parsed(ConsentChanged, await self._post("consent", body))

        outcome = await self._amend(request, deadline, forgets=consent.get("memory") is False)
        return replace(outcome, scope=answer.scope)

    async def forget(
        self,
        about: str | None = None,
        *,
        memory_ids: Sequence[str] = (),
        deadline: float | None = None,
    ) -> Outcome:
        """Forget a topic, or these memories, or else what the caller last said."""
        body = {"about": about, **({"memory_ids": list(memory_ids)} if memory_ids else {})}
        headers = {"Idempotency-Key": uuid4().hex}
        answer = Forgotten(memory_ids=())

        async def request() -> None:
            nonlocal answer
            answer = parsed(Forgotten, await self._post("forget", body, headers))

        outcome = await self._amend(request, deadline, forgets=True)
        return replace(outcome, memory_ids=answer.memory_ids, candidates=answer.candidates)

    async def end(self, *, resolved: bool | None = None) -> None:
        """Hang up, as leaving the block does. What is not delivered in time goes on being sent."""
        self._close(resolved)
        await asyncio.wait([self._outbox.courier], timeout=self._deadline)

    def _close(self, resolved: bool | None = None) -> None:
        while self._before_end:
            self._before_end.pop()()
        self._recall.cancel_refresh()
        self._outbox.close(partial(self._post, "end", {"resolved": resolved}))

    async def _post(
        self, action: str, body: Mapping[str, object], headers: Mapping[str, str] | None = None
    ) -> bytes:
        return await self._transport.send("POST", f"{self._path}/{action}", body, headers)

    async def _start(self) -> None:
        greeting = await self._greet(service_deadline_ms(self._deadline))
        if greeting.caller.refusal:
            logger.warning("The caller's identity was not accepted: %s", greeting.caller.refusal)
        if greeting.context.degraded and not greeting.context.text:
            self._outbox.add(self._greet)  # In the service's own time, for the next reply.

    async def _greet(self, deadline_ms: int | None = None) -> Greeting:
        """The greeting as it now stands. Its `started_at` shows that it is still the same call."""
        forgets_served = self._kept.forgets_served
        body = {**self._opening, "deadline_ms": deadline_ms}
        greeting = parsed(Greeting, await self._transport.send("POST", "/calls", body))
        self._take(greeting, forgets_served)
        return greeting

    async def _verify(self, identity: Mapping[str, object]) -> None:
        forgets_served = self._kept.forgets_served
        body = {"identity": identity, "deadline_ms": service_deadline_ms(self._deadline)}
        self._take(parsed(Greeting, await self._post("verify", body)), forgets_served)

    def _take(self, greeting: Greeting, forgets_served: int) -> None:
        if self.caller and self.caller.status != greeting.caller.status:
            # What was known of the guest may not be true of the account.
            self._recall.cancel_refresh()
            self._kept.replace(Context())
        self._greeting = greeting
        self._token = greeting.call_token or self._token
        if self._frequency != "on_demand" and self._kept.is_current(forgets_served):
            self._kept.offer(greeting.context)

    async def _amend(self, request: Request, deadline: float | None, *, forgets: bool) -> Outcome:
        """In line with the turns, so that no outage lets the call's end overtake it."""
        number = self._kept.forget() if forgets else 0
        return await self._within(deadline, self._outbox.add(request), self._greet_again(number))

    def _greet_again(self, forgets_served: int) -> asyncio.Future[Outcome]:
        async def request() -> None:
            self._kept.forgets_served = max(self._kept.forgets_served, forgets_served)
            await self._greet()

        return self._outbox.add(request)

    async def _within(self, deadline: float | None, *outcomes: asyncio.Future[Outcome]) -> Outcome:
        await asyncio.wait(outcomes, timeout=self._deadline if deadline is None else deadline)
        return outcomes[0].result() if outcomes[0].done() else Outcome("pending")

    async def _once(self, deadline: float | None, request: Request) -> Outcome:
        """Never repeated: that would send a second code, or use up one of the caller's tries."""
        try:
            async with asyncio.timeout(self._deadline if deadline is None else deadline):
                if started := await asyncio.shield(self._outbox.started):
                    await request()
                return started
        except TimeoutError:
            self._outbox.add(self._greet)  # It may have gone through.
            return Outcome("unavailable")
        except CallMemoryError as error:
            logger.warning("A one-time code's request failed: %s", describe(error))
            return Outcome(error.code)
