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
from callmemory.search.catalog import Catalog
from callmemory.search.embedding import Embedder
from callmemory.search.index import Index, LocalIndex
from callmemory.search.port import Corpus, Filter, Found, Vector
from callmemory.search.query import Query
from callmemory.search.ranking import KeywordScores, Ranking

if TYPE_CHECKING:
    from callmemory.search.weaviate_index import WeaviateIndex

_FALLBACK_SECONDS = 0.02
"""Kept back from a deadline, for the local index to answer in."""


class Searcher:
    def __init__(self, embedder: Embedder, remote: "WeaviateIndex | None") -> None:
        self._embedder = embedder
        self._remote = remote
        self._local = LocalIndex()
        self._index: Index = remote or self._local
        self._catalogs: WeakKeyDictionary[Corpus, asyncio.Task[Catalog]] = WeakKeyDictionary()
        self._background = Background()
        # Threads of its own, so that a query never queues behind bulk work.
        self._query_threads = ThreadPoolExecutor(4, thread_name_prefix="query")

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
        """The best hits first, by `deadline` on the loop's clock. An outage only degrades it."""
        if not corpus.entries or limit < 1:
            return Found([])
        embedding = expected or self.embed([need.text for need in query.needs])
        try:
            async with asyncio.timeout_at(deadline):
                catalog = await self._catalog(corpus)
                admitted = catalog.admitted(where)
                if not admitted.any():
                    return Found([])
                by_keywords = [KeywordScores.of(catalog, need, admitted) for need in query.needs]
                vectors = await embedding
        except TimeoutError:
            return Found([], degraded=True)
        finally:
            embedding.cancel()

        ranking = Ranking(catalog, by_keywords, vectors, admitted)
        probe = ranking.probe(limit)
        try:
            async with asyncio.timeout_at(deadline - _FALLBACK_SECONDS):
                return Found(ranking.best(await self._index.candidates(catalog, probe), limit))
        except (TimeoutError, UnavailableError):
            candidates = await self._local.candidates(catalog, probe)
            return Found(ranking.best(candidates, limit), degraded=True)

    async def sync(self, corpus: Corpus) -> None:
        """Make the caller's shard match the corpus. Raises `UnavailableError`."""
        if self._remote and corpus.entries:
            await self._remote.sync(await self._catalog(corpus))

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
            task = Context().run(self._background.start, self._index.lay_out(corpus))
            self._catalogs[corpus] = task
        return await asyncio.shield(task)
