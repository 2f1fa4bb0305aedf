"""Prepare and whole calls, against bare Temporal."""

import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from benchmarks.harness.api import Api, at_once
from benchmarks.harness.lab import INDEX_NAMES, INDEXES
from benchmarks.results import Row
from benchmarks.speed.bench import Bench, one_by_one
from benchmarks.speed.floor import Floor, Handle, open_floor
from benchmarks.speed.seeding import callers
from benchmarks.speed.timing import SPOILED, Timings, alternate, ratio, spoiled, timed

CALLS_AT_ONCE = 8


async def prepare(bench: Bench) -> list[Row]:
    rounds, each_round = bench.size(6, quick=1), bench.size(10, quick=4)
    users, rows = callers((rounds + 1) * each_round), []
    async with open_floor(bench.lab) as floor:
        for index in INDEXES:
            async with bench.deploy(await bench.seeded(users), index) as deployment:
                ours, bare = await alternate(
                    rounds,
                    partial(_prepares, bench, deployment.api, iter(users), each_round),
                    partial(_bare_prepares, floor, each_round),
                )
            name = f"Prepare p50 against the floor, {INDEX_NAMES[index]}"
            rows.append(ratio(name, ours, bare, 50, at_most=1.6))
    return rows


async def whole_calls(bench: Bench) -> list[Row]:
    rounds, each_round = bench.size(3, quick=1), bench.size(32, quick=8)
    users, rows = callers(2 * each_round * (rounds + 1)), []
    async with open_floor(bench.lab) as floor:
        for index in INDEXES:
            async with bench.deploy(await bench.seeded(users), index) as deployment:
                api = deployment.api
                ours = _Throughput(partial(_call, bench, api), users[::2], each_round)
                batched = _Throughput(partial(_batched_call, bench, api), users[1::2], each_round)
                bare = _Throughput(partial(_bare_call, floor), users, each_round)
                our_calls, bare_calls, batched_calls = await alternate(
                    rounds, ours.round, bare.round, batched.round
                )
            bare_rate, on = bare.rate(bare_calls), INDEX_NAMES[index]
            name = f"Whole calls a second against the floor, {on}"
            rows.append(ours.row(name, our_calls, bare_rate, at_least=0.5))
            name = f"The same, with a call's turns in one request, {on}"
            rows.append(batched.row(name, batched_calls, bare_rate))
    return rows


class _Throughput:
    def __init__(
        self, call: Callable[[str], Awaitable[bool]], users: Sequence[str], each_round: int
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

    def row(self, name: str, timings: Timings, floor: float, at_least: float | None = None) -> Row:
        rate = self.rate(timings)
        detail = f"{rate:.1f} against {floor:.1f}; {spoiled(timings)}"
        return Row(name=name, figure=rate / floor, unit="ratio", at_least=at_least, detail=detail)


async def _call(bench: Bench, api: Api, user: str) -> bool:
    return await bench.hold_call(api, user, one_by_one(bench.workload.call()))


async def _batched_call(bench: Bench, api: Api, user: str) -> bool:
    return await bench.hold_call(api, user, [bench.workload.call()])


async def _bare_call(floor: Floor, _: str) -> bool:
    await floor.finish(await floor.prepare())
    return True


async def _prepares(bench: Bench, api: Api, users: Iterator[str], count: int) -> Timings:
    """The calls are ended afterwards, so that no consolidation runs beside a timing."""
    call_ids = []

    async def greet(user: str) -> bool:
        started = await api.start(user)
        if started["context"]["degraded"]:
            return False
        call_ids.append(started["call_id"])
        return bool(started["context"]["memories"])

    timings = [await timed(greet(user)) for user in islice(users, count)]
    await at_once(CALLS_AT_ONCE, partial(bench.finish, api), call_ids)
    return timings


async def _bare_prepares(floor: Floor, count: int) -> Timings:
    calls: list[Handle] = []

    async def greet() -> bool:
        calls.append(await floor.prepare())
        return True

    timings = [await timed(greet()) for _ in range(count)]
    await at_once(CALLS_AT_ONCE, floor.finish, calls)
    return timings
