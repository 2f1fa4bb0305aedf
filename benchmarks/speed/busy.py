"""Recall, and both event loops, while the worker always has calls to consolidate."""

import asyncio
from functools import partial
from itertools import count, takewhile

from benchmarks.harness.api import at_once
from benchmarks.harness.lab import INDEX_NAMES, INDEXES, Deployment
from benchmarks.results import Row
from benchmarks.speed import probe
from benchmarks.speed.bench import Bench
from benchmarks.speed.seeding import callers
from benchmarks.speed.timing import Timings, alternate, ratio, spoiled, timed

_IMPORTERS = 8
_USERS = callers(10)
_BLOCKED_MS = 100
"""What asyncio itself reports as a slow callback."""


async def busy(bench: Bench) -> list[Row]:
    rows = []
    for index in INDEXES:
        on, store = INDEX_NAMES[index], await bench.seeded(_USERS, 200)
        async with bench.deploy(store, index, program=probe.PROGRAM) as deployment:
            load = _Load(bench, deployment)
            rows.append(await load.row(f"Recall p95, consolidation busy against idle, {on}"))
            rows += await _stalls(bench, load, on)
    return rows


class _Load:
    def __init__(self, bench: Bench, deployment: Deployment) -> None:
        self.deployment = deployment
        self._calls: Timings = []
        self._bench = bench
        self._api = deployment.api
        self._users = (f"busy-{number}" for number in count())

    async def row(self, name: str) -> Row:
        asking = _USERS * self._bench.size(10, quick=2)
        idle, loaded = await alternate(
            self._bench.size(4, quick=1),
            partial(self._bench.recalls, self._api, asking),
            partial(self.recalls, asking),
        )
        row = ratio(name, loaded, idle, 95, at_most=3)
        row.detail += f"; of the calls, {spoiled(self._calls)}"
        return row

    async def recalls(self, users: list[str]) -> Timings:
        """With calls being imported and polled throughout."""
        under_way, over = asyncio.Event(), asyncio.Event()

        async def consolidate(user: str) -> None:
            await self.submit(user, turns=20)
            under_way.set()

        async with asyncio.TaskGroup() as tasks:
            until_over = takewhile(lambda _: not over.is_set(), self._users)
            tasks.create_task(at_once(_IMPORTERS, consolidate, until_over))
            await under_way.wait()
            timings = await self._bench.recalls(self._api, users)
            over.set()
        return timings

    async def submit(self, user: str, turns: int) -> None:
        async def is_done() -> bool:
            state = await self._api.submit(user, self._bench.workload.call(turns))
            return bool(state["status"] == "done")

        self._calls.append(await timed(is_done()))


async def _stalls(bench: Bench, load: _Load, index: str) -> list[Row]:
    """One very long call is among the others, since it would show work that is on the loop."""
    async with probe.probing(load.deployment, "loop") as readings, asyncio.TaskGroup() as tasks:
        tasks.create_task(load.submit("talkative", turns=bench.size(2_000, quick=200)))
        tasks.create_task(load.recalls(_USERS * bench.size(10, quick=2)))
    return [
        Row(
            name=f"Longest stall of the {name}'s event loop, {index}",
            figure=1000 * reading.longest_stall,
            unit="ms",
            at_most=_BLOCKED_MS,
            detail=f"the loop's own work was at most {1000 * reading.longest_work:.0f} ms",
        )
        for name, reading in readings.items()
    ]
