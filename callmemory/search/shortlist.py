"""A search of a shard: what to ask Weaviate, and how to rank its answer once it is checked."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

import numpy as np

from callmemory.memories.memory import Memory
from callmemory.search.catalog import Catalog
from callmemory.search.keywords import digest, hashed, prefix_of
from callmemory.search.port import Entry, Filter, Hit, Shard, Vector
from callmemory.search.query import Query
from callmemory.search.ranking import GENERALITY, best_hits
from callmemory.search.tags import tags_asked

STALE_ALLOWANCE = 16
"""How many objects a shard may hold that are no longer in its corpus."""

_CANDIDATES = 32
# With BlockMax WAND on, Weaviate can drop a rare word's fresh matches once 100 objects match.
_KEYWORD_MATCHES = 100 - STALE_ALLOWANCE


def object_id(memory: Memory, keywords: str, key: bytes) -> UUID:
    """A memory whose wording changes is a new object, and the old one is left as stale."""
    return UUID(bytes=digest(f"{memory.id} {memory.text} {keywords}", key, 16))


@dataclass(frozen=True)
class Probe:
    """One hybrid query. Its keywords and tags are hashed."""

    vectors: Vector
    """One for each need. An object is as near as the nearest of them."""
    keywords: str
    tags: Sequence[Sequence[str]]
    limit: int


@dataclass(frozen=True)
class Candidate:
    id: UUID
    memory_id: str
    keywords: str
    """The hashes of its words and, on a second line, of its tags."""


@dataclass(frozen=True)
class ShardSearch:
    shard: Shard
    keyword_key: bytes
    query: Query
    vectors: Vector
    where: Filter
    limit: int

    def probe(self) -> Probe:
        statistics = self.shard.statistics
        asked = tags_asked(self.where, statistics)
        return Probe(
            self.vectors - GENERALITY * statistics.centre_vector,
            " ".join(self._telling_keywords()),
            [hashed(tags, self.keyword_key).split() for tags in asked],
            self._wanted,
        )

    def best(self, found: Sequence[Candidate], entries: Mapping[str, Entry]) -> list[Hit] | None:
        """`entries` are what the records vouch for. None if only the whole corpus can tell."""
        keywords = {
            one.memory_id: one.keywords.partition("\n")[0]
            for one in found
            if (entry := entries.get(one.memory_id))
            and one.id == object_id(entry.memory, one.keywords, self.keyword_key)
        }
        admitted = [entries[i] for i in keywords if self.where.admits(entries[i].memory)]
        if len(admitted) < self.limit and len(found) == self._wanted:
            return None  # What the tags wrongly let through may have crowded out the rest.
        if not admitted:
            return []
        catalog = Catalog(admitted, keywords, self.keyword_key, self.shard.statistics)
        every = np.ones(len(catalog), dtype=np.bool_)
        return best_hits(catalog, self.query, self.vectors, every, self.limit)

    @property
    def _wanted(self) -> int:
        return max(_CANDIDATES, 2 * self.limit) + self.shard.stale

    def _telling_keywords(self) -> Iterator[str]:
        """The rarest, as many as match few enough. The ranking counts the rest."""
        needs = self.query.needs
        stems = dict.fromkeys(stem for need in needs for stem in need.stems)
        dates = dict.fromkeys(k for need in needs for p in need.periods for k in p.keywords())
        # Whatever has a stem has its prefix too, so the prefix says how much the pair matches.
        groups = [(stem, prefix_of(stem)) for stem in stems] + [(date,) for date in dates]
        hashes = [hashed(group, self.keyword_key) for group in groups]
        common, matches = self.shard.statistics.vocabulary.common, 0
        for frequency, group in sorted((common.get(h.split()[-1], 0), h) for h in hashes):
            if matches and matches + frequency > _KEYWORD_MATCHES:
                return
            matches += frequency
            yield group
