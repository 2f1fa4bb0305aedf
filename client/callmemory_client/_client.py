"""The way in: live calls, and ordinary requests about users and deletions."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from http import HTTPStatus
from typing import Any, Self, TypeVar, Unpack, get_args
from uuid import uuid4

import httpx
from pydantic_core import to_jsonable_python
from tenacity import AsyncRetrying, stop_after_attempt, wait_exponential, wait_random

from callmemory_client._call import Call
from callmemory_client._requests import (
    Consent,
    DeletionTarget,
    Frequency,
    MemoryChange,
    NewMemory,
    Opening,
    Scope,
    Search,
    Selection,
)
from callmemory_client._responses import (
    Answer,
    CallState,
    Context,
    Deletion,
    DeletionPreview,
    ListedCall,
    MemoriesAdded,
    MemoryPage,
    Merge,
    Page,
    Profile,
    StandingConsent,
    StoredMemory,
    User,
)
from callmemory_client._transport import (
    IF_RETRYABLE,
    CallMemoryError,
    Transport,
    parsed,
    segment,
)

T = TypeVar("T")
State = TypeVar("State", CallState, Deletion, Merge)

_ATTEMPTS = 4
_PAGE = 100


class CallMemory:
    """A connection to a callmemory service. One serves every call on an event loop.

    `url` and `api_key` default to `CALLMEMORY_URL` and `CALLMEMORY_API_KEY`. `timeout` bounds each
    attempt's wait on the network, and `closing_timeout` the wait in `aclose`, both in seconds.
    Give a `transport` for a proxy or a client certificate.

    Apart from `call` and `aclose`, methods raise `CallMemoryError` once their retries are spent.
    """

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        timeout: float = 30,
        closing_timeout: float = 5,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        url = (url or os.environ.get("CALLMEMORY_URL", "")).strip()
        api_key = (api_key or os.environ.get("CALLMEMORY_API_KEY", "")).strip()
        if httpx.URL(url).scheme not in {"http", "https"}:
            raise ValueError("Give url, or set CALLMEMORY_URL, starting with http:// or https://.")
        if not api_key:
            raise ValueError("Give api_key, or set CALLMEMORY_API_KEY.")
        self._transport = Transport(url, api_key, timeout, transport)
        self._closing_timeout = closing_timeout
        self._undelivered: dict[asyncio.Task[None], Call] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """End any calls that are still open, give them time to be delivered, and disconnect."""
        undelivered = dict(self._undelivered)
        for call in undelivered.values():
            call._close()
        try:
            if undelivered:
                await asyncio.wait(undelivered, timeout=self._closing_timeout)
        finally:
            for courier in undelivered:
                courier.cancel()
            await asyncio.gather(*undelivered, return_exceptions=True)
            await self._transport.aclose()

    def call(
        self, *, recall: Frequency = "once", deadline: float = 1.0, **opening: Unpack[Opening]
    ) -> Call:
        """Begin a call, at ring time: retrieval starts now, in the background.

        `deadline` is the longest, in seconds, that any of the call's methods waits.
        """
        if recall not in get_args(Frequency):
            raise ValueError("recall must be once, each_turn or on_demand.")
        if unknown := opening.keys() - Opening.__optional_keys__:
            raise TypeError(f"call() got an unexpected keyword argument {min(unknown)!r}")
        call = Call(self._transport, opening, recall, deadline)
        self._undelivered[call._outbox.courier] = call
        call._outbox.courier.add_done_callback(self._undelivered.pop)
        return call

    def list_users(self, starting_with: str | None = None) -> AsyncIterator[User]:
        """For `async for`: the newest first, or those whose id starts so, in any letter case."""
        return self._each(Page[User], "/users", {"q": starting_with})

    def list_calls(self, **only: Unpack[Selection]) -> AsyncIterator[ListedCall]:
        """For `async for`: the latest start first. Pages are fetched as they are needed."""
        return self._each(Page[ListedCall], "/calls", only)

    def list_deletions(self, **only: Unpack[Selection]) -> AsyncIterator[Deletion]:
        """For `async for`: the latest request first."""
        return self._each(Page[Deletion], "/deletions", only)

    async def get_call(self, call_id: str) -> CallState:
        return await self._ask(CallState, "GET", f"/calls/{segment(call_id)}")

    async def wait_for_call(self, call_id: str, *, within: float = 60) -> CallState:
        """What was learned from a call, once it is `done` or has `failed`."""
        return await _settled(lambda: self.get_call(call_id), {"done", "failed"}, within)

    async def upload_audio(
        self, call_id: str, audio: bytes, content_type: str = "audio/wav"
    ) -> None:
        """Store a recording that has arrived after its call."""
        path = f"/calls/{segment(call_id)}/audio"
        await self._ask(Answer, "PUT", path, bytes(audio), {"Content-Type": content_type})

    async def recall(
        self, user_id: str, query: str | None = None, **search: Unpack[Search]
    ) -> Context:
        """Search a user's memory. Without a query, the newest come first."""
        body = {"query": query, **search}
        return await self._ask(Context, "POST", f"{_user(user_id)}/recall", body)

    async def list_memories(self, user_id: str) -> list[StoredMemory]:
        """All of a user's current memories, newest first."""
        path = f"{_user(user_id)}/memories"
        page = await self._ask(MemoryPage, "GET", path)
        memories = list(page.memories)
        while page.next:
            page = await self._ask(MemoryPage, "GET", f"{path}?cursor={segment(page.next)}")
            memories += page.memories
        return memories

    async def add_memories(
        self, user_id: str, *memories: str | NewMemory, reconcile: bool = True
    ) -> MemoriesAdded:
        """Write memories directly. They can be recalled as soon as this returns."""
        notes = [{"text": memory} if isinstance(memory, str) else memory for memory in memories]
        body = {"memories": notes, "reconcile": reconcile}
        return await self._ask(MemoriesAdded, "POST", f"{_user(user_id)}/memories", body)

    async def correct_memory(
        self,
        user_id: str,
        memory_id: str,
        text: str | None = None,
        *,
        if_version: str | None = None,
        **change: Unpack[MemoryChange],
    ) -> StoredMemory:
        """Reword, close or pin a memory. With `if_version`, only if nobody has changed it since."""
        path = f"{_user(user_id)}/memories/{segment(memory_id)}"
        headers = None if if_version is None else {"If-Match": f'"{segment(if_version)}"'}
        return await self._ask(StoredMemory, "PATCH", path, {"text": text, **change}, headers)

    async def get_profile(self, user_id: str) -> Profile:
        """Each person's fields, and what is open, upcoming or pinned."""
        return await self._ask(Profile, "GET", f"{_user(user_id)}/profile")

    async def merge_users(self, user_id: str, *, from_user_id: str) -> Merge:
        """Move another user into this one, for good. From its return on, both ids name one user."""
        body = {"from_user_id": from_user_id}
        return await self._ask(Merge, "POST", f"{_user(user_id)}/merge", body)

    async def get_merge(self, merge_id: str) -> Merge:
        return await self._ask(Merge, "GET", f"/merges/{segment(merge_id)}")

    async def wait_for_merge(self, merge_id: str, *, within: float = 60) -> Merge:
        """The merge, once the two users' memories have been reconciled."""
        return await _settled(lambda: self.get_merge(merge_id), {"done"}, within)

    async def get_consent(self, user_id: str) -> StandingConsent:
        return await self._ask(StandingConsent, "GET", f"{_user(user_id)}/consent")

    async def set_consent(self, user_id: str, consent: Consent) -> StandingConsent:
        """Answer for all of a user's calls. A refusal deletes what is kept of that class."""
        return await self._ask(StandingConsent, "PUT", f"{_user(user_id)}/consent", {**consent})

    async def export(self, user_id: str) -> dict[str, Any]:
        """Everything held on a user. It stays plain JSON, so that no field is left out."""
        return await self._ask(dict[str, Any], "GET", f"{_user(user_id)}/export")

    async def delete(self, scope: Scope, **target: Unpack[DeletionTarget]) -> Deletion:
        """Start a deletion. From its return on, nothing in scope is recalled."""
        return await self._ask(Deletion, "POST", "/deletions", {"scope": scope, **target})

    async def preview_deletion(
        self, scope: Scope, **target: Unpack[DeletionTarget]
    ) -> DeletionPreview:
        """What `delete` would remove. Nothing is changed."""
        body = {"scope": scope, **target}
        return await self._ask(DeletionPreview, "POST", "/deletions/preview", body)

    async def get_deletion(self, deletion_id: str) -> Deletion:
        return await self._ask(Deletion, "GET", f"/deletions/{segment(deletion_id)}")

    async def wait_for_receipt(self, deletion_id: str, *, within: float = 60) -> dict[str, Any]:
        """The signed receipt, once the deletion has been carried out and checked."""
        deletion = await _settled(
            lambda: self.get_deletion(deletion_id), {"done", "cancelled"}, within
        )
        if deletion.receipt is None:
            raise CallMemoryError("The deletion was cancelled.", "cancelled", HTTPStatus.CONFLICT)
        return deletion.receipt

    async def cancel_deletion(self, deletion_id: str) -> Deletion:
        """Possible until destruction begins: while it is `held` or `waiting`."""
        return await self._ask(Deletion, "POST", f"/deletions/{segment(deletion_id)}/cancel")

    async def place_hold(self, user_id: str) -> None:
        """Suspend a user's deletions and retention."""
        await self._ask(Answer, "PUT", f"{_user(user_id)}/hold")

    async def release_hold(self, user_id: str) -> None:
        await self._ask(Answer, "DELETE", f"{_user(user_id)}/hold")

    async def _each(
        self, shape: type[Page[T]], path: str, filters: Mapping[str, object]
    ) -> AsyncIterator[T]:
        # None is sent as an empty value: the service refuses that for a user, and ignores the rest.
        query = httpx.QueryParams({**to_jsonable_python(filters), "limit": _PAGE})
        while True:
            page = await self._ask(shape, "GET", f"{path}?{query}")
            for item in page.items:
                yield item
            if page.next is None:
                return
            query = query.set("cursor", page.next)

    async def _ask(
        self,
        shape: type[T],
        method: str,
        path: str,
        body: Mapping[str, object] | bytes = b"",
        headers: Mapping[str, str] | None = None,
    ) -> T:
        retrying = AsyncRetrying(
            retry=IF_RETRYABLE,
            stop=stop_after_attempt(_ATTEMPTS),
            wait=wait_exponential(multiplier=0.2) + wait_random(0, 0.1),
            reraise=True,
        )
        headers = {"Idempotency-Key": uuid4().hex, **(headers or {})}
        return parsed(shape, await retrying(self._transport.send, method, path, body, headers))


def _user(user_id: str) -> str:
    return f"/users/{segment(user_id)}"


async def _settled(get: Callable[[], Awaitable[State]], ends: set[str], within: float) -> State:
    now = asyncio.get_running_loop().time
    due, pause = now() + within, 0.05
    while (state := await get()).status not in ends:
        if now() >= due:
            raise CallMemoryError(f"It is still {state.status}.", f"still_{state.status}")
        await asyncio.sleep(min(pause, due - now()))
        pause = min(1.5 * pause, 1)
    return state
