"""Memories laid out for ranking: a row for each, in every array."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from callmemory.background import in_thread_if
from callmemory.language.words import content_stems
from callmemory.memories.memory import Kind, Memory
from callmemory.search.dates import day_keyword, month_keyword, tells_when
from callmemory.search.keywords import Postings, hashed, latest_quote, with_prefixes
from callmemory.search.port import Corpus, Entry, Filter, Statistics, Vector

Mask = NDArray[np.bool_]

_MAX_CHARACTERS = 8000
# With fewer memories than this, their mean says little, so it counts for less than half.
_FEW_MEMORIES = 30
# A catalog up to this size takes a few milliseconds, and is made on the event loop.
_INLINE_MEMORIES, _INLINE_CHARACTERS = 40, 8000


class Catalog:
    """A whole corpus, or a few of its entries with the `statistics` of the whole.

    `keywords` are hashed, and by memory id. It does not keep its corpus alive.
    """

    def __init__(
        self,
        entries: Sequence[Entry],
        keywords: Mapping[str, str],
        keyword_key: bytes,
        statistics: Statistics | None = None,
    ) -> None:
        # Newest first, which is how ties are broken.
        entries = sorted(entries, key=lambda entry: entry.memory.confirmed_at, reverse=True)
        self.memories = [entry.memory for entry in entries]
        self.keyword_key = keyword_key
        self.keywords = [keywords[memory.id] for memory in self.memories]
        self._postings = Postings(self.keywords, statistics.vocabulary if statistics else None)

        self.vectors = np.array([entry.vector for entry in entries])
        self._centre = statistics.centre_vector if statistics else _centre(self.vectors)
        self.generality = np.vecdot(self.vectors, self._centre)
        """Similarity to the centre. A memory that has much of it resembles every query."""

        self.is_constraint = np.array([m.kind is Kind.CONSTRAINT for m in self.memories])
        self.is_summary = np.array([m.kind is Kind.SUMMARY for m in self.memories])
        first_rows: dict[object, int] = {}
        self.call_numbers = np.array(
            [first_rows.setdefault(_call_of(m), row) for row, m in enumerate(self.memories)]
        )

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        key = corpus.keyword_key
        keywords = {e.memory.id: hashed(_keywords(e.memory), key) for e in corpus.entries}
        catalog = cls(corpus.entries, keywords, key)
        _ = catalog.times, catalog.tells_when  # Now, while this may be off the event loop.
        return catalog

    def __len__(self) -> int:
        return len(self.memories)

    @cached_property
    def times(self) -> NDArray[np.float64]:
        return np.array(
            [(m.said_at.timestamp(), m.confirmed_at.timestamp()) for m in self.memories]
        )

    @cached_property
    def tells_when(self) -> Mask:
        return np.array([tells_when(_wording(memory)) for memory in self.memories])

    def statistics(self) -> Statistics:
        return Statistics(
            centre=self._centre.astype("<f4").tobytes(),
            vocabulary=self._postings.vocabulary(),
            oldest=self.memories[-1].confirmed_at,
            newest=self.memories[0].confirmed_at,
        )

    def admitted(self, where: Filter) -> Mask:
        if where == Filter():
            return np.ones(len(self), dtype=np.bool_)
        return np.array([where.admits(memory) for memory in self.memories])

    def keyword_scores(self, keywords: Sequence[str]) -> Vector:
        return self._postings.scores(hashed(keywords, self.keyword_key))


async def catalog_of(corpus: Corpus) -> Catalog:
    is_large = (
        len(corpus.entries) > _INLINE_MEMORIES
        or sum(len(_wording(entry.memory)) for entry in corpus.entries) > _INLINE_CHARACTERS
    )
    return await in_thread_if(is_large, lambda: Catalog.of(corpus))


def _centre(vectors: Vector) -> Vector:
    """The direction of the mean vector."""
    mean: Vector = vectors.mean(axis=0)
    weight = len(vectors) / (len(vectors) + _FEW_MEMORIES)
    return mean * (weight / (float(np.linalg.norm(mean)) or 1))


def _keywords(memory: Memory) -> list[str]:
    stems = content_stems(_wording(memory))
    return [*with_prefixes(stems), day_keyword(memory.said_at), month_keyword(memory.said_at)]


def _wording(memory: Memory) -> str:
    return f"{memory.text[:_MAX_CHARACTERS]} {latest_quote(memory)[:_MAX_CHARACTERS]}"


def _call_of(memory: Memory) -> object:
    return memory.evidence[-1].call_ref or memory.confirmed_at
