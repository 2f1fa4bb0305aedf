"""PostgreSQL, S3, Weaviate and Temporal, each cut off or hanging in turn."""

import asyncio
import os
from contextlib import AsyncExitStack, ExitStack, contextmanager

import pytest
from prometheus_client import REGISTRY

from tests.support.link import linked
from tests.support.stack import eventually

LINKED = {
    "database": ["database_url"],
    "index": ["weaviate_url", "weaviate_grpc_address"],
    "temporal": ["temporal_address"],
}


@pytest.fixture(scope="module")
async def linked_stack(new_stack, production_settings, temporal_server):
    """The stack, and `away(store, how)`."""
    settings = await production_settings() | {"temporal_address": temporal_server.address}
    links = {store: [] for store in (*LINKED, "objects")}

    @contextmanager
    def away(store, how="cut"):
        with ExitStack() as broken:
            for link in links[store]:
                broken.enter_context(getattr(link, how)())
            yield

    async with AsyncExitStack() as exits:
        for store, names in LINKED.items():
            for name in names:
                link, settings[name] = await exits.enter_async_context(linked(settings[name]))
                links[store].append(link)
        link, endpoint = await exits.enter_async_context(linked(os.environ["AWS_ENDPOINT_URL"]))
        links["objects"].append(link)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("AWS_ENDPOINT_URL", endpoint)
            stack = await exits.enter_async_context(new_stack(**settings))
        yield stack, away


@pytest.fixture
async def api(linked_stack):
    api = await linked_stack[0].api()
    await api.call("ana", "I have a cat.", call_id="first")
    return api


@pytest.fixture
def away(linked_stack):
    return linked_stack[1]


@pytest.mark.parametrize("how", ["cut", "hanging"])
@pytest.mark.parametrize("store", ["index", "temporal"])
async def test_a_call_is_greeted_degraded_and_consolidated_afterwards(api, away, store, how):
    with away(store, how):
        # The stack's own deadline is 20 s, so an answer within the client's 10 s kept to this one.
        started = await asyncio.wait_for(api.start("ana", intent="my cat", deadline_ms=1000), 10)
        assert started["context"]["degraded"]
        assert started["caller"]["status"] == "verified"
        await api.say(started["call_id"], "I live in Leeds.")
        await api.post(f"/v1/calls/{started['call_id']}/end")
    assert (await api.settled(started["call_id"]))["status"] == "done"
    assert await api.texts("ana") == ["I have a cat", "I live in Leeds"]

    async def is_whole_again():
        return not (await api.start("ana", intent="my cat"))["context"]["degraded"]

    await eventually(is_whole_again)


@pytest.mark.parametrize("how", ["cut", "hanging"])
async def test_a_greeting_that_needs_no_search_still_tells_that_the_index_is_away(api, away, how):
    def blamed():
        return REGISTRY.get_sample_value(
            "callmemory_degraded_greetings_total", {"cause": "weaviate"}
        )

    before = blamed() or 0
    with away("index", how):
        started = await asyncio.wait_for(api.start("ana", deadline_ms=1000), 10)
    assert started["context"]["degraded"]
    assert blamed() == before + 1


@pytest.mark.parametrize("deadline_ms", [1, 10_000])
async def test_a_call_gets_its_shard_ready_however_late_its_greeting(linked_stack, deadline_ms):
    stack = linked_stack[0]
    api = await stack.api()
    await api.add("ana", {"text": "Has a cat"})

    assert not await stack.has_one_shard(api, "ana")
    await api.start("ana", deadline_ms=deadline_ms)
    await eventually(lambda: stack.has_one_shard(api, "ana"))


async def test_the_local_index_answers_while_search_hangs(api, away):
    with away("index", "hanging"):
        context = await asyncio.wait_for(api.recall("ana", "cat", deadline_ms=1000), 8)
    assert context["degraded"]
    assert "I have a cat" in context["text"]


async def test_a_recall_gives_nothing_in_time_while_the_database_hangs(api, away):
    with away("database", "hanging"):
        context = await asyncio.wait_for(api.recall("ana", "cat", deadline_ms=200), 8)
    assert (context["degraded"], context["text"]) == (True, "")


async def test_nothing_is_acknowledged_without_the_database(api, away):
    with away("database"):
        response = await api.http.post("/v1/calls", json={"call_id": "second"})
        assert (response.status_code, response.json()["code"]) == (503, "database_unavailable")
        assert (await api.http.get("/readyz")).status_code == 503

    async def is_unknown():
        return (await api.http.get("/v1/calls/second")).status_code == 404

    await eventually(is_unknown)


@pytest.mark.parametrize("store", ["objects", "index", "temporal", "database"])
async def test_a_deletion_waits_for_each_store(linked_stack, api, away, store):
    stack = linked_stack[0]

    async def uploaded():
        return (await api.http.put("/v1/calls/first/audio", content=b"audio")).is_success

    async def state():
        return (await api.http.get(f"/v1/deletions/{begun['deletion_id']}")).json()

    async def is_retrying():
        workflow = stack.temporal.get_workflow_handle(f"deletion-{begun['deletion_id']}")
        pending = (await workflow.describe()).raw_description.pending_activities
        return any(activity.attempt > 1 for activity in pending)

    await eventually(uploaded)
    await api.request("PUT", "/v1/users/ana/hold")
    begun = await api.post("/v1/deletions", {"user_id": "ana", "scope": "user"})
    if store == "database":
        await stack.stop_worker()
        await api.request("DELETE", "/v1/users/ana/hold")
    with away(store):
        if store == "database":
            await stack.start_worker()
        else:
            await api.request("DELETE", "/v1/users/ana/hold")
            assert await api.memories("ana") == []
        await (asyncio.sleep(1) if store == "temporal" else eventually(is_retrying))
        assert not (await state()).get("receipt")

    async def receipt():
        return (await state()).get("receipt")

    assert (await eventually(receipt))["destroyed"]["audio"] == 1
