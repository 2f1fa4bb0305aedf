"""Search within a deadline, and the upkeep of the index behind it."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from datetime import datetime
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from callmemory.background import Background
from callmemory.errors import UnavailableError
from callmemory.search.catalog import Catalog, catalog_of
from callmemory.search.embedding import Embedder
from callmemory.search.port import Corpus, Filter, Found, Shard, Vector
from callmemory.search.query import Query
from callmemory.search.ranking import best_hits
from callmemory.search.shortlist import Candidate, ShardSearch

if TYPE_CHECKING:
    from callmemory.search.weaviate_index import WeaviateIndex


class Searcher:
    def __init__(self, embedder: Embedder, remote: "WeaviateIndex | None") -> None:
        self._embedder = embedder
        self._remote = remote
        self._catalogs: WeakKeyDictionary[Corpus, asyncio.Task[Catalog]] = WeakKeyDictionary()
        self._background = Background()
        # Threads of its own, so that a query never queues behind bulk work.
        self._query_threads = ThreadPoolExecutor(4, thread_name_prefix="query")

    @property
    def has_shards(self) -> bool:
        return self._remote is not None

    def embed(self, texts: Sequence[str]) -> asyncio.Future[Vector]:
        loop = asyncio.get_running_loop()
        return loop.run_in_executor(self._query_threads, self._embedder.embed, texts)

    async def search(
        self,
        corpus: Corpus,
        query: Query,
        where: Filter,
        limit: int,
        *,
        deadline: float,
        expected: asyncio.Future[Vector] | None = None,
    ) -> Found:
        """The local index: the best of the whole corpus, by `deadline` on the loop's clock."""
        if not corpus.entries or limit < 1:
            return Found([])
        embedding = expected or self.embed(query.texts)
        try:
            async with asyncio.timeout_at(deadline):
                catalog = await self._catalog(corpus)
                admitted = catalog.admitted(where)
                if not admitted.any():
                    return Found([])
                vectors = await embedding
        except TimeoutError:
            return Found([], degraded=True)
        finally:
            embedding.cancel()
        return Found(best_hits(catalog, query, vectors, admitted, limit))

    async def candidates(self, profile_id: str, search: ShardSearch) -> list[Candidate] | None:
        """One hybrid query. None if the shard is gone or damaged. Raises `UnavailableError`."""
        if self._remote is None:
            return None
        return await self._remote.candidates(profile_id, search.shard, search.probe())

    async def sync(self, corpus: Corpus) -> Shard | None:
        """Make the caller's shard match the corpus, unless that is empty or outdated.

        Raises `UnavailableError`.
        """
        if self._remote and corpus.entries:
            return await self._remote.sync(corpus, await self._catalog(corpus))
        return None

    async def is_whole(self, profile_id: str, version: str, shard: Shard) -> bool:
        """Whether it still has every vector. Marks it as used. Raises `UnavailableError`."""
        return self._remote is not None and await self._remote.is_whole(profile_id, version, shard)

    async def is_answering(self, seconds: float) -> bool:
        if self._remote:
            try:
                async with asyncio.timeout(seconds):
                    await self._remote.ping()
            except (TimeoutError, UnavailableError):
                return False
        return True

    async def drop(self, profile_id: str) -> list[str]:
        """Destroy the caller's shards, and name them. Raises `UnavailableError`."""
        return await self._remote.drop(profile_id) if self._remote else []

    async def count_shards(self, names: Sequence[str]) -> int:
        """How many of these shards Weaviate still has."""
        return await self._remote.count_shards(names) if self._remote else 0

    async def sweep(self, unused_since: datetime) -> int:
        """Drop idle shards and those that no record names, and count them."""
        return await self._remote.sweep(unused_since) if self._remote else 0

    async def check(self) -> None:
        """Raises `UnavailableError` unless the index is ready."""
        if self._remote:
            await self._remote.check()

    async def close(self) -> None:
        await self._background.close()
        self._query_threads.shutdown(wait=False, cancel_futures=True)
        if self._remote:
            await self._remote.close()

    async def _catalog(self, corpus: Corpus) -> Catalog:
        task = self._catalogs.get(corpus)
        if task is None:
            # The task is kept, and would keep alive the context of the request that began it.
            task = Context().run(self._background.start, catalog_of(corpus))
            self._catalogs[corpus] = task
        return await asyncio.shield(task)
