"""Knowing whether a caller has a shard that a recall can use, and seeing to it that they do."""

import asyncio
from contextvars import Context
from dataclasses import dataclass
from datetime import datetime, timedelta

from cachetools import TTLCache

from callmemory.background import Background
from callmemory.memories.cache import MemoryCache
from callmemory.recall.digest import Digest
from callmemory.recall.excerpts import Excerpts, Version
from callmemory.records.database import Database
from callmemory.search.searcher import Searcher
from callmemory.tenants.tenant import Tenant
from callmemory.values import now

_RECHECK_AFTER = timedelta(minutes=1)
_KEPT_SECONDS = 20
_MOST_KEPT = 2_000


@dataclass(frozen=True)
class Indexed:
    version: Version
    digest: Digest
    checked_at: datetime

    def is_same_as(self, other: "Indexed") -> bool:
        return (self.version.id, self.digest) == (other.version.id, other.digest)


class CallerShards:
    def __init__(
        self,
        database: Database,
        cache: MemoryCache,
        excerpts: Excerpts,
        searcher: Searcher,
        model: str,
    ) -> None:
        self._database = database
        self._cache = cache
        self._excerpts = excerpts
        self._searcher = searcher
        self._model = model
        self._known: TTLCache[str, Indexed] = TTLCache(_MOST_KEPT, _KEPT_SECONDS)
        self._doubted: TTLCache[str, bool] = TTLCache(_MOST_KEPT, _RECHECK_AFTER.total_seconds())
        self._checking: set[str] = set()
        self._background = Background()

    def last_seen(self, tenant: Tenant, profile_id: str) -> Indexed | None:
        """It may be outdated by now, which reading any memory through it will show."""
        known = self._known.get(profile_id)
        is_good = known and known.digest.holds(tenant.policy.retention_days, now())
        return known if is_good else None

    async def look_up(self, tenant: Tenant, profile_id: str) -> Indexed | None:
        self._known.pop(profile_id, None)
        if profile_id in self._doubted or not (indexed := await self._read(tenant, profile_id)):
            return None
        self._known[profile_id] = indexed
        # So that the caller's key leaves an idle process too.
        loop = asyncio.get_running_loop()
        loop.call_later(_KEPT_SECONDS + 1, self._known.expire, context=Context())
        if now() - indexed.checked_at > _RECHECK_AFTER:
            self.check_soon(tenant, profile_id)
        return indexed

    def doubt(self, profile_id: str) -> None:
        """A search of it failed, perhaps in a crash. It is not used again until it is checked."""
        self._known.pop(profile_id, None)
        self._doubted[profile_id] = True

    async def check(self, tenant: Tenant, profile_id: str) -> None:
        """Count the shard's vectors, and build it if need be. Raises `UnavailableError`."""
        indexed = await self._read(tenant, profile_id)
        if not indexed or not await self._searcher.is_whole(
            profile_id, indexed.version.id, indexed.digest.shard
        ):
            await self._build(tenant, profile_id)
        self._doubted.pop(profile_id, None)

    def check_soon(self, tenant: Tenant, profile_id: str) -> None:
        if profile_id not in self._checking:
            self._checking.add(profile_id)
            # In a context of its own, since it outlives the request.
            task = Context().run(self._background.start, self.check(tenant, profile_id))
            task.add_done_callback(lambda _: self._checking.discard(profile_id))

    async def aclose(self) -> None:
        await self._background.close()

    async def _read(self, tenant: Tenant, profile_id: str) -> Indexed | None:
        async with self._database.read() as records:
            profile = await records.profiles.get(profile_id)
            stored = await records.shards.digest(profile, self._model) if profile else None
            if profile is None or stored is None:
                return None
            version = await self._excerpts.version_of(records, tenant, profile)
        digest, used_at = Digest.model_validate_json(stored[0]), stored[1]
        if version is None or not digest.holds(tenant.policy.retention_days, now()):
            return None
        return Indexed(version, digest, used_at)

    async def _build(self, tenant: Tenant, profile_id: str) -> None:
        snapshot = await self._cache.get(tenant, profile_id)
        if snapshot is None or snapshot.consent.refuses_memory:
            return
        if shard := await self._searcher.sync(snapshot.corpus):
            digest = await asyncio.to_thread(Digest.of, snapshot, shard)
            async with self._database.write() as records:
                await records.shards.save_digest(
                    snapshot.profile, shard.name, digest.model_dump_json().encode()
                )
