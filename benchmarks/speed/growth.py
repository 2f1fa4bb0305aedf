"""Whether ten times the turns, or the memories, cost more than ten times as much."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from itertools import count

from benchmarks.harness.lab import INDEX_NAMES, INDEXES, PATIENT, Deployment
from benchmarks.results import Row
from benchmarks.speed import probe
from benchmarks.speed.bench import Bench, one_by_one
from benchmarks.speed.seeding import callers
from benchmarks.speed.timing import SPOILED, Timings, alternate, ratio, timed

Work = Callable[[], Awaitable[Timings]]

_TIMES = 10


async def long_call(bench: Bench) -> list[Row]:
    short, users = bench.size(200, quick=20), (f"caller-{number}" for number in count())
    store = bench.lab.store()
    async with bench.deploy(store, "local", program=probe.PROGRAM, settings=PATIENT) as deployment:

        async def call(turns: int, *, whole: bool = False) -> Timings:
            said = bench.workload.call(turns)
            batches = [said] if whole else one_by_one(said)
            return [await timed(bench.hold_call(deployment.api, next(users), batches))]

        longer, shorter = await alternate(
            bench.size(3, quick=1), partial(call, _TIMES * short), partial(call, short)
        )
        name = f"a call of {_TIMES * short:,} turns against {short}"
        large, small = (partial(call, turns, whole=True) for turns in (_TIMES * short, short))
        return [
            ratio(f"Time of {name}", longer, shorter, 50, at_most=_TIMES),
            await _heap(f"Memory of {name}", deployment, large, small),
        ]


async def large_profile(bench: Bench) -> list[Row]:
    few, rounds = bench.size(200, quick=20), bench.size(3, quick=1)
    rich, poor = callers(rounds + 2, "rich"), callers(rounds + 2, "poor")
    rows = []
    for index in INDEXES:
        store = await bench.seeded(rich, _TIMES * few)
        await bench.seeder.seed(store, poor, few)
        name = f"{_TIMES * few:,} memories against {few}, {INDEX_NAMES[index]}"
        async with bench.deploy(store, index, program=probe.PROGRAM, settings=PATIENT) as running:
            large, small = (partial(_next_call, bench, running, iter(u)) for u in (rich, poor))
            calls = await alternate(rounds, large, small)
            rows.append(ratio(f"Time of a call, {name}", calls[0], calls[1], 50, at_most=_TIMES))
            rows.append(await _heap(f"Memory of a call, {name}", running, large, small))
            warm = await alternate(
                rounds, *(partial(bench.recalls, running.api, u[:1] * 20) for u in (rich, poor))
            )
            rows.append(ratio(f"Warm recall p50, {name}", warm[0], warm[1], 50, at_most=_TIMES))
    return rows


async def _next_call(bench: Bench, deployment: Deployment, unseen: Iterator[str]) -> Timings:
    """A first recall and a whole call, of a caller whom no process has loaded yet."""
    user = next(unseen)
    (recall,) = await bench.recalls(deployment.api, [user])
    return [recall + await timed(bench.hold_call(deployment.api, user, [bench.workload.call()]))]


async def _heap(name: str, deployment: Deployment, large: Work, small: Work) -> Row:
    """Apart from the timings, since tracing slows a process."""
    megabytes, timings = [], []
    for work in (large, small):
        async with probe.probing(deployment, "heap") as readings:
            timings += await work()
        megabytes.append(sum(reading.heap_peak for reading in readings.values()) / 1e6)
    over, under = megabytes
    if SPOILED in timings:
        return Row(name=name, figure=None, unit="ratio", at_most=_TIMES, detail="a call failed")
    detail = f"{over:.1f} MB against {under:.1f} MB"
    return Row(name=name, figure=over / under, unit="ratio", at_most=_TIMES, detail=detail)
