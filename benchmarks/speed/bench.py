"""What a measure of speed is given, and the requests that several of them time."""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from functools import cached_property
from typing import Any

from benchmarks.harness.api import Api
from benchmarks.harness.lab import Deployment, Index, Lab, Store
from benchmarks.speed.seeding import Seeder
from benchmarks.speed.timing import Timings, timed
from benchmarks.speed.workload import Workload

USUAL_MEMORIES = 20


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


async def recall(api: Api, user: str, query: str) -> bool:
    return not (await api.recall(user, query))["degraded"]
