"""Search on a Weaviate that stops, hangs, crashes and loses its data."""

import asyncio
import os
import shutil
import signal

import pytest

from callmemory.errors import UnavailableError
from callmemory.values import now
from tests.search.corpora import (
    EVERYDAY,
    corpus_of,
    is_whole,
    memory,
    parcels,
    search,
    searcher_on,
    texts,
)
from tests.support.shards import InMemoryShards
from workers.embedded.weaviate import WeaviateServer


@pytest.fixture(scope="module")
async def server(tmp_path_factory):
    """With Weaviate's own default for BlockMax WAND, as on a server that somebody else runs."""
    folder = tmp_path_factory.mktemp("weaviate")
    async with WeaviateServer(folder, environment={"USE_BLOCKMAX_WAND": "true"}) as server:
        yield server


@pytest.fixture
async def searcher(server):
    await server.start()
    searcher = searcher_on(server, InMemoryShards())
    yield searcher
    await searcher.close()


async def assert_fails(searcher, corpus, shard):
    with pytest.raises((UnavailableError, TimeoutError)):
        async with asyncio.timeout(0.5):
            await search(searcher, corpus, "peanuts", shard=shard)


async def test_a_rare_word_survives_blockmax_wand(searcher):
    notes = [memory(f"Left note {n}", quote=f"the parcel goes to Zyx{n}wick") for n in range(8)]
    corpus = corpus_of(*parcels(220), *notes)
    shard = await searcher.sync(corpus)
    for number, note in enumerate(notes):
        query = f"parcel order delivered Zyx{number}wick"
        assert note.text in await texts(searcher, corpus, query, shard=shard)


async def test_filters_hold_with_blockmax_wand_before_and_after_a_flush(server, searcher):
    note = memory("Complained about a courier", agent_id="billing")
    corpus = corpus_of(*parcels(120), note)
    shard = await searcher.sync(corpus)
    assert await texts(searcher, corpus, "parcel", shard=shard, agent_id="billing") == [note.text]
    await server.stop()
    await server.start()
    assert await texts(searcher, corpus, "parcel", agent_id="billing") == [note.text]


async def test_vectors_lost_in_a_crash_are_restored(server, searcher):
    corpus = corpus_of(*parcels(12), *EVERYDAY)
    shard = await searcher.sync(corpus)
    await server.kill()
    await assert_fails(searcher, corpus, shard)
    await server.start()

    if not await is_whole(searcher, corpus, shard):
        shard = await searcher.sync(corpus)
    for text in (entry.memory.text for entry in corpus.entries):
        assert (await texts(searcher, corpus, text, shard=shard))[0] == text


async def test_stopped_then_back_without_its_data(server, searcher):
    corpus, late_starter = corpus_of(*EVERYDAY), searcher_on(server, InMemoryShards())
    shard = await searcher.sync(corpus)
    await server.stop()

    for each in (searcher, searcher, late_starter):
        await assert_fails(each, corpus, shard)
    for operation in (
        searcher.check(),
        searcher.sync(corpus),
        searcher.count_shards(["any-shard"]),
        searcher.sweep(now()),
    ):
        with pytest.raises(UnavailableError):
            await operation

    shutil.rmtree(server.folder / "data")
    await server.start()
    for each in (searcher, late_starter):
        assert (await texts(each, corpus, "peanuts"))[0] == EVERYDAY[0]
    await late_starter.close()


async def test_data_lost_between_two_searches(server, searcher):
    corpus = corpus_of(*EVERYDAY)
    shard = await searcher.sync(corpus)
    await server.kill()
    shutil.rmtree(server.folder / "data")
    await server.start()
    assert await search(searcher, corpus, "peanuts", shard=shard) is None
    assert (await texts(searcher, corpus, "peanuts"))[0] == EVERYDAY[0]


async def test_a_drop_that_failed_is_finished_later_and_leaves_no_bytes(server, searcher):
    def on_disk():
        files = (path for path in (server.folder / "data").rglob("*") if path.is_file())
        return b"".join(path.read_bytes() for path in files)

    corpus = corpus_of("Keeps a zeppelin")
    vector = corpus.entries[0].vector.tobytes()
    await searcher.sync(corpus)
    await server.stop()
    assert vector in on_disk()
    assert b"zeppelin" not in on_disk()
    with pytest.raises(UnavailableError):
        await searcher.drop(corpus.profile_id)

    await server.start()
    names = await searcher.drop(corpus.profile_id)
    assert len(names) == 1
    assert await searcher.count_shards(names) == 0
    assert vector not in on_disk()


async def test_hanging(server, searcher):
    known, new = corpus_of(*EVERYDAY), corpus_of(*EVERYDAY)
    shard = await searcher.sync(known)
    os.kill(server.pid, signal.SIGSTOP)
    try:
        await assert_fails(searcher, known, shard)
        await assert_fails(searcher, new, None)
    finally:
        os.kill(server.pid, signal.SIGCONT)
    assert (await texts(searcher, new, "peanuts"))[0] == EVERYDAY[0]
