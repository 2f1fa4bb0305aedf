"""What holds for both indexes."""

import asyncio
import gc
import weakref
from contextvars import ContextVar
from datetime import timedelta

import pytest

from callmemory.calls.conversation import Speech
from callmemory.memories.memory import Kind
from callmemory.search.port import Filter
from callmemory.search.query import Query
from callmemory.search.searcher import Searcher
from tests.search.corpora import (
    EVERYDAY,
    NOW,
    corpus_of,
    embedder,
    memory,
    parcels,
    revised,
    search,
    searcher_on,
    texts,
)
from tests.support.shards import InMemoryShards


@pytest.fixture(scope="module")
def servers(weaviate_server, queueing_weaviate_server):
    return {"weaviate": weaviate_server, "async_indexing": queueing_weaviate_server}


@pytest.fixture(scope="module", params=["local", "weaviate", "async_indexing"])
async def searcher(request, servers):
    server = servers.get(request.param)
    searcher = searcher_on(server, InMemoryShards()) if server else Searcher(embedder(), None)
    yield searcher
    await searcher.close()


@pytest.fixture(scope="module")
def everyday():
    return corpus_of(*EVERYDAY, *parcels(40))


def dialogue(*lines):
    roles = ("caller", "agent") * len(lines)
    return Query.from_turns(
        [Speech(role=r, text=t) for r, t in zip(roles, lines, strict=False)], NOW
    )


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("any dietary restrictions?", "peanuts"),
        ("do they own a pet", "retriever"),
        ("what car", "Volvo"),
        ("mobility", "wheelchair"),
        ("BISCUIT", "Biscuit"),
        ("invoicing", "invoices"),
        ("1027", "1027"),
    ],
)
async def test_finds_by_meaning_and_by_word(searcher, everyday, query, expected):
    assert expected in (await texts(searcher, everyday, query))[0]


async def test_hits_are_limited_and_scored_best_first(searcher, everyday):
    found = await search(searcher, everyday, "parcel", limit=30)
    scores = [hit.score for hit in found]
    assert len(scores) == 30
    assert scores == sorted(scores, reverse=True)
    assert 0 < scores[-1] < scores[0] <= 1


async def test_a_rare_word_among_many_fresh_matches(searcher):
    corpus = corpus_of(*parcels(150), memory("Left a note", quote="the parcel goes to Zyxwick"))
    assert "Left a note" in await texts(searcher, corpus, "parcel order delivered Zyxwick")


async def test_a_script_without_spaces(searcher):
    corpus = corpus_of("東京に住んでいます", "寿司が好きです", "犬を飼っています", *EVERYDAY)
    assert (await texts(searcher, corpus, "寿司は好き？"))[0] == "寿司が好きです"


async def test_unrelated_memories_are_left_out(searcher):
    assert await texts(searcher, corpus_of(*EVERYDAY[:2]), "who won the 1966 world cup") == []


async def test_a_constraint_is_never_ruled_irrelevant(searcher):
    allergy = memory(EVERYDAY[0], kind=Kind.CONSTRAINT)
    assert allergy.text in await texts(searcher, corpus_of(allergy), "ordering dinner")


@pytest.mark.parametrize("query", ["", "the", "?!", "\ud83d\x00", "a " * 100_000], ids=len)
async def test_odd_queries_and_memories_are_no_error(searcher, query):
    assert len(await texts(searcher, corpus_of("it is", "🥜"), query)) <= 2


async def test_nothing_to_search(searcher, everyday):
    await searcher.sync(corpus_of())
    assert await texts(searcher, corpus_of(), "peanuts") == []
    assert await texts(searcher, everyday, "peanuts", agent_id="nobody") == []


async def test_filters_apply_before_the_limit(searcher):
    old = memory("Complained about a courier", days_ago=30, agent_id="billing")
    corpus = corpus_of(*parcels(60), old)
    then = old.confirmed_at
    query = "parcel delivered"
    assert await texts(searcher, corpus, query, agent_id="billing") == [old.text]
    assert await texts(searcher, corpus, query, since=then, until=then + timedelta(1)) == [old.text]
    assert await texts(searcher, corpus, query, until=then) == []


@pytest.mark.parametrize("when", ["on 10 January", "in January 2026", "two months ago"])
async def test_a_date_in_the_query_favours_that_time(searcher, when):
    meant = memory("Reported a fault with the router", days_ago=60)
    others = [memory("Reported a fault", days_ago=days) for days in (2, 120, 400)]
    corpus = corpus_of(meant, *others)
    assert (await texts(searcher, corpus, f"the fault reported {when}"))[0] == meant.text


async def test_summaries_are_searched_with_memories(searcher):
    summary = memory("Rang about a leaking boiler", kind=Kind.SUMMARY)
    assert (await texts(searcher, corpus_of(summary, *EVERYDAY), "heating"))[0] == summary.text


async def test_the_need_is_found_among_small_talk(searcher, everyday):
    query = dialogue(
        "Sorry, I was out walking in the rain.",
        "No trouble. How can I help?",
        "Which seat do I usually book?",
        "One moment, my computer is slow this evening.",
        "That's fine, I'm making a sandwich.",
        "Thanks for waiting.",
    )
    assert "aisle" in (await texts(searcher, everyday, query))[0]


async def test_the_later_of_two_needs_comes_first(searcher, everyday):
    seat, bills = "Which seat do I prefer on flights?", "Where are my invoices sent?"
    for first, second, expected in [(seat, bills, "invoices"), (bills, seat, "aisle")]:
        query = dialogue(first, "Let me see.", "Thanks.", "Anything else?", second)
        assert expected in (await texts(searcher, everyday, query))[0]


async def test_changes_show_at_once(searcher):
    before = corpus_of("Drives a van", *EVERYDAY[:3])
    assert (await texts(searcher, before, "vehicle"))[0] == "Drives a van"
    after = revised(before, "Rides a motorbike", keep=slice(1, None))
    found = await texts(searcher, after, "vehicle")
    assert found[0] == "Rides a motorbike"
    assert "Drives a van" not in found


async def test_callers_searching_at_once_stay_apart(searcher):
    corpora = [corpus_of(f"Has locker {number}") for number in range(12)]
    found = await asyncio.gather(*(texts(searcher, corpus, "locker") for corpus in corpora))
    assert found == [[f"Has locker {number}"] for number in range(12)]


async def test_a_passed_deadline_degrades(searcher):
    query = Query.from_text("peanuts", NOW)
    assert (await searcher.search(corpus_of(*EVERYDAY), query, Filter(), 6, deadline=0)).degraded


async def test_nothing_outlives_its_corpus(searcher):
    corpus = corpus_of(*EVERYDAY)
    await texts(searcher, corpus, "peanuts")
    remembered = weakref.ref(corpus.entries[0].memory)
    del corpus
    await asyncio.sleep(0.05)
    gc.collect()
    gc.collect()
    assert remembered() is None


async def test_a_corpus_does_not_keep_the_request_that_first_searched_it(searcher):
    corpus, held = corpus_of(*EVERYDAY), ContextVar("held")

    async def request():
        held.set(asyncio.Event())
        await texts(searcher, corpus, "peanuts")
        return weakref.ref(held.get())

    of_the_request = await asyncio.create_task(request())
    await asyncio.sleep(0.05)
    gc.collect()
    assert of_the_request() is None
