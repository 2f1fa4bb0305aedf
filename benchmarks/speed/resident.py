"""The resident memory of a gateway and a worker, over thousands of calls."""

from itertools import cycle, islice

import psutil

from benchmarks.harness.api import at_once
from benchmarks.harness.lab import PATIENT
from benchmarks.results import Row
from benchmarks.speed.bench import Bench, recall
from benchmarks.speed.seeding import callers
from benchmarks.speed.timing import Timings, spoiled, timed
from benchmarks.speed.workload import Workload

_CALLS_AT_ONCE = 16
_CALLS_OF_A_CALLER = 2
_SAMPLES = 20
_WARM_AFTER = 8
"""Samples. By then the bounded caches are full."""
_FLAT = 1.1


async def resident(bench: Bench) -> list[Row]:
    total = bench.size(5_000, quick=40)
    users = callers(total // _CALLS_OF_A_CALLER)
    waiting, calls = cycle(users), Timings()
    async with bench.deploy(await bench.seeded(users), "local", settings=PATIENT) as deployment:
        # A workload of its own, since the other measures use up most of the possible queries.
        api, workload = deployment.api, Workload(seed=2)

        async def call(user: str) -> bool:
            recalled = await recall(api, user, workload.query())
            return await bench.hold_call(api, user, [workload.call()]) and recalled

        processes = {name: psutil.Process(each.pid) for name, each in deployment.processes.items()}
        megabytes: dict[str, list[float]] = {name: [] for name in processes}
        for _ in range(_SAMPLES):
            batch = islice(waiting, total // _SAMPLES)
            calls += await at_once(_CALLS_AT_ONCE, lambda user: timed(call(user)), batch)
            for name, process in processes.items():
                megabytes[name].append(process.memory_info().rss / 1e6)
    return [row for name, each in megabytes.items() for row in _rows(name, each, calls)]


def _rows(process: str, megabytes: list[float], calls: Timings) -> list[Row]:
    warm, last = megabytes[_WARM_AFTER - 1], megabytes[-1]
    warm_calls = len(calls) * _WARM_AFTER // _SAMPLES
    return [
        Row(
            name=f"Resident memory of the {process}, highest",
            figure=max(megabytes),
            unit="MB",
            at_most=600,
            detail=f"of the calls, {spoiled(calls)}",
        ),
        Row(
            name=f"Resident memory of the {process}, {len(calls):,} calls against {warm_calls:,}",
            figure=last / warm,
            unit="ratio",
            at_most=_FLAT,
            detail=f"{', '.join(f'{each:.0f}' for each in megabytes[3::4])} MB at each fifth",
        ),
    ]
