"""Making vectors and shards again from the records. Safe beside running services, and to repeat."""

from datetime import timedelta

from callmemory.memories.cache import embedded
from callmemory.recall.shards import CallerShards
from callmemory.records.database import Database
from callmemory.records.embeddings import profiles_with_other_models, profiles_with_shards
from callmemory.search.embedding import Embedder
from callmemory.search.searcher import Searcher
from callmemory.tenants.access import Access
from callmemory.values import now


class Reindexing:
    def __init__(
        self,
        database: Database,
        access: Access,
        shards: CallerShards,
        searcher: Searcher,
        embedder: Embedder,
        shard_idle: timedelta,
    ) -> None:
        self._database = database
        self._access = access
        self._shards = shards
        self._searcher = searcher
        self._embedder = embedder
        self._shard_idle = shard_idle

    async def outdated_callers(self) -> list[str]:
        return await profiles_with_other_models(self._database.engine, self._embedder.name)

    async def embed_again(self, profile_id: str) -> int:
        """Says how many of the caller's memories had the vector of another model."""
        embedder = self._embedder
        while True:
            async with self._database.read() as records:
                profile = await records.profiles.get(profile_id)
                stored = await records.memories.of(profile_id)
            outdated = [entry.memory for entry in stored if entry.model != embedder.name]
            if profile is None or not outdated:
                return 0
            entries = await embedded(embedder, outdated)
            async with self._database.write(lock=profile_id) as records:
                # Or this could bring back what was changed or deleted since it was read.
                if await records.profiles.advance(profile_id, only_from=profile.version):
                    await records.memories.save(profile, entries)
                    return len(entries)

    async def active_callers(self) -> list[str]:
        """Those who have a shard, once idle and unrecorded ones have gone.

        Anybody else's is built when they next call.
        """
        await self._searcher.sweep(now() - self._shard_idle)
        return await profiles_with_shards(self._database.engine)

    async def rebuild_shard(self, profile_id: str) -> None:
        await self._searcher.drop(profile_id)
        async with self._database.read() as records:
            profile = await records.profiles.get(profile_id)
        if profile:
            await self._shards.check(await self._access.tenant(profile.tenant_id), profile_id)
