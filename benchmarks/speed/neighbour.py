"""One tenant's short calls, while another tenant keeps the worker busy with long ones."""

import asyncio
from contextlib import aclosing
from itertools import count

from benchmarks.harness.api import Api
from benchmarks.results import Row
from benchmarks.speed.backend import open_backend
from benchmarks.speed.bench import Bench
from benchmarks.speed.seeding import callers
from benchmarks.speed.timing import Timings, alternate, percentile, ratio, timed

_LONG_CALLS = 3
_IDLE_CALLS = 10
_POLL_SECONDS = 0.5


async def neighbour(bench: Bench) -> list[Row]:
    turns, users = bench.size(2_000, quick=400), callers(500)
    async with open_backend(bench, "embedded", users) as backend:
        key = await backend.deployment.store.new_key("neighbour")
        unseen, importers = iter(users), (f"importer-{number}" for number in count())

        async def idle() -> Timings:
            return [await timed(backend.whole_call(next(unseen))) for _ in range(_IDLE_CALLS)]

        async def beside_imports() -> Timings:
            """One short call after another, from the last import's arrival until all are done."""
            long_calls = [
                await api.begin_import(next(importers), bench.workload.call(turns))
                for _ in range(_LONG_CALLS)
            ]
            importing = asyncio.gather(*(api.settled(c, every=_POLL_SECONDS) for c in long_calls))
            timings = []
            while not importing.done():
                timings.append(await timed(backend.whole_call(next(unseen))))
            assert all(call["status"] == "done" for call in importing.result())
            return timings

        async with aclosing(Api(backend.deployment.url, key)) as api:
            (quiet,) = await alternate(1, idle)
            busy = await beside_imports()
            quiet += await idle()
    name = f"A short call while another tenant imports {_LONG_CALLS} of {turns:,} turns"
    usual = [percentile(quiet, 50)]
    return [
        ratio(f"{name}, p50 against idle", busy, quiet, 50, at_most=5),
        ratio("The slowest of those, against the idle p50", busy, usual, 100, at_most=5),
    ]
