"""Sending calls to the service, and waiting until each is consolidated."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Protocol, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from callmemory import errors
from gateway.cli.api_request import path_segment
from gateway.cli.remote import Remote
from gateway.importing.calls import PastCall

Answer = TypeVar("Answer", bound=BaseModel)
_USERS_AT_ONCE = 8
_QUIET_SECONDS = 15
_WORKER_HINT = "Is a worker running (`callmemory worker` or `callmemory dev`)?"


class Result(StrEnum):
    IMPORTED = "imported"
    REPLACED = "replaced"
    UNCHANGED = "unchanged"
    KEPT_NOTHING = "kept nothing"
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    result: Result
    reason: str = ""


class Listener(Protocol):
    def finished(self, call: PastCall, outcome: Outcome) -> None: ...
    def notice(self, message: str) -> None: ...


class _Caller(BaseModel):
    status: str


class _Consent(BaseModel):
    memory: bool
    transcript: bool


class _Imported(BaseModel):
    changed: bool


class _State(BaseModel):
    status: str
    started_at: datetime
    erased: bool
    caller: _Caller
    consent: _Consent
    failure: str | None = None
    waiting_until: datetime | None = None


class Sender:
    def __init__(self, remote: Remote, listener: Listener, *, wait: float, redate: bool) -> None:
        self._remote = remote
        self._listener = listener
        self._wait = wait
        self._redate = redate
        self._progressed_at = self._warned_at = time.monotonic()

    async def send(self, calls: Sequence[PastCall]) -> None:
        """Each user's calls go in order. An error that would fail every call is raised."""
        by_owner = defaultdict(list)
        for call in calls:
            by_owner[call.owner or call.id].append(call)
        queues = iter(by_owner.values())
        try:
            async with asyncio.TaskGroup() as tasks:
                for _ in range(_USERS_AT_ONCE):
                    tasks.create_task(self._send_queues(queues))
        except* errors.CallMemoryError as stopped:
            raise stopped.exceptions[0] from None

    async def _send_queues(self, queues: Iterator[list[PastCall]]) -> None:
        for queue in queues:
            for call in queue:
                try:
                    outcome = await self._import(call)
                except errors.CallMemoryError as error:
                    if stops_everything(error):
                        raise
                    outcome = Outcome(Result.FAILED, str(error))
                self._listener.finished(call, outcome)

    async def _import(self, call: PastCall) -> Outcome:
        try:
            before = await self._state(call)
        except errors.NotFoundError:
            before = None
        if before and (reason := self._why_another_call(call, before)):
            return Outcome(Result.FAILED, reason)
        try:
            response = await self._remote.request("POST", "/v1/imports", call.body)
        except errors.NotFoundError:
            raise _wrong_service() from None
        changed = parsed(_Imported, response).changed
        return _outcome(before, await self._final_state(call), changed=changed)

    def _why_another_call(self, call: PastCall, before: _State) -> str | None:
        """An id alone does not make a correction: two exports may both number calls from 1."""
        if before.erased:
            return None
        if before.caller.status == "verified" and not call.body.get("identity"):
            return "This call_id belongs to a verified user's call, and this one has no identity."
        start, earlier = call.instant, before.started_at
        if start is None or self._redate:
            return None
        # A derived id holds only the minute. Seconds of 0 may be a spreadsheet's rounding.
        seconds = {start.second, earlier.second}
        is_redial = not call.has_own_id and len(seconds) > 1 and 0 not in seconds
        if is_redial or abs(start - earlier) >= timedelta(days=1):
            return (
                f"A call that began at {earlier.isoformat(' ', 'seconds')} has the same id. "
                "Give this one its own call_id or, if it corrects that call's date, use --redate."
            )
        return None

    async def _final_state(self, call: PastCall) -> _State:
        sent_at, pause = time.monotonic(), 0.05
        while (state := await self._state(call)).status not in {"done", "failed"}:
            if state.erased:
                return state
            now = time.monotonic()
            if now - sent_at > self._wait:
                raise self._timeout_error(others_finished=self._progressed_at > sent_at)
            if now - max(self._progressed_at, self._warned_at) > _QUIET_SECONDS:
                self._warned_at = now
                quiet = now - self._progressed_at
                self._listener.notice(f"No call has finished for {quiet:.0f} s. {_WORKER_HINT}")
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, 1)
        self._progressed_at = time.monotonic()
        return state

    def _timeout_error(self, *, others_finished: bool) -> errors.CallMemoryError:
        late = f"stored, but not consolidated after {self._wait:g} s (see --wait)."
        if others_finished:
            return errors.CallMemoryError("call_late", f"The call is {late}")
        return errors.UnavailableError("no_worker", f"The calls sent are {late} {_WORKER_HINT}")

    async def _state(self, call: PastCall) -> _State:
        return parsed(
            _State, await self._remote.request("GET", f"/v1/calls/{path_segment(call.id)}")
        )


def _outcome(before: _State | None, after: _State, *, changed: bool) -> Outcome:
    if after.erased:
        return Outcome(Result.KEPT_NOTHING, "A deletion covers this call.")
    if after.waiting_until:
        reason = f"It is stored, waits for the model ({after.failure}), and will go on by itself."
        return Outcome(Result.FAILED, reason)
    if after.status == "failed":
        reason = f"Consolidation failed ({after.failure}). Importing it again retries it."
        return Outcome(Result.FAILED, reason)
    if not after.consent.memory and not after.consent.transcript:
        return Outcome(Result.KEPT_NOTHING, "There is no consent.")
    if after.caller.status == "anonymous":
        return Outcome(Result.KEPT_NOTHING, "The caller is anonymous.")
    if not changed:
        return Outcome(Result.UNCHANGED)
    if before and before.status != "failed":
        return Outcome(Result.REPLACED, "It takes the place of the call with the same id.")
    if not after.consent.memory:
        return Outcome(Result.IMPORTED, "Only as a transcript: there is no consent to memory.")
    if after.caller.status == "guest":
        return Outcome(Result.IMPORTED, "As a guest, whose memory expires: it has no identity.")
    return Outcome(Result.IMPORTED)


def stops_everything(error: errors.CallMemoryError) -> bool:
    if isinstance(error, errors.ForbiddenError):
        return error.code == "role_missing"
    return isinstance(
        error, errors.RetryableError | errors.SetupError | errors.UnauthenticatedError
    )


def parsed(shape: type[Answer], response: httpx.Response) -> Answer:
    try:
        return shape.model_validate_json(response.content)
    except ValidationError:
        raise _wrong_service() from None


def _wrong_service() -> errors.SetupError:
    return errors.SetupError("wrong_service", "CALLMEMORY_URL is not the address of callmemory.")
