"""Candidates from Weaviate, where each caller has a disposable shard.

Many processes work on one shard without locks. They only ever add to it, under ids that follow from
the content, and whoever finds it damaged retires its name and builds another.
"""

import asyncio
from collections.abc import Iterator, Sequence
from datetime import datetime
from uuid import UUID

from callmemory.errors import UnavailableError
from callmemory.search.catalog import Catalog
from callmemory.search.keywords import hashed
from callmemory.search.port import Claimed, Corpus, Shard, ShardRegistry
from callmemory.search.shortlist import STALE_ALLOWANCE, Candidate, Probe, object_id
from callmemory.search.tags import tags_of
from callmemory.search.weaviate_store import Item, ShardMissingError, WeaviateStore
from callmemory.telemetry import metrics

_SYNC_ATTEMPTS = 4
_SETTLE_SECONDS = 1
_QUEUE_POLL_SECONDS, _QUEUE_POLLS = 0.25, 80
# The client encodes and decodes on the event loop, so a request is kept to a few milliseconds.
_BATCH = 64


class WeaviateIndex:
    def __init__(
        self,
        *,
        url: str,
        grpc_address: str | None,
        api_key: str | None,
        collection: str,
        registry: ShardRegistry,
        model: str,
    ) -> None:
        self._store = WeaviateStore(
            url=url, grpc_address=grpc_address, api_key=api_key, collection=collection
        )
        self._registry = registry
        self._model = model

    async def candidates(
        self, profile_id: str, shard: Shard, probe: Probe
    ) -> list[Candidate] | None:
        if not all(probe.tags):
            return []
        try:
            found = await self._store.search(shard.name, probe)
        except ShardMissingError:
            return None
        if not probe.tags and len(found) < min(probe.limit, shard.size - shard.stale):
            return None  # It has lost vectors since it was checked
        metrics.foreign_hits.inc(sum(owner != profile_id for owner, _ in found))
        return [candidate for owner, candidate in found if owner == profile_id]

    async def is_whole(self, profile_id: str, version: str, shard: Shard) -> bool:
        if await self._registry.claim(profile_id, version, self._model) != Claimed(shard.name):
            return False
        try:
            return await self._store.has_vectors(shard.name, shard.size, shard.statistics)
        except ShardMissingError:
            return False

    async def sync(self, corpus: Corpus, catalog: Catalog) -> Shard | None:
        """A shard in which a search finds the whole corpus, or None if the corpus is outdated."""
        items = await asyncio.to_thread(_items, corpus.profile_id, catalog)
        for _ in range(_SYNC_ATTEMPTS):
            try:
                claimed = await self._open(corpus.profile_id, corpus.version)
                if claimed is None:
                    return None
                stale = await self._complete(claimed, items)
            except ShardMissingError:
                continue  # dropped under us
            if stale is not None:
                return Shard(name=claimed.name, stale=stale, statistics=catalog.statistics())
            await self._registry.retire(claimed.name)
            await self._destroy([claimed.name])
        raise UnavailableError("index_unavailable", "The caller's shard could not be built.")

    async def drop(self, profile_id: str) -> list[str]:
        names = await self._registry.retire_all(profile_id)
        await self._destroy(names)
        return names

    async def count_shards(self, names: Sequence[str]) -> int:
        return sum([await self._store.exists(name) for name in names])

    async def sweep(self, unused_since: datetime) -> int:
        # Weaviate is read first: a name is recorded before its shard is made, so a shard that is
        # being built cannot be taken for an orphan.
        present = await self._store.shards()
        orphans = present - await self._registry.names()
        idle = await self._registry.retire_idle(unused_since)
        await self._destroy([*orphans, *idle])
        return len(orphans) + len(idle)

    async def check(self) -> None:
        await self._store.check()

    async def ping(self) -> None:
        await self._store.ping()

    async def close(self) -> None:
        await self._store.close()

    async def _open(self, profile_id: str, version: str) -> Claimed | None:
        """Claim the caller's shard, and make it if it is new."""
        await self._store.ready()
        claimed = await self._registry.claim(profile_id, version, self._model)
        if claimed and claimed.is_new:
            await self._store.create(claimed.name)
        return claimed

    async def _complete(self, claimed: Claimed, items: Sequence[Item]) -> int | None:
        """Add what the shard lacks, and count its stale objects. None if it must be replaced."""
        name = claimed.name
        size = 0 if claimed.is_new else await self._size(name)
        missing = await self._missing(name, items) if size else items
        stale = max(0, size - (len(items) - len(missing)))
        if stale:
            # An object is there before its vector is, so these may be another process's writes.
            for batch in _batches(missing):
                stale = max(0, stale - await self._store.size(name, among=batch))
        if stale > STALE_ALLOWANCE or not await self._fill(name, missing):
            return None
        # Writing an object again does not restore a vector that a crash lost. But a vector that
        # another process is writing just now will be there in a moment.
        if missing := await self._missing(name, missing):
            await asyncio.sleep(_SETTLE_SECONDS)
            await self._until_indexed(name)
            if await self._missing(name, missing):
                return None
        return max(0, await self._store.size(name) - len(items)) if stale else 0

    async def _size(self, name: str) -> int:
        """Once what has been written to it can be found."""
        try:
            size = await self._store.size(name)
        except ShardMissingError:
            await self._store.create(name)
            return 0
        await self._until_indexed(name)
        return size

    async def _until_indexed(self, name: str) -> None:
        """With `ASYNC_INDEXING`, vectors wait in a queue. That is no damage, however long it is."""
        for _ in range(_QUEUE_POLLS):
            if not await self._store.is_indexing(name):
                return
            await asyncio.sleep(_QUEUE_POLL_SECONDS)
        raise UnavailableError("index_unavailable", "Weaviate is behind with its indexing.")

    async def _missing(self, name: str, items: Sequence[Item]) -> Sequence[Item]:
        present: set[UUID] = set()
        for batch in _batches(items):
            present |= await self._store.with_vectors(name, batch)
        return [item for item in items if item.id not in present]

    async def _fill(self, name: str, items: Sequence[Item]) -> bool:
        if not items:
            return True
        # The shard exists by now. So either a deletion shows here, or it is yet to drop the shard.
        if not await self._registry.is_live(name):
            return False
        for batch in _batches(items):
            await self._store.add(name, batch)
        await self._until_indexed(name)
        return True

    async def _destroy(self, names: Sequence[str]) -> None:
        if names:
            await self._store.drop(names)
            await self._registry.remove(names)


def _items(profile_id: str, catalog: Catalog) -> list[Item]:
    items, key = [], catalog.keyword_key
    for memory, words, vector in zip(
        catalog.memories, catalog.keywords, catalog.vectors, strict=True
    ):
        keywords = f"{words}\n{hashed(tags_of(memory), key)}"
        items.append(
            Item(object_id(memory, keywords, key), memory.id, keywords, profile_id, vector)
        )
    return items


def _batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))
