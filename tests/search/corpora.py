"""Memories, corpora and searchers for the tests of search."""

import asyncio
import secrets
from datetime import UTC, datetime, timedelta
from functools import cache

from callmemory.memories.memory import Evidence, Kind, Memory
from callmemory.search.embedding import Embedder
from callmemory.search.port import Corpus, Entry, Filter
from callmemory.search.query import Query
from callmemory.search.searcher import Searcher
from callmemory.search.shortlist import ShardSearch
from callmemory.search.weaviate_index import WeaviateIndex
from callmemory.values import new_id

NOW = datetime(2026, 3, 11, 15, tzinfo=UTC)
COLLECTION = "SearchTests"
EVERYDAY = (
    "Is allergic to peanuts",
    "Prefers an aisle seat on long flights",
    "Wants invoices sent by email",
    "Has a golden retriever called Biscuit",
    "Drives a blue Volvo estate",
    "Asked to be called only in the evening",
    "Uses a wheelchair and needs step-free access",
    "Moved to Leeds for a nursing job",
)

embedder = cache(Embedder.load)


def memory(text, *, days_ago=1, source="voice", **fields):
    """`fields` are those of a memory and of its evidence."""
    evidence = {name: fields.pop(name) for name in Evidence.model_fields.keys() & fields.keys()}
    said = Evidence(
        said_at=NOW - timedelta(days=days_ago), source=source, **{"call_ref": new_id(), **evidence}
    )
    return Memory(
        id=new_id(), text=text, evidence=(said,), stored_at=NOW, **{"kind": Kind.FACT, **fields}
    )


def entries(items):
    memories = [memory(item) if isinstance(item, str) else item for item in items]
    return list(map(Entry, memories, embedder().embed_statements(memories)))


def corpus_of(*items):
    return Corpus(new_id(), "1", secrets.token_bytes(32), entries(items))


def revised(corpus, *added, keep=slice(None)):
    kept = [*corpus.entries[keep], *entries(added)]
    return Corpus(corpus.profile_id, new_id(), corpus.keyword_key, kept)


def parcels(count):
    return [f"The parcel for order {1000 + number} was delivered" for number in range(count)]


def searcher_on(server, registry, collection=COLLECTION, **overrides):
    address = {"url": server.url, "grpc_address": server.grpc_address, "api_key": server.api_key}
    index = WeaviateIndex(
        **address | overrides, collection=collection, registry=registry, model=embedder().name
    )
    return Searcher(embedder(), index)


async def search(searcher, corpus, query, *, limit=6, shard=None, **where):
    """The hits. With Weaviate they come through the `shard`, which is first built if not given."""
    query = Query.from_text(query, NOW) if isinstance(query, str) else query
    if not (shard := shard or await searcher.sync(corpus)):
        deadline = asyncio.get_running_loop().time() + 20
        found = await searcher.search(corpus, query, Filter(**where), limit, deadline=deadline)
        assert not found.degraded
        return found.hits
    vectors = await searcher.embed(query.texts)
    asked = ShardSearch(shard, corpus.keyword_key, query, vectors, Filter(**where), limit)
    candidates = await searcher.candidates(corpus.profile_id, asked)
    by_id = {entry.memory.id: entry for entry in corpus.entries}
    return None if candidates is None else asked.best(candidates, by_id)


async def texts(searcher, corpus, query, **options):
    return [hit.memory.text for hit in await search(searcher, corpus, query, **options)]


async def is_whole(searcher, corpus, shard):
    return await searcher.is_whole(corpus.profile_id, corpus.version, shard)
