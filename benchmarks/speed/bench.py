"""What a measure of speed is given, and the requests that several of them time."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from functools import cached_property
from typing import Any

from benchmarks.datasets.call import Json
from benchmarks.harness.api import Api
from benchmarks.harness.lab import Deployment, Index, Lab, Store
from benchmarks.speed.seeding import Seeder
from benchmarks.speed.timing import Timings, timed
from benchmarks.speed.workload import Workload

USUAL_MEMORIES = 20
_FINISH_SECONDS = 120


class Bench:
    def __init__(self, lab: Lab, *, quick: bool) -> None:
        self.lab = lab
        self.workload = Workload(seed=1)
        self._quick = quick

    def size(self, full: int, *, quick: int) -> int:
        return quick if self._quick else full

    @cached_property
    def seeder(self) -> Seeder:
        return Seeder()

    async def seeded(self, users: Sequence[str], memories: int = USUAL_MEMORIES) -> Store:
        store = self.lab.store()
        await self.seeder.seed(store, users, memories)
        return store

    @asynccontextmanager
    async def deploy(self, store: Store, index: Index, **options: Any) -> AsyncIterator[Deployment]:
        settings = {"extractor": "builtin", **options.pop("settings", {})}
        async with self.lab.deploy(store, index, settings=settings, **options) as deployment:
            yield deployment

    async def recalls(self, api: Api, users: Iterable[str]) -> Timings:
        """One for each user in turn, each with a new query."""
        return [await timed(recall(api, user, self.workload.query())) for user in users]

    async def hold_call(self, api: Api, user: str, batches: Iterable[Sequence[Json]]) -> bool:
        """A whole call, with one request for each batch of turns. Whether all of it went well."""
        started = await api.start(user)
        for turns in batches:
            await api.say(started["call_id"], turns)
        if started["context"]["degraded"]:
            await api.end(started["call_id"])
            await api.settled(started["call_id"])
            return False
        return await self.finish(api, started["call_id"])

    async def finish(self, api: Api, call_id: str) -> bool:
        """Waits on the call's workflow, as the floor does: polling would load the gateway."""
        workflow_id = (await api.get(f"/v1/calls/{call_id}"))["workflow_id"]
        await api.end(call_id)
        await asyncio.wait_for(
            self.lab.temporal.get_workflow_handle(workflow_id).result(), _FINISH_SECONDS
        )
        return bool((await api.get(f"/v1/calls/{call_id}"))["status"] == "done")


async def recall(api: Api, user: str, query: str) -> bool:
    return not (await api.recall(user, query))["degraded"]


def one_by_one(turns: Sequence[Json]) -> list[list[Json]]:
    return [[turn] for turn in turns]
