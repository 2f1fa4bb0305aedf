"""Prepare and whole calls against bare Temporal, and the greeting while calls keep arriving."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from random import Random

import psutil

from benchmarks.harness.api import at_once
from benchmarks.results import Row
from benchmarks.speed.backend import SHAPES, Backend, open_backend
from benchmarks.speed.bench import Bench
from benchmarks.speed.floor import Floor, Handle, open_floor
from benchmarks.speed.seeding import callers
from benchmarks.speed.timing import (
    SPOILED,
    Timings,
    alternate,
    none_spoiled,
    percentile,
    ratio,
    spoiled,
    timed,
)

CALLS_AT_ONCE = 8
_LOAD = 0.7
"""Of the rate that the installation sustains."""
_IDLE_SECONDS = 0.1
"""Between idle greetings. With none, they would arrive faster than calls can be sustained."""


async def prepare(bench: Bench) -> list[Row]:
    rounds, each_round = bench.size(6, quick=1), bench.size(10, quick=4)
    users, rows = callers((rounds + 1) * each_round), []
    async with open_floor(bench.lab) as floor:
        for shape in SHAPES:
            async with open_backend(bench, shape, users) as backend:
                ours, bare = await alternate(
                    rounds,
                    partial(_greetings, backend, iter(users), each_round),
                    partial(_bare_greetings, floor, each_round),
                )
            rows.append(ratio(f"Prepare p50 against the floor, {shape}", ours, bare, 50, 1.6))
    return rows


async def whole_calls(bench: Bench) -> list[Row]:
    rounds, each_round = bench.size(3, quick=1), bench.size(32, quick=8)
    users, rows = callers(each_round * (rounds + 1)), []
    async with open_floor(bench.lab) as floor:
        for shape in SHAPES:
            async with open_backend(bench, shape, users) as backend:
                ours = _Throughput(backend.whole_call, users, each_round)
                bare = _Throughput(partial(_bare_call, floor), users, each_round)
                our_calls, bare_calls = await alternate(rounds, ours.round, bare.round)
            rate, bare_rate = ours.rate(our_calls), bare.rate(bare_calls)
            rows.append(
                Row(
                    name=f"Whole calls a second against the floor, {shape}",
                    figure=rate / bare_rate,
                    unit="ratio",
                    at_least=0.5 if shape == "production" else None,
                    detail=f"{rate:.1f} against {bare_rate:.1f}; {spoiled(our_calls)}",
                )
            )
    return rows


async def under_load(bench: Bench) -> list[Row]:
    each_round, arriving = bench.size(32, quick=8), bench.size(300, quick=20)
    users = callers(4 * each_round + arriving)
    async with open_backend(bench, "production", users) as backend:
        unseen = iter(users)
        flat_out = _Throughput(backend.whole_call, unseen, each_round)
        (calls,) = await alternate(2, flat_out.round)
        idle = await _greetings(backend, unseen, each_round)
        rate = _LOAD * flat_out.rate(calls)
        loaded = await _arrivals(backend, unseen, rate)
        resident = {
            name: psutil.Process(process.pid).memory_info().rss / 1e6
            for name, process in backend.deployment.processes.items()
        }
    usual, slowest = percentile(idle, 50), percentile(loaded, 99)
    return [
        Row(
            name=f"Greeting p99 at {_LOAD:.0%} of the sustained rate, against the idle p50",
            figure=slowest / usual,
            unit="ratio",
            at_most=4,
            detail=f"{1000 * slowest:,.0f} ms against {1000 * usual:,.0f} ms, at {rate:.1f} calls "
            f"a second; the p50 was {1000 * percentile(loaded, 50):,.0f} ms",
        ),
        none_spoiled("Greetings degraded meanwhile", loaded),
        *(
            Row(name=f"Resident memory of the {name} afterwards", figure=mb, unit="MB", at_most=600)
            for name, mb in resident.items()
        ),
    ]


class _Throughput:
    def __init__(
        self, call: Callable[[str], Awaitable[bool]], users: Iterable[str], each_round: int
    ) -> None:
        self._call = call
        self._users = iter(users)
        self._each_round = each_round
        self._round_seconds: list[float] = []

    async def round(self) -> Timings:
        began, users = time.perf_counter(), islice(self._users, self._each_round)
        timings = await at_once(CALLS_AT_ONCE, lambda user: timed(self._call(user)), users)
        self._round_seconds.append(time.perf_counter() - began)
        return timings

    def rate(self, timings: Timings) -> float:
        """Good calls a second, after the round that warmed up."""
        return (len(timings) - timings.count(SPOILED)) / sum(self._round_seconds[1:])


async def _arrivals(backend: Backend, users: Iterable[str], rate: float) -> Timings:
    """The greetings of whole calls that ring at random moments, however slow the last one was."""
    greetings, random, due = Timings(), Random(0), time.perf_counter()

    async def hold_call(user: str) -> None:
        call = backend.ring(user)
        greetings.append(await timed(backend.is_greeted(call)))
        await backend.converse(call)

    async with asyncio.TaskGroup() as calls:
        for user in users:
            due += random.expovariate(rate)
            await asyncio.sleep(due - time.perf_counter())
            calls.create_task(hold_call(user))
    return greetings


async def _bare_call(floor: Floor, _: str) -> bool:
    await floor.finish(await floor.prepare())
    return True


async def _greetings(backend: Backend, users: Iterator[str], count: int) -> Timings:
    """The calls are ended afterwards, so that no consolidation runs beside a timing."""
    calls, timings = [], []
    for user in islice(users, count):
        await asyncio.sleep(_IDLE_SECONDS)
        calls.append(backend.ring(user))
        timings.append(await timed(backend.is_greeted(calls[-1])))
    await at_once(CALLS_AT_ONCE, backend.finish, calls)
    return timings


async def _bare_greetings(floor: Floor, count: int) -> Timings:
    calls: list[Handle] = []

    async def greet() -> bool:
        calls.append(await floor.prepare())
        return True

    timings = []
    for _ in range(count):
        await asyncio.sleep(_IDLE_SECONDS)
        timings.append(await timed(greet()))
    await at_once(CALLS_AT_ONCE, floor.finish, calls)
    return timings
