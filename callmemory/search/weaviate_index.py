"""Candidates from Weaviate, where each caller has a disposable shard.

Many processes work on one shard without locks. They only ever add to it, under ids that follow from
the content, and whoever finds it damaged retires its name and builds another.
"""

import asyncio
import hashlib
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID
from weakref import WeakKeyDictionary

import numpy as np

from callmemory.background import Background
from callmemory.errors import UnavailableError
from callmemory.search.catalog import Catalog, Mask, catalog_of
from callmemory.search.index import Probe
from callmemory.search.port import Claimed, Corpus, ShardRegistry
from callmemory.search.weaviate_store import Item, ShardMissingError, WeaviateStore
from callmemory.telemetry import metrics

_CANDIDATES = 32
_RECHECK_SECONDS = 60
_SYNC_ATTEMPTS = 4
_SETTLE_SECONDS = 0.05
_STALE_ALLOWANCE = 16
# The client encodes and decodes on the event loop, so a request is kept to a few milliseconds.
_BATCH = 64
# With BlockMax WAND on, Weaviate can drop a rare word's fresh matches once 100 objects match.
_KEYWORD_MATCHES = 100 - _STALE_ALLOWANCE


@dataclass
class _Shard:
    """What this process knows of the shard for one catalog."""

    ids: Sequence[UUID] = ()
    rows: dict[UUID, int] = field(default_factory=dict)
    stale: int = 0
    """How many of its objects are not in the catalog."""
    name: str | None = None
    """Set while the shard is believed to hold the whole catalog."""
    recheck_at: float = 0
    opening: asyncio.Task[Claimed | None] | None = None
    """Begun ahead, for the first sync."""
    syncing: asyncio.Task[str | None] | None = None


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
        self._shards: WeakKeyDictionary[Catalog, _Shard] = WeakKeyDictionary()
        self._background = Background()

    async def lay_out(self, corpus: Corpus) -> Catalog:
        # Naming and making a shard needs no catalog, and takes about as long.
        opening = self._background.start(self._open(corpus.profile_id, corpus.version))
        catalog = await catalog_of(corpus)
        self._shard(catalog).opening = opening
        self._start_sync(catalog)
        return catalog

    async def candidates(self, catalog: Catalog, probe: Probe) -> Mask:
        try:
            return await self._candidates(catalog, probe)
        except ShardMissingError:
            return await self._candidates(catalog, probe)

    async def sync(self, catalog: Catalog) -> None:
        await asyncio.shield(self._start_sync(catalog))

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
        await self._background.close()
        await self._store.close()

    def _shard(self, catalog: Catalog) -> _Shard:
        return self._shards.setdefault(catalog, _Shard())

    async def _candidates(self, catalog: Catalog, probe: Probe) -> Mask:
        shard = self._shard(catalog)
        if time.monotonic() >= shard.recheck_at:
            self._start_sync(catalog)
        name = shard.name or await asyncio.shield(self._start_sync(catalog))
        if name is None:
            return probe.admitted  # the records moved on a moment ago, and no shard is this one's
        admitted = np.flatnonzero(probe.admitted).tolist()
        wanted = min(max(_CANDIDATES, 2 * probe.limit), len(admitted))
        among = None if len(admitted) == len(catalog) else [shard.ids[row] for row in admitted]
        keywords = _hashed(_rarest(probe.keywords, catalog), catalog.keyword_key)
        try:
            owners = await self._store.search(
                name, probe.vector, keywords, among, wanted + shard.stale
            )
            if len(owners) < wanted:
                raise ShardMissingError  # or as good as: it has lost vectors since it was checked
        except UnavailableError:
            shard.name = None
            raise
        except asyncio.CancelledError:
            shard.recheck_at = 0  # too late, perhaps because Weaviate has crashed
            raise
        found = np.zeros(len(catalog), dtype=np.bool_)
        for object_id, owner in owners.items():
            if owner != catalog.profile_id:
                metrics.foreign_hits.inc()
            elif object_id in shard.rows:
                found[shard.rows[object_id]] = True
        return found & probe.admitted

    def _start_sync(self, catalog: Catalog) -> asyncio.Task[str | None]:
        shard = self._shard(catalog)
        if shard.syncing is None:
            shard.syncing = self._background.start(self._sync(catalog, shard))
        return shard.syncing

    async def _sync(self, catalog: Catalog, shard: _Shard) -> str | None:
        """The name of a shard that holds the whole catalog, or None if the catalog is outdated."""
        try:
            if not shard.ids:
                shard.ids = await asyncio.to_thread(_object_ids, catalog)
                shard.rows = {object_id: row for row, object_id in enumerate(shard.ids)}
            shard.name = await self._converge(catalog, shard)
        except UnavailableError:
            shard.name = None
            raise
        finally:
            # A failed task's traceback holds the catalog, which could then never be freed.
            shard.syncing = None
        shard.recheck_at = time.monotonic() + _RECHECK_SECONDS
        return shard.name

    async def _converge(self, catalog: Catalog, shard: _Shard) -> str | None:
        for _ in range(_SYNC_ATTEMPTS):
            try:
                claimed = await self._claim(catalog, shard)
                if claimed is None:
                    return None
                name, make_whole = (
                    claimed.name,
                    self._fill_new if claimed.is_new else self._complete,
                )
                if await make_whole(name, catalog, shard):
                    return name
            except ShardMissingError:
                continue  # dropped under us
            await self._registry.retire(name)
            await self._destroy([name])
        raise UnavailableError("index_unavailable", "The caller's shard could not be built.")

    async def _claim(self, catalog: Catalog, shard: _Shard) -> Claimed | None:
        try:
            ahead = await shard.opening if shard.opening else None
        finally:
            shard.opening = None
        # An older shard may have been dropped, or have moved on, while the catalog was made.
        if ahead and ahead.is_new:
            return ahead
        return await self._open(catalog.profile_id, catalog.version)

    async def _open(self, profile_id: str, version: str) -> Claimed | None:
        """Claim the caller's shard, and make it if it is new."""
        await self._store.ready()
        claimed = await self._registry.claim(profile_id, version, self._model)
        if claimed and claimed.is_new:
            await self._store.create(claimed.name)
        return claimed

    async def _fill_new(self, name: str, catalog: Catalog, shard: _Shard) -> bool:
        shard.stale = 0
        return await self._fill(name, catalog, shard, range(len(catalog)))

    async def _complete(self, name: str, catalog: Catalog, shard: _Shard) -> bool:
        """Add what the shard lacks. False if it has to be replaced."""
        try:
            size = await self._store.size(name)
        except ShardMissingError:
            await self._store.create(name)
            return await self._fill_new(name, catalog, shard)
        missing = await self._missing(name, catalog, shard, range(len(catalog)))
        shard.stale = max(0, size - (len(catalog) - len(missing)))
        if shard.stale > _STALE_ALLOWANCE:
            return False
        if missing and not await self._fill(name, catalog, shard, missing):
            return False
        # Writing an object again does not restore a vector that a crash lost. But a vector that
        # another process is writing just now will be there in a moment.
        if missing := await self._missing(name, catalog, shard, missing):
            await asyncio.sleep(_SETTLE_SECONDS)
        return not await self._missing(name, catalog, shard, missing)

    async def _missing(
        self, name: str, catalog: Catalog, shard: _Shard, rows: Sequence[int]
    ) -> list[int]:
        present: set[UUID] = set()
        for batch in _batches(rows):
            ids = [shard.ids[row] for row in batch]
            present |= await self._store.with_vectors(name, ids, catalog.vectors[0])
        return [row for row in rows if shard.ids[row] not in present]

    async def _fill(self, name: str, catalog: Catalog, shard: _Shard, rows: Sequence[int]) -> bool:
        # The shard exists by now. So either a deletion shows here, or it is yet to drop the shard.
        if not await self._registry.is_live(name):
            return False
        for batch in _batches(rows):
            await self._store.add(name, _items(catalog, shard.ids, batch))
        return True

    async def _destroy(self, names: Sequence[str]) -> None:
        if names:
            await self._store.drop(names)
            await self._registry.remove(names)


def _object_ids(catalog: Catalog) -> list[UUID]:
    """A memory whose wording changes is a new object, and the old one is left as stale."""
    key = catalog.keyword_key
    return [
        UUID(bytes=_digest(f"{memory.id} {memory.text} {words}".encode(errors="replace"), key, 16))
        for memory, words in zip(catalog.memories, catalog.keywords, strict=True)
    ]


def _items(catalog: Catalog, ids: Sequence[UUID], rows: Sequence[int]) -> list[Item]:
    return [
        Item(
            id=ids[row],
            owner=catalog.profile_id,
            keywords=_hashed(catalog.keywords[row].split(), catalog.keyword_key),
            vector=catalog.vectors[row],
        )
        for row in rows
    ]


def _rarest(keywords: Sequence[str], catalog: Catalog) -> Iterator[str]:
    """The most telling keywords, as many as match few enough. The ranking counts the rest."""
    matches = 0
    for frequency, keyword in sorted((catalog.frequency[k], k) for k in keywords):
        if matches and matches + frequency > _KEYWORD_MATCHES:
            return
        if frequency:
            matches += frequency
            yield keyword


def _hashed(keywords: Iterable[str], key: bytes) -> str:
    return " ".join(_digest(keyword.encode(), key, 6).hex() for keyword in keywords)


def _digest(data: bytes, key: bytes, size: int) -> bytes:
    return hashlib.blake2b(data, key=key, digest_size=size).digest()


def _batches(rows: Sequence[int]) -> Iterator[Sequence[int]]:
    return (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))
