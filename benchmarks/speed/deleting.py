"""Whether a topic deletion grows with the caller's memories, and whether others notice it."""

import asyncio
from collections.abc import Iterator
from functools import partial

from benchmarks.harness.api import Api
from benchmarks.results import Row
from benchmarks.speed.bench import Bench
from benchmarks.speed.seeding import callers
from benchmarks.speed.timing import Timings, alternate, none_spoiled, percentile, ratio, timed

_TIMES = 10
_TOPIC = "Lisbon"
"""One of the workload's twenty cities, so what it takes grows with the profile."""
_PAUSE_SECONDS = 0.1


async def topic_deletion(bench: Bench) -> list[Row]:
    few, rounds = bench.size(1_000, quick=50), bench.size(2, quick=1)
    rich, poor = callers(rounds + 1, "rich"), callers(rounds + 1, "poor")
    store = await bench.seeded(rich, _TIMES * few)
    await bench.seeder.seed(store, poor, few)
    await bench.seeder.seed(store, ["bystander"], 20)
    async with bench.deploy(store, "local") as deployment:
        others: Timings = []
        bystander = asyncio.create_task(_keep_calling(bench, deployment.api, others))
        sides = (partial(_forget, deployment.api, iter(users)) for users in (rich, poor))
        larger, smaller = await alternate(rounds, *sides)
        bystander.cancel()
        await asyncio.wait([bystander])
    name = f"Time of a topic deletion, {_TIMES * few:,} memories against {few:,}"
    slowest = f"; the slowest took {percentile(others, 100) * 1000:,.0f} ms"
    return [
        ratio(name, larger, smaller, 50, at_most=12),
        none_spoiled("Another caller's requests that failed meanwhile", others, slowest),
    ]


async def _forget(api: Api, users: Iterator[str]) -> Timings:
    return [await timed(_until_receipt(api, next(users)))]


async def _until_receipt(api: Api, user: str) -> bool:
    deletion = await api.post("/v1/deletions", user_id=user, scope="topic", about=_TOPIC)
    while deletion["status"] == "running":
        await asyncio.sleep(_PAUSE_SECONDS)
        deletion = await api.get(f"/v1/deletions/{deletion['deletion_id']}")
    return bool(deletion["receipt"]["destroyed"]["memories"])


async def _keep_calling(bench: Bench, api: Api, timings: Timings) -> None:
    """A turn, which needs the write lock, and then a recall, over and over."""
    call_id = (await api.start("bystander"))["call_id"]

    async def say() -> bool:
        await api.say(call_id, [{"role": "agent", "text": "One moment, please."}])
        return True

    async def recall() -> bool:
        return bool(await api.recall("bystander", bench.workload.query()))

    while True:
        timings += [await timed(say()), await timed(recall())]
        await asyncio.sleep(_PAUSE_SECONDS)
