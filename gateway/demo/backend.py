"""What a voice backend and a compliance team would send, over the HTTP API."""

import asyncio
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel

from callmemory.calls.call import CallStatus
from callmemory.calls.conversation import Speech, ToolUse, Turn
from callmemory.deletion.state import DeletionStatus
from callmemory.errors import CallMemoryError
from callmemory.values import now
from gateway.api.deletion_bodies import DeletionState
from gateway.api.export import Export
from gateway.api.responses import CallState, Started

Answer = TypeVar("Answer", bound=BaseModel)

_POLL_SECONDS = 0.1
_WAIT_SECONDS = 180
_CALL_ENDS = {CallStatus.DONE, CallStatus.FAILED}


def expect(happened: object, what: str) -> None:
    if not happened:
        raise _failure(f"expected {what}")


def caller(text: str) -> Speech:
    return Speech(role="caller", text=text)


def agent(text: str) -> Speech:
    return Speech(role="agent", text=text)


def tool(name: str, result: dict[str, Any], **arguments: Any) -> ToolUse:
    return ToolUse(name=name, status="ok", arguments=arguments, result=result)


def day(days_ahead: int) -> str:
    return (now() + timedelta(days=days_ahead)).date().isoformat()


class Backend:
    def __init__(self, http: httpx.AsyncClient) -> None:
        self._http = http

    async def start_call(self, user_id: str | None, *, days_ago: int = 0, **more: Any) -> Started:
        """Begin a call in which the caller consents. Without a user, nobody is verified."""
        body = {
            "identity": {"user_id": user_id, "method": "login"} if user_id else None,
            "consent": {"memory": True, "transcript": True},
            "started_at": (now() - timedelta(days=days_ago)).isoformat(),
        }
        call = Started.model_validate(await self._send("POST", "/v1/calls", body | more))
        expect(not call.context.degraded, "an answer from a healthy stack, not a degraded one")
        return call

    async def end_call(
        self, call: Started, turns: Sequence[Turn] = (), *, resolved: bool | None = None
    ) -> CallState:
        """End the call after these turns, and wait until it is consolidated."""
        path = f"/v1/calls/{call.call_id}"
        body = {"turns": [turn.model_dump() for turn in turns], "resolved": resolved}
        await self._send("POST", f"{path}/end", body)
        state = await self._poll(path, CallState, lambda s: s.status in _CALL_ENDS)
        expect(state.status is CallStatus.DONE, f"the call to be consolidated ({state.failure})")
        return state

    async def delete(self, user_id: str, scope: str, **more: Any) -> DeletionState:
        """Wait until the deletion is done, or parked by a hold."""
        body = {"user_id": user_id, "scope": scope, **more}
        path = f"/v1/deletions/{(await self._send('POST', '/v1/deletions', body))['deletion_id']}"
        return await self._poll(
            path, DeletionState, lambda state: state.status is not DeletionStatus.RUNNING
        )

    async def hold(self, user_id: str) -> None:
        await self._send("PUT", f"/v1/users/{user_id}/hold")

    async def export(self, user_id: str) -> Export:
        return Export.model_validate(await self._send("GET", f"/v1/users/{user_id}/export"))

    async def receipt_key(self) -> bytes:
        return (await self._request("GET", "/v1/receipt-key")).content

    async def _poll(
        self, path: str, model: type[Answer], is_settled: Callable[[Answer], bool]
    ) -> Answer:
        for _ in range(round(_WAIT_SECONDS / _POLL_SECONDS)):
            if is_settled(answer := model.model_validate(await self._send("GET", path))):
                return answer
            await asyncio.sleep(_POLL_SECONDS)
        raise _failure(f"a workflow was still running after {_WAIT_SECONDS} seconds")

    async def _send(self, method: str, path: str, body: object = None) -> Any:
        return (await self._request(method, path, body)).json()

    async def _request(self, method: str, path: str, body: object = None) -> httpx.Response:
        try:
            response = await self._http.request(method, path, json=body)
        except httpx.TransportError as error:
            raise _failure(f"the gateway did not answer ({type(error).__name__})") from None
        if response.is_error:
            raise _failure(f"the gateway answered {response.text}")
        return response


def _failure(cause: str) -> CallMemoryError:
    return CallMemoryError("demo_failed", f"The demo failed: {cause}.")
