"""The life of a shard on a healthy Weaviate."""

import asyncio
from datetime import timedelta
from uuid import uuid4

import pytest
from prometheus_client import REGISTRY
from weaviate import WeaviateAsyncClient
from weaviate.classes.config import Configure, DataType, Property, Tokenization
from weaviate.classes.init import Auth

from callmemory.errors import SetupError, UnavailableError
from callmemory.search.weaviate_store import WeaviateStore, connection_params
from callmemory.values import new_id, now
from tests.search.corpora import (
    EVERYDAY,
    corpus_of,
    embedder,
    is_whole,
    parcels,
    revised,
    search,
    searcher_on,
    texts,
)
from tests.support.shards import InMemoryShards


@pytest.fixture
def registry():
    return InMemoryShards()


@pytest.fixture
def name():
    return f"Test{new_id()}"


@pytest.fixture
async def new_searcher(weaviate_server, registry, name):
    """Each stands for a process of its own."""
    made = []

    def make(**overrides):
        made.append(searcher_on(weaviate_server, registry, name, **overrides))
        return made[-1]

    yield make
    for searcher in made:
        await searcher.close()


@pytest.fixture
def searcher(new_searcher):
    return new_searcher()


@pytest.fixture(scope="module")
async def client(weaviate_server):
    address = connection_params(weaviate_server.url, weaviate_server.grpc_address)
    key = Auth.api_key(weaviate_server.api_key)
    async with WeaviateAsyncClient(
        address, auth_client_secret=key, skip_init_checks=True
    ) as client:
        yield client


@pytest.fixture
def collection(client, name):
    return client.collections.use(name)


async def only_shard(collection):
    (name,) = await collection.tenants.get()
    return collection.with_tenant(name)


async def stored(shard):
    return (await shard.query.fetch_objects(limit=1000, include_vector=True)).objects


async def test_candidates_come_from_weaviate(searcher, collection):
    corpus = corpus_of(EVERYDAY[0], *parcels(40))
    built = await searcher.sync(corpus)
    assert EVERYDAY[0] in await texts(searcher, corpus, "peanuts", shard=built)
    assert await is_whole(searcher, corpus, built)
    shard = await only_shard(collection)
    (nearest,) = (await shard.query.near_vector(corpus.entries[0].vector.tolist(), limit=1)).objects

    await shard.data.delete_by_id(nearest.uuid)
    assert EVERYDAY[0] not in await texts(searcher, corpus, "peanuts", shard=built)
    assert not await is_whole(searcher, corpus, built)
    assert EVERYDAY[0] in await texts(searcher, corpus, "peanuts")


async def test_a_check_marks_a_shard_as_used(searcher):
    corpus = corpus_of(*EVERYDAY)
    shard, between = await searcher.sync(corpus), now()
    assert await is_whole(searcher, corpus, shard)
    assert await searcher.sweep(between) == 0


async def test_weaviate_holds_no_word_and_callers_share_no_hash(searcher, collection):
    for _ in range(2):
        await searcher.sync(corpus_of("Keeps a zeppelin"))
    first, second = [
        (await stored(collection.with_tenant(name)))[0].properties
        for name in await collection.tenants.get()
    ]
    assert set(first) == {"owner", "memory", "keywords"}
    assert set("".join(first.values())) <= set("0123456789abcdef \n")
    assert set(first["keywords"].split()).isdisjoint(second["keywords"].split())


async def test_a_foreign_hit_is_dropped_and_counted(searcher, collection):
    corpus = corpus_of(EVERYDAY[0])
    await searcher.sync(corpus)
    shard = await only_shard(collection)
    (own,) = await stored(shard)
    await shard.data.update(own.uuid, {"owner": "somebody-else"})
    before = REGISTRY.get_sample_value("callmemory_foreign_hits_total")
    assert await texts(searcher, corpus, "peanuts") == []
    assert REGISTRY.get_sample_value("callmemory_foreign_hits_total") == before + 1


async def test_a_shard_grows_in_place_and_is_rebuilt_when_too_stale(searcher, collection, registry):
    corpus = corpus_of(*parcels(30))
    await searcher.sync(corpus)
    first = await registry.names()

    await searcher.sync(revised(corpus, "Plays the oboe", keep=slice(2, None)))
    assert await registry.names() == first
    assert len(await stored(await only_shard(collection))) == 31

    await searcher.sync(revised(corpus, keep=slice(3)))
    assert first.isdisjoint(await registry.names())
    assert len(await stored(await only_shard(collection))) == 3


async def test_many_processes_build_one_collection_and_one_shard(new_searcher, collection):
    corpus = corpus_of(*EVERYDAY, *parcels(100))

    async def arrive(searcher, delay):
        await asyncio.sleep(delay)
        return (await texts(searcher, corpus, "peanuts"))[0]

    found = await asyncio.gather(*(arrive(new_searcher(), n // 2 * 0.03) for n in range(6)))
    assert found == [EVERYDAY[0]] * 6
    assert len(await stored(await only_shard(collection))) == 108


async def test_a_shard_dropped_by_another_process_is_built_again(searcher, new_searcher):
    corpus = corpus_of(*EVERYDAY)
    shard = await searcher.sync(corpus)
    assert await new_searcher().sweep(now()) == 1
    assert await search(searcher, corpus, "peanuts", shard=shard) is None
    assert (await texts(searcher, corpus, "peanuts"))[0] == EVERYDAY[0]


async def test_vectors_that_wait_in_a_queue_cause_no_rebuild(queueing_weaviate_server, registry):
    searchers = [searcher_on(queueing_weaviate_server, registry) for _ in range(3)]
    corpus, names = corpus_of(*EVERYDAY, *parcels(30)), set()

    async def arrive(searcher, delay):
        await asyncio.sleep(delay)
        return await searcher.sync(corpus)

    for added in ("Plays the oboe", "Keeps bees"):
        corpus = revised(corpus, added)
        for shard in await asyncio.gather(*map(arrive, searchers, (0, 0.05, 0.1))):
            names.add(shard.name)
            assert await is_whole(searchers[0], corpus, shard)
    assert len(names) == 1
    for searcher in searchers:
        await searcher.close()


async def test_objects_whose_vectors_are_late_are_not_stale(searcher, monkeypatch):
    corpus, with_vectors = corpus_of(*parcels(30)), WeaviateStore.with_vectors
    first = await searcher.sync(corpus)

    async def none_yet(*_):
        monkeypatch.setattr(WeaviateStore, "with_vectors", with_vectors)
        return set()

    monkeypatch.setattr(WeaviateStore, "with_vectors", none_yet)
    assert await searcher.sync(corpus) == first


async def test_a_collection_and_shard_of_the_first_release(client, name, searcher, registry):
    corpus, text = corpus_of(*EVERYDAY), {"data_type": DataType.TEXT, "index_filterable": False}
    collection = await client.collections.create(
        name,
        properties=[
            Property(name="owner", **text),
            Property(name="keywords", tokenization=Tokenization.WHITESPACE, **text),
        ],
        vector_config=Configure.Vectors.self_provided(
            vector_index_config=Configure.VectorIndex.flat()
        ),
        multi_tenancy_config=Configure.multi_tenancy(),
    )
    claimed = await registry.claim(corpus.profile_id, corpus.version, embedder().name)
    await collection.tenants.create(claimed.name)
    old = {"owner": corpus.profile_id, "keywords": "0123456789ab"}
    await (await only_shard(collection)).data.insert(old, vector=corpus.entries[0].vector.tolist())
    assert (await texts(searcher, corpus, "peanuts")).count(EVERYDAY[0]) == 1


async def test_an_outdated_corpus_is_answered_but_never_written(searcher, registry, collection):
    corpus = corpus_of(*EVERYDAY)
    registry.versions[corpus.profile_id] = "later"
    assert (await texts(searcher, corpus, "peanuts"))[0] == EVERYDAY[0]
    assert await collection.tenants.get() == {}


@pytest.mark.parametrize("step", ["claim", "is_live"])
async def test_a_build_cannot_outrun_a_deletion(searcher, new_searcher, registry, collection, step):
    corpus, deleter, original = corpus_of(*EVERYDAY), new_searcher(), getattr(registry, step)

    async def then_delete(*arguments):
        answer = await original(*arguments)
        registry.versions[corpus.profile_id] = "deleted"
        await deleter.drop(corpus.profile_id)
        return answer

    setattr(registry, step, then_delete)
    await searcher.sync(corpus)
    assert await collection.tenants.get() == {}
    assert await registry.names() == set()


async def test_a_drop_can_be_proven(searcher, collection, registry):
    gone, kept = corpus_of(*EVERYDAY), corpus_of(*EVERYDAY)
    await asyncio.gather(searcher.sync(gone), searcher.sync(kept))
    assert await searcher.count_shards(await registry.names_of(gone.profile_id)) == 1

    names = await searcher.drop(gone.profile_id)
    assert await searcher.count_shards(names) == 0
    assert await searcher.count_shards(await registry.names_of(kept.profile_id)) == 1
    assert await searcher.drop(gone.profile_id) == []

    await collection.tenants.create(names)
    assert await searcher.count_shards(names) == 1


async def test_a_sweep_takes_idle_and_unrecorded_shards(searcher, registry, collection):
    idle, active = corpus_of("Idle"), corpus_of("Active")
    await searcher.sync(idle)
    for record in registry.records.values():
        record.used_at -= timedelta(hours=2)
    await searcher.sync(active)
    await collection.tenants.create(uuid4().hex)

    assert await searcher.sweep(now() - timedelta(hours=1)) == 2
    assert list(await collection.tenants.get()) == await registry.names_of(active.profile_id)
    assert len(await registry.names()) == 1


async def test_a_wrong_key_is_named(new_searcher):
    with pytest.raises(UnavailableError, match="API key"):
        await new_searcher(api_key="wrong").check()


@pytest.mark.parametrize(
    ("url", "given", "expected"),
    [
        ("http://weaviate:8080", None, (8080, "weaviate", 50051, False)),
        ("https://search.example/", "rpc.example:8443", (443, "rpc.example", 8443, True)),
        ("https://search.example", "https://rpc.example", (443, "rpc.example", 443, True)),
        ("https://a.gcp.weaviate.cloud", None, (443, "grpc-a.gcp.weaviate.cloud", 443, True)),
        ("https://a.weaviate.network", None, (443, "a.grpc.weaviate.network", 443, True)),
        ("a.gcp.weaviate.cloud", None, (443, "grpc-a.gcp.weaviate.cloud", 443, True)),
    ],
)
def test_addresses(url, given, expected):
    params = connection_params(url, given)
    assert (params.http.port, params.grpc.host, params.grpc.port, params.grpc.secure) == expected


@pytest.mark.parametrize("url", ["weaviate:8080", "ftp://weaviate", "http://", "http://w:port"])
def test_a_bad_url_is_refused(url):
    with pytest.raises(SetupError, match="URL"):
        connection_params(url, None)
