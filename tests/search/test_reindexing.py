import asyncio
import shutil

import pytest

from callmemory.search import reindexing
from callmemory.search.embedding import Embedder
from callmemory.service import open_service
from tests.operations.commands import callmemory
from tests.operations.small_model import DIMENSIONS, write_model
from tests.support.stack import eventually, open_stack
from tests.support.stacks import weaviate_settings
from workers.embedded.weaviate import WeaviateServer

FACTS = ("Prefers a window seat", "Drives a red van", "Has two daughters")


@pytest.fixture(scope="module")
def other_model(tmp_path_factory):
    return Embedder.load(write_model(tmp_path_factory.mktemp("model") / "small"))


async def profile_of(stack, api, user):
    tenant = await stack.gateway.access.tenant_named(api.tenant)
    return stack.gateway.database.keyring.user_profile(tenant.id, user)


async def stored(stack, profile_id):
    """The models and dimensions of the caller's vectors, and the names of their shards."""
    async with stack.gateway.database.read() as records:
        vectors = [(e.model, len(e.vector)) for e in await records.memories.of(profile_id)]
        return vectors, await records.shards.names_of(profile_id)


async def finds_the_van(api):
    context = await api.recall("ana", "red van")
    assert context["memories"][0]["text"] == "Drives a red van"
    return not context["degraded"]


async def recall_makes_a_shard(stack, api):
    await finds_the_van(api)
    return await stack.has_one_shard(api, "ana")


async def test_a_change_to_a_model_of_another_dimension(new_stack, weaviate_server, other_model):
    weaviate = weaviate_settings(weaviate_server)
    async with new_stack(**weaviate) as old:
        api = await old.api()
        await api.add("ana", *FACTS, reconcile=False)
        assert await finds_the_van(api)
        ana = await profile_of(old, api, "ana")

    async with open_stack(old.settings, other_model) as new:
        api = await new.api(api.tenant)
        assert await finds_the_van(api)
        _, shards_before = await stored(new, ana)

        status, output = await callmemory(
            *("reindex", "--data", new.settings.data),
            **{f"CALLMEMORY_{name.upper()}": value for name, value in weaviate.items()},
            CALLMEMORY_EMBEDDING_MODEL=other_model.name,
        )

        assert status == 0, output
        assert f"{other_model.name}: 3" in output
        vectors, [shard] = await stored(new, ana)
        assert vectors == [(other_model.name, DIMENSIONS)] * 3
        assert await new.gateway.searcher.count_shards(shards_before) == 0
        assert await new.gateway.searcher.count_shards([shard]) == 1
        assert await finds_the_van(api)
        assert await new.gateway.reindexing.outdated_callers() == []


async def test_a_memory_deleted_during_a_reindex_stays_deleted(
    embedded_stack, other_model, monkeypatch
):
    api = await embedded_stack.api()
    first, *_ = await api.add("ana", *FACTS, reconcile=False)
    ana, embedded = await profile_of(embedded_stack, api, "ana"), reindexing.embedded

    async def delete_meanwhile(*arguments):
        monkeypatch.setattr(reindexing, "embedded", embedded)
        await api.delete("ana", "memories", memory_ids=[first["id"]])
        return await embedded(*arguments)

    monkeypatch.setattr(reindexing, "embedded", delete_meanwhile)
    async with open_service(embedded_stack.settings, other_model) as service:
        assert await service.reindexing.embed_again(ana) == 2

    assert (await stored(embedded_stack, ana))[0] == [(other_model.name, DIMENSIONS)] * 2
    assert await api.texts("ana") == sorted(FACTS[1:])


async def test_recall_heals_when_weaviates_data_is_deleted(new_stack, tmp_path):
    async with (
        WeaviateServer(tmp_path) as weaviate,
        new_stack(**weaviate_settings(weaviate), recall_deadline_ms=1500) as stack,
    ):
        api = await stack.api()
        await api.add("ana", *FACTS, reconcile=False)
        await eventually(lambda: finds_the_van(api))

        await weaviate.kill()
        shutil.rmtree(tmp_path / "data")
        during, _ = await asyncio.gather(finds_the_van(api), weaviate.start())

        assert not during
        await eventually(lambda: finds_the_van(api))
        # That answer may be the local index's, given while the shard is being built.
        await eventually(lambda: recall_makes_a_shard(stack, api))


async def test_a_deletion_says_why_it_waits_after_a_change_to_the_local_index(
    new_stack, weaviate_server, embedder, caplog
):
    async with new_stack(**weaviate_settings(weaviate_server)) as old:
        api = await old.api()
        await api.add("ana", *FACTS, reconcile=False)
        await eventually(lambda: recall_makes_a_shard(old, api))

    async def has_said_why():
        return "Run workers with CALLMEMORY_INDEX=weaviate" in caplog.text

    async with open_stack(old.settings.model_copy(update={"index": "local"}), embedder) as local:
        api = await local.api(api.tenant)
        begun = await api.post("/v1/deletions", {"user_id": "ana", "scope": "user"})
        await eventually(has_said_why)

    async with open_stack(old.settings, embedder) as again:
        api = await again.api(api.tenant)
        assert (await api.deletion(begun["deletion_id"]))["receipt"]["destroyed"]["memories"] == 3
