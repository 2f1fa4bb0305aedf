"""Recall: against Mem0, and of a large profile against a small one."""

import tracemalloc
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from functools import partial
from itertools import islice
from statistics import median

from benchmarks.harness.api import Api
from benchmarks.harness.lab import INDEX_NAMES, INDEXES, PATIENT, TENANT
from benchmarks.harness.peer import open_peer
from benchmarks.harness.shards import build_shards
from benchmarks.results import Row
from benchmarks.speed.bench import Bench
from benchmarks.speed.seeding import callers
from benchmarks.speed.timing import Timings, alternate, percentile, ratio, spoiled, timed
from callmemory.recall.retrieval import RecallRequest, deadline_in
from callmemory.service import open_service
from callmemory.settings import Settings
from workers.embedded.weaviate import WeaviateServer

_AGAINST_MEM0 = {"local": 0.4, "weaviate": 0.6}
_AGAINST_MEM0_AT_WORST = {"local": 0.5, "weaviate": 0.8}
_FEW_MEMORIES = 100


async def recall(bench: Bench) -> list[Row]:
    memories = [bench.workload.memory() for _ in range(200)]
    each_round = bench.size(50, quick=10)
    async with AsyncExitStack() as stack:
        peer = await stack.enter_async_context(open_peer(bench.lab.folder))
        await peer.load(memories)
        apis = []
        for index in INDEXES:
            store = bench.lab.store()
            deployment = bench.deploy(store, index, worker=False)
            apis.append((await stack.enter_async_context(deployment)).api)
            await apis[-1].store("caller", memories)
            if index == "weaviate":
                await build_shards(apis[-1], store, ["caller"])

        async def search() -> Timings:
            queries = [bench.workload.query() for _ in range(each_round)]
            return [found.seconds for found in await peer.search(queries)]

        theirs, empty, *ours = await alternate(
            bench.size(12, quick=2),
            search,
            partial(_empty_requests, apis[0], each_round),
            *(partial(bench.recalls, api, ["caller"] * each_round) for api in apis),
        )
    rows = [
        ratio(
            f"Recall p{rank} against Mem0, {INDEX_NAMES[index]}",
            timings,
            theirs,
            rank,
            at_most=_AGAINST_MEM0[index] if rank == 50 else _AGAINST_MEM0_AT_WORST[index],
        )
        for index, timings in zip(INDEXES, ours, strict=True)
        for rank in (50, 95)
    ]
    name, milliseconds = "An empty request, p50", 1000 * percentile(empty, 50)
    return [*rows, Row(name=name, figure=milliseconds, unit="ms", detail=spoiled(empty))]


async def bounded_recall(bench: Bench) -> list[Row]:
    rounds, many = bench.size(16, quick=2), bench.size(2_000, quick=200)
    large, small = callers(rounds + 1, "large"), callers(rounds + 1, "small")
    store = await bench.seeded(large, many)
    await bench.seeder.seed(store, small, _FEW_MEMORIES)
    program = Settings.load().weaviate_program
    async with WeaviateServer(bench.lab.store().folder, program=program) as server:
        shared = {
            "index": "weaviate",
            "weaviate_url": server.url,
            "weaviate_grpc_address": server.grpc_address,
            "weaviate_api_key": server.api_key,
            **PATIENT,
        }
        deploy = partial(bench.deploy, store, "local", worker=False, settings=shared)
        async with deploy() as builder:
            await build_shards(builder.api, store, [*large, *small])
        async with deploy() as gateway:
            sides = (
                partial(_next_callers, bench, gateway.api, iter(users), 1)
                for users in (large, small)
            )
            of_large, of_small = await alternate(rounds, *sides)
        peaks = await _peak_bytes(bench, Settings.load(store.folder, **shared), [*large, *small])
    over, under = median(peaks[1 : len(large)]), median(peaks[len(large) :])
    name = f"First recall through a shard, {many:,} memories against {_FEW_MEMORIES}"
    detail = f"{over / 1000:,.0f} KB against {under / 1000:,.0f} KB"
    return [
        ratio(f"{name}, p50", of_large, of_small, 50, at_most=2),
        Row(name=f"{name}, memory", figure=over / under, unit="ratio", at_most=2, detail=detail),
    ]


async def _peak_bytes(bench: Bench, settings: Settings, users: Sequence[str]) -> list[int]:
    """The most that each first recall allocates. A process's size is too coarse to show it."""
    peaks = []
    async with open_service(settings) as service:
        actor = await service.access.operator(TENANT)
        for user in users:
            profile_id = service.database.keyring.user_profile(actor.tenant.id, user)
            request = RecallRequest(deadline_in(30), bench.workload.query())
            tracemalloc.start()
            await service.recall.for_user(actor, profile_id, request)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    return peaks


async def _next_callers(bench: Bench, api: Api, unseen: Iterator[str], count: int) -> Timings:
    return await bench.recalls(api, islice(unseen, count))


async def _empty_requests(api: Api, count: int) -> Timings:
    async def is_alive() -> bool:
        return bool(await api.get("/healthz"))

    return [await timed(is_alive()) for _ in range(count)]
