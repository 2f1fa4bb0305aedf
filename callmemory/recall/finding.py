"""Finding the memories that a recall asks for: through the caller's shard, or else in process."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from callmemory.errors import UnavailableError
from callmemory.memories.cache import MemoryCache, keyword_key
from callmemory.memories.memory import Memory
from callmemory.recall.block import SPARE_HITS
from callmemory.recall.brief import newest_first
from callmemory.recall.excerpts import Excerpts
from callmemory.recall.shards import CallerShards, Indexed
from callmemory.search.port import Entry, Filter, Found, Hit, Vector
from callmemory.search.query import Query
from callmemory.search.searcher import Searcher
from callmemory.search.shortlist import ShardSearch
from callmemory.telemetry import metrics
from callmemory.tenants.tenant import Tenant

_WEAVIATE_SHARE = 0.5
"""Of the time that is left. The rest is for the local index, which may have a profile to load."""


@dataclass(frozen=True)
class Wanted:
    tenant: Tenant
    profile_id: str
    query: Query | None
    """With none, the newest."""
    where: Filter
    limit: int
    needs_essentials: bool
    deadline: float
    vectors: asyncio.Future[Vector] | None
    """The query's, if they are already being made."""


@dataclass(frozen=True)
class Findings:
    found: Found
    essentials: Sequence[Memory] = ()
    """If they were needed, at least the names, the pinned memories and the constraints."""


class MemoryFinder:
    def __init__(
        self, cache: MemoryCache, excerpts: Excerpts, shards: CallerShards, searcher: Searcher
    ) -> None:
        self._cache = cache
        self._excerpts = excerpts
        self._shards = shards
        self._searcher = searcher

    async def find(self, wanted: Wanted) -> Findings:
        try:
            findings = await self._by_shard(wanted) if self._searcher.has_shards else None
        except (TimeoutError, UnavailableError):
            self._shards.doubt(wanted.profile_id)
            return await self._in_process(wanted, has_failed=True)
        if findings is None:
            return await self._in_process(wanted)
        metrics.searches.labels("weaviate").inc()
        return findings

    async def _by_shard(self, wanted: Wanted) -> Findings | None:
        if wanted.query is None and wanted.where != Filter():
            return None
        known = self._shards.last_seen(wanted.tenant, wanted.profile_id)
        if known and (findings := await self._through(known, wanted)):
            return findings
        current = await self._shards.look_up(wanted.tenant, wanted.profile_id)
        if current is None or (known and known.is_same_as(current)):
            return None
        return await self._through(current, wanted)

    async def _through(self, indexed: Indexed, wanted: Wanted) -> Findings | None:
        digest = indexed.digest
        if wanted.query is None:
            newest = digest.newest[: wanted.limit + SPARE_HITS]
            if (entries := await self._read(indexed, wanted, newest)) is None:
                return None
            hits: list[Hit] | None = [Hit(memory) for memory in _among(entries, newest)]
        else:
            embedding = wanted.vectors or self._searcher.embed(wanted.query.texts)
            key = keyword_key(indexed.version.profile)
            search = ShardSearch(
                digest.shard, key, wanted.query, await embedding, wanted.where, wanted.limit
            )
            async with asyncio.timeout(_weaviate_seconds(wanted)):
                candidates = await self._searcher.candidates(wanted.profile_id, search)
            if candidates is None:
                return None
            ids = [one.memory_id for one in candidates if one.memory_id not in digest.outdated]
            if (entries := await self._read(indexed, wanted, ids)) is None:
                return None
            hits = search.best(candidates, entries)
        return None if hits is None else Findings(Found(hits), _among(entries, digest.essentials))

    async def _read(
        self, indexed: Indexed, wanted: Wanted, ids: Sequence[str]
    ) -> Mapping[str, Entry] | None:
        essentials = indexed.digest.essentials if wanted.needs_essentials else ()
        return await self._excerpts.read(wanted.tenant, indexed.version, [*ids, *essentials])

    async def _in_process(self, wanted: Wanted, *, has_failed: bool = False) -> Findings:
        snapshot = await self._cache.get(wanted.tenant, wanted.profile_id)
        if snapshot is None or snapshot.consent.refuses_memory or not snapshot.corpus.entries:
            return Findings(Found([]))
        metrics.searches.labels("local").inc()
        if wanted.query is None:
            newest = newest_first(filter(wanted.where.admits, snapshot.memories))
            return Findings(Found([Hit(memory) for memory in newest]), snapshot.memories)
        if self._searcher.has_shards:
            self._shards.check_soon(wanted.tenant, wanted.profile_id)
        searching = self._searcher.search(
            snapshot.corpus,
            wanted.query,
            wanted.where,
            wanted.limit,
            deadline=wanted.deadline,
            expected=wanted.vectors,
        )
        if self._searcher.has_shards:
            # The answer is as good as Weaviate's would be, but an outage must not go unnoticed.
            found, is_up = await asyncio.gather(searching, self._is_up(wanted, has_failed))
            found = Found(found.hits, found.degraded or not is_up)
        else:
            found = await searching
        return Findings(found, snapshot.memories if wanted.needs_essentials else ())

    async def _is_up(self, wanted: Wanted, has_failed: bool) -> bool:
        return not has_failed and await self._searcher.is_answering(_weaviate_seconds(wanted))


def _among(entries: Mapping[str, Entry], ids: Sequence[str]) -> list[Memory]:
    return [entries[memory_id].memory for memory_id in ids if memory_id in entries]


def _weaviate_seconds(wanted: Wanted) -> float:
    return _WEAVIATE_SHARE * (wanted.deadline - asyncio.get_running_loop().time())
