"""Recall on Weaviate reads only its hits, and answers as the whole profile would."""

from collections import Counter
from contextlib import contextmanager
from datetime import timedelta

import pytest
from prometheus_client import REGISTRY
from sqlalchemy import select
from temporalio.api.enums.v1 import EventType

from callmemory.errors import UnavailableError
from callmemory.memories.cache import embedded
from callmemory.memories.memory import Kind
from callmemory.records.connection import Connection
from callmemory.records.tables import shards
from callmemory.search.weaviate_store import WeaviateStore
from callmemory.values import now
from tests.search.corpora import memory, parcels
from tests.support.stack import agent, eventually

NOTES = [
    {"text": "My name is Ana Reed", "field": "name", "value": "Ana Reed"},
    {"text": "Is a gold member", "pinned": True},
    {"text": "Is allergic to peanuts", "kind": "constraint", "occurred_at": "2025-02-01T10:00:00Z"},
    {"text": "Uses a wheelchair", "kind": "constraint", "about": "Priya"},
    {"text": "Owns a golden retriever called Biscuit", "occurred_at": "2026-01-05T10:00:00Z"},
    {
        "text": "Prefers an aisle seat on flights",
        "kind": "preference",
        "occurred_at": "2026-03-05T10:00:00Z",
        "agent_id": "travel",
        "metadata": {"crm": "7", "tier": 2, "legs": ["LHR"]},
    },
    *({"text": text, "occurred_at": "2026-03-05T08:00:00Z"} for text in parcels(40)),
]
DOG, SEAT = NOTES[4]["text"], NOTES[5]["text"]


class Ana:
    def __init__(self, stack, api, tenant):
        self.stack, self.api, self.tenant = stack, api, tenant
        self.id = stack.gateway.database.keyring.user_profile(tenant.id, "ana")

    @classmethod
    async def who_has(cls, stack, notes):
        api = await stack.api()
        await api.add("ana", *notes, reconcile=False)
        return cls(stack, api, await stack.gateway.access.tenant_named(api.tenant))

    async def index(self):
        await self.stack.worker.shards.check(self.tenant, self.id)

    async def recall(self, query=None, index="weaviate", **fields):
        with answered_by(index):
            context = await self.api.recall("ana", query, **fields)
        assert not context["degraded"]
        return texts(context)

    async def digests(self):
        own = select(shards.c.sealed).filter_by(profile_id=self.id)
        async with self.stack.gateway.database.engine.reading() as connection:
            return [row.sealed for row in await connection.rows(own) if row.sealed]


def texts(context):
    return [memory["text"] for memory in context["memories"]]


@contextmanager
def answered_by(index):
    def count():
        return REGISTRY.get_sample_value("callmemory_searches_total", {"index": index}) or 0

    before = count()
    yield
    assert count() == before + 1


@pytest.fixture(scope="module")
async def ana(production_stack):
    ana = await Ana.who_has(production_stack, NOTES)
    await ana.index()
    return ana


@pytest.fixture
async def changing(production_stack):
    """One who has just been recalled through her shard."""
    ana = await Ana.who_has(production_stack, NOTES[:6])
    await ana.index()
    assert (await ana.recall("her dog"))[0] == DOG
    return ana


@pytest.fixture
def no_copy(production_stack, monkeypatch):
    monkeypatch.setattr(production_stack.gateway.cache, "get", None)


async def test_a_recall_is_one_query_and_one_read(ana, no_copy, monkeypatch):
    await ana.recall("her dog")
    seen, rows, search = Counter(), Connection.rows, WeaviateStore.search

    async def counted_rows(self, statement, values=None):
        found = await rows(self, statement, values)
        if values and "profile_id" in values and values["profile_id"] == ana.id:
            seen.update(reads=1, rows=len(found))
        return found

    async def counted_search(*arguments):
        seen.update(queries=1)
        return await search(*arguments)

    monkeypatch.setattr(Connection, "rows", counted_rows)
    monkeypatch.setattr(WeaviateStore, "search", counted_search)
    assert (await ana.recall("her dog"))[0] == DOG
    assert seen == {"queries": 1, "reads": 1, "rows": 32}


async def test_the_essentials_stay_in_view(ana, no_copy):
    found = await ana.recall("parcel for order 1027", essentials=True)
    assert found[:2] == ["My name is Ana Reed", "Is a gold member"]
    assert {"Is allergic to peanuts", "Uses a wheelchair", parcels(40)[27]} <= set(found)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"kinds": ["preference", "decision"]}, [SEAT]),
        ({"agent_id": "travel"}, [SEAT]),
        ({"metadata": {"tier": 2.0, "legs": ["LHR"]}}, [SEAT]),
        ({"metadata": {"tier": 2, "crm": "8"}}, []),
        ({"metadata": {"legs": ["JFK"]}}, []),
        ({"since": "2025-03-01", "until": "2026-03-01"}, [DOG]),
        ({"until": "2020-01-01"}, []),
    ],
)
async def test_filters_apply_in_weaviate(ana, no_copy, where, expected):
    assert await ana.recall("parcel order delivered, seat, retriever", **where) == expected


async def test_what_a_filter_excludes_by_the_hour_crowds_nothing_out(ana):
    later = {"since": "2026-03-05T09:00:00Z", "until": "2026-03-06", "index": "local"}
    assert await ana.recall("parcel order delivered by flight", **later) == [SEAT]


async def test_the_newest_need_no_copy_either(ana, no_copy):
    assert (await ana.recall(limit=4))[3] == SEAT


async def test_a_call_is_greeted_indexed_and_answered_with_no_copy(production_stack, monkeypatch):
    ana = await Ana.who_has(production_stack, NOTES[:6])
    monkeypatch.setattr(production_stack.gateway.cache, "get", None)
    started = await ana.api.start("ana", speaker="Priya")
    assert f"{DOG} (about the account holder)" in started["context"]["text"]

    await eventually(ana.digests)
    call = f"/v1/calls/{started['call_id']}"
    await ana.api.say(started["call_id"], "Which seat do I get?", agent("Is it for a trip?"))
    with answered_by("weaviate"):
        assert (
            f"{SEAT} (about the account holder)" in (await ana.api.post(f"{call}/recall"))["text"]
        )

    handle = ana.stack.temporal.get_workflow_handle((await ana.api.get(call))["workflow_id"])
    events = [event.event_type for event in (await handle.fetch_history()).events]
    greeted = events.index(EventType.EVENT_TYPE_WORKFLOW_EXECUTION_UPDATE_COMPLETED)
    assert EventType.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED in events
    assert EventType.EVENT_TYPE_ACTIVITY_TASK_STARTED not in events[:greeted]


async def test_a_write_shows_at_once_and_reaches_the_shard(changing):
    before = await changing.digests()
    await changing.api.add("ana", "Plays the oboe", reconcile=False)
    assert (await changing.recall("music", index="local"))[0] == "Plays the oboe"

    async def has_caught_up():
        return await changing.digests() != before

    await eventually(has_caught_up)
    assert (await changing.recall("music"))[0] == "Plays the oboe"


async def test_a_shard_whose_search_failed_is_checked_before_it_is_used_again(
    changing, monkeypatch
):
    async def fail(*_):
        raise UnavailableError("index_unavailable", "Weaviate is unavailable.")

    with monkeypatch.context() as outage:
        outage.setattr(WeaviateStore, "search", fail)
        outage.setattr(WeaviateStore, "has_vectors", fail)
        context = await changing.api.recall("ana", "her dog")
        assert (texts(context)[0], context["degraded"]) == (DOG, True)
        await changing.recall("her dog", index="local")
    await changing.stack.gateway.shards.check(changing.tenant, changing.id)
    assert (await changing.recall("her dog"))[0] == DOG


async def test_an_old_wording_finds_nothing(changing):
    (dog,) = (m for m in await changing.api.memories("ana") if m["text"] == DOG)
    await changing.api.request("PATCH", f"/v1/users/ana/memories/{dog['id']}", {"text": "Is tall"})
    await changing.index()
    assert {DOG, "Is tall"}.isdisjoint(await changing.recall("retriever Biscuit", limit=1))


async def test_a_refusal_of_memory_holds_at_once(changing):
    await changing.api.request("PUT", "/v1/users/ana/hold")
    await changing.api.request("PUT", "/v1/users/ana/consent", {"memory": False})
    await changing.index()
    assert texts(await changing.api.recall("ana", "her dog", essentials=True)) == []


async def test_a_fence_hides_and_alters_what_a_hold_keeps_stored(changing):
    walks = {"text": "Walks each morning", "quote": "I walk my retriever Biscuit each morning"}
    await changing.api.add("ana", walks, reconcile=False)
    await changing.index()
    (dog,) = (m for m in await changing.api.memories("ana") if m["text"] == DOG)
    await changing.api.request("PUT", "/v1/users/ana/hold")
    forget = {"user_id": "ana", "scope": "memories", "memory_ids": [dog["id"]]}
    await changing.api.post("/v1/deletions", forget)
    assert await changing.digests() == []

    for index in ("local", "weaviate"):
        with answered_by(index):
            context = await changing.api.recall("ana", "morning walks with Biscuit")
        assert texts(context)[0] == walks["text"]
        assert "Biscuit" not in str(context)
        await changing.index()


async def test_what_expires_leaves_with_no_new_version(changing, monkeypatch):
    tomorrow = now() + timedelta(1)
    away = {"text": "Is away in Lisbon", "expires_at": tomorrow.isoformat()}
    await changing.api.add("ana", away, reconcile=False)
    await changing.index()
    assert (await changing.recall("Lisbon"))[0] == away["text"]
    monkeypatch.setattr("callmemory.memories.cache.now", lambda: tomorrow)
    assert away["text"] not in await changing.recall("Lisbon")


async def test_a_summary_that_a_memory_contradicts_is_not_served(changing):
    (home,) = await changing.api.add("ana", "Lives at 14 Mill Lane.", reconcile=False)
    summary = memory("Wants the router sent to 14 Mill Lane.", kind=Kind.SUMMARY)
    service = changing.stack.worker
    entries = await embedded(service.embedder, [summary.model_copy(update={"stored_at": now()})])
    async with service.database.write(lock=changing.id) as records:
        await records.profiles.advance(changing.id)
        await records.memories.save(await records.profiles.get(changing.id), entries)

    async def summaries():
        await changing.index()
        with answered_by("weaviate"):
            return (await changing.api.recall("ana", "router"))["summaries"]

    assert len(await summaries()) == 1
    moved = {"text": "Lives at 2 Oak Row."}
    await changing.api.request("PATCH", f"/v1/users/ana/memories/{home['id']}", moved)
    assert await summaries() == []
