"""Calls, deletions and merges, while every kind of process is killed at seeded moments."""

import asyncio
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from random import Random

import httpx

from tests.chaos.callers import Caller, Tally
from tests.chaos.cluster import open_cluster
from tests.chaos.events import checking_events
from tests.chaos.merges import MergingCaller

TENANTS = ("north", "south")
CALLS_PER_CALLER = 10
CALLERS_AT_ONCE = 8


async def run(
    folder, *, calls, faults, seed, pause=0, entry_point="gateway.cli.main", report=lambda _: None
):
    tally, random = Tally(), Random(seed)
    async with open_cluster(folder, TENANTS, entry_point) as cluster, AsyncExitStack() as exits:
        await exits.enter_async_context(checking_events(cluster, tally))
        clients = [
            await exits.enter_async_context(
                httpx.AsyncClient(
                    base_url=cluster.url,
                    headers={"Authorization": f"Bearer {key}"},
                    timeout=30,
                    trust_env=False,
                )
            )
            for key in cluster.keys.values()
        ]
        # The tenants have the same user ids and call ids.
        callers = [
            (Caller if n % 3 else MergingCaller)(
                clients[n % len(clients)],
                f"user{n // len(clients)}",
                Random(random.random()),
                tally,
                pause,
            )
            for n in range(-(-calls // CALLS_PER_CALLER))
        ]
        waiting = iter(callers)
        faulting = Faults(cluster.members, tally, random, calls, faults, report)

        async def line():
            for one in waiting:
                for _ in range(CALLS_PER_CALLER):
                    await faulting.keep_up()
                    await one.ring()

        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(faulting.run())
            for _ in range(CALLERS_AT_ONCE):
                tasks.create_task(line())
        for one in callers:
            await one.check()
    return tally


class Faults:
    """Each falls due when a seeded number of calls has been acknowledged. They may overlap."""

    def __init__(self, members, tally, random, calls, count, report):
        self._members, self._tally, self._report = members, tally, report
        # Each waits until the last of its kind is back, so one of the two workers is always up.
        self._up = defaultdict(asyncio.Lock)
        rounds = [
            name for _ in range(count) for name in random.sample(sorted(members), len(members))
        ]
        moments = sorted(random.randrange(1, calls - CALLERS_AT_ONCE // 2) for _ in range(count))
        self._due = [(at, name, random.random()) for at, name in zip(moments, rounds, strict=False)]

    async def keep_up(self):
        """Callers wait for a fault that is overdue, so that every fault meets traffic."""
        while self._due and self._due[0][0] + CALLERS_AT_ONCE < self._tally.counts["calls"]:  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    async def run(self):
        async with asyncio.TaskGroup() as restarts:
            while self._due:
                at, name, chance = self._due[0]
                while self._tally.counts["calls"] < at:  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
                await self._up[_kind(name)].acquire()
                await asyncio.sleep(chance / 10)
                self._tally.down.add(name)
                await self._members[name].kill()
                del self._due[0]
                self._tally.counts[f"kills of {_kind(name)}"] += 1
                self._report(f"killed {name} after {self._tally.counts['calls']} calls")
                restarts.create_task(self._restart(name, chance))

    async def _restart(self, name, seconds):
        began = time.monotonic()
        await asyncio.sleep(seconds)
        await self._members[name].start()
        self._tally.down.remove(name)
        self._report(f"{name} is back after {time.monotonic() - began:.1f} s")
        self._up[_kind(name)].release()


def _kind(name):
    return name.partition("-")[0]
