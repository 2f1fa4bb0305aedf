"""One tenant's client: aiohttp on kept-alive connections, which costs a fraction of a recall."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, TypeVar

import aiohttp

from benchmarks.datasets.call import Json
from callmemory import limits

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_POLL_SECONDS = 0.05
_SETTLE_SECONDS = 600


class RefusedError(Exception):
    """The gateway answered with a problem."""


class Api:
    def __init__(self, url: str, key: str) -> None:
        self._session = aiohttp.ClientSession(url, headers={"Authorization": f"Bearer {key}"})

    async def aclose(self) -> None:
        await self._session.close()

    async def get(self, path: str) -> Json:
        return await self._request("GET", path)

    async def post(self, path: str, **body: Any) -> Json:
        return await self._request("POST", path, body)

    async def start(self, user: str, **fields: Any) -> Json:
        return await self.post("/v1/calls", **_verified(user), **fields)

    async def say(self, call_id: str, turns: Sequence[Json]) -> None:
        await self.post(f"/v1/calls/{call_id}/turns", turns=turns)

    async def end(self, call_id: str) -> None:
        await self.post(f"/v1/calls/{call_id}/end")

    async def submit(self, user: str, turns: Sequence[Json], **fields: Any) -> Json:
        """Import a whole call, and give its state once it is done or has failed."""
        return await self.settled(await self.begin_import(user, turns, **fields))

    async def begin_import(self, user: str, turns: Sequence[Json], **fields: Any) -> str:
        accepted = await self.post("/v1/imports", **_verified(user), turns=turns, **fields)
        return str(accepted["call_id"])

    async def settled(self, call_id: str, every: float = _POLL_SECONDS) -> Json:
        async with asyncio.timeout(_SETTLE_SECONDS):
            while True:
                state = await self.get(f"/v1/calls/{call_id}")
                if state["status"] in {"done", "failed"}:
                    return state
                await asyncio.sleep(every)

    async def store(self, user: str, memories: Sequence[Json]) -> None:
        """Without reconciling."""
        for start in range(0, len(memories), limits.MEMORIES_PER_REQUEST):
            batch = memories[start : start + limits.MEMORIES_PER_REQUEST]
            await self.post(f"/v1/users/{user}/memories", memories=batch, reconcile=False)

    async def recall(self, user: str, query: str, **fields: Any) -> Json:
        return await self.post(f"/v1/users/{user}/recall", query=query, **fields)

    async def memories(self, user: str) -> list[Json]:
        return list((await self.get(f"/v1/users/{user}/memories"))["memories"])

    async def _request(self, method: str, path: str, body: Json | None = None) -> Json:
        async with self._session.request(method, path, json=body) as response:
            if not response.ok:
                raise RefusedError(f"{method} {path}: {response.status} {await response.text()}")
            answer: Json = await response.json()
            return answer


async def at_once(
    width: int, work: Callable[[Item], Awaitable[Outcome]], items: Iterable[Item]
) -> list[Outcome]:
    """The outcome for each item, in order, with `width` of them under way at a time."""
    outcomes: dict[int, Outcome] = {}
    waiting = enumerate(items)

    async def lane() -> None:
        for place, item in waiting:
            outcomes[place] = await work(item)

    async with asyncio.TaskGroup() as lanes:
        for _ in range(width):
            lanes.create_task(lane())
    return [outcomes[place] for place in sorted(outcomes)]


def _verified(user: str) -> Json:
    return {
        "identity": {"user_id": user, "method": "login"},
        "consent": {"memory": True, "transcript": True},
    }
