"""A corpus laid out for search: a row for each memory, in every array."""

import logging
from collections import Counter
from collections.abc import Sequence

import bm25s
import numpy as np
from numpy.typing import NDArray

from callmemory.background import in_thread_if
from callmemory.language.words import content_stems
from callmemory.memories.memory import Kind, Memory
from callmemory.search.dates import day_keyword, month_keyword, tells_when
from callmemory.search.keywords import latest_quote, with_prefixes
from callmemory.search.port import Corpus, Filter, Vector

Mask = NDArray[np.bool_]

_MAX_CHARACTERS = 8000
# A low b: a long memory holds more facts, not more padding, so length is barely penalised.
BM25_K1, BM25_B = 0.9, 0.3
# With fewer memories than this, their mean says little, so it counts for less than half.
_FEW_MEMORIES = 30
# A catalog up to this size takes a few milliseconds, and is made on the event loop.
_INLINE_MEMORIES, _INLINE_CHARACTERS = 40, 8000

# The library turns its own debug messages on.
logging.getLogger("bm25s").setLevel(logging.WARNING)


class Catalog:
    """Slow to make, so it is made once. It does not keep its corpus alive."""

    def __init__(self, corpus: Corpus) -> None:
        self.profile_id = corpus.profile_id
        self.version = corpus.version
        self.keyword_key = corpus.keyword_key
        # Newest first, which is how ties are broken.
        entries = sorted(corpus.entries, key=lambda entry: entry.memory.confirmed_at, reverse=True)
        self.memories = [entry.memory for entry in entries]
        self.vectors = np.stack([entry.vector for entry in entries])

        centre = self.vectors.mean(axis=0)
        weight = len(self) / (len(self) + _FEW_MEMORIES) / (float(np.linalg.norm(centre)) or 1)
        self.centre: Vector = centre * weight
        """The direction of the mean vector."""
        self.generality = np.vecdot(self.vectors, self.centre)
        """Similarity to the centre. A memory that has much of it resembles every query."""

        self.is_constraint = np.array([m.kind is Kind.CONSTRAINT for m in self.memories])
        self.is_summary = np.array([m.kind is Kind.SUMMARY for m in self.memories])
        self.times = np.array(
            [(m.said_at.timestamp(), m.confirmed_at.timestamp()) for m in self.memories]
        )
        wordings = [_wording(memory) for memory in self.memories]
        self.tells_when = np.array([tells_when(wording) for wording in wordings])
        calls = [_call_of(memory) for memory in self.memories]
        self.call_numbers = np.unique(calls, return_inverse=True)[1]

        self.keywords: list[str] = []
        """What a remote index is to match on, with spaces between."""
        documents = []
        for memory, wording in zip(self.memories, wordings, strict=True):
            stems = content_stems(wording)
            dates = day_keyword(memory.said_at), month_keyword(memory.said_at)
            self.keywords.append(" ".join([*stems, *dates]))
            documents.append([*with_prefixes(stems), *dates])
        self.frequency = Counter(keyword for document in documents for keyword in set(document))
        """How many memories have each keyword."""
        self._bm25 = bm25s.BM25(k1=BM25_K1, b=BM25_B)
        self._bm25.index(documents, show_progress=False)

    def __len__(self) -> int:
        return len(self.memories)

    def admitted(self, where: Filter) -> Mask:
        if where == Filter():
            return np.ones(len(self), dtype=np.bool_)
        return np.array([where.admits(memory) for memory in self.memories])

    def keyword_scores(self, keywords: Sequence[str]) -> Vector:
        known = [keyword for keyword in keywords if keyword in self.frequency]
        return self._bm25.get_scores(known) if known else np.zeros(len(self), dtype=np.float32)


async def catalog_of(corpus: Corpus) -> Catalog:
    is_large = (
        len(corpus.entries) > _INLINE_MEMORIES
        or sum(len(_wording(entry.memory)) for entry in corpus.entries) > _INLINE_CHARACTERS
    )
    return await in_thread_if(is_large, lambda: Catalog(corpus))


def _wording(memory: Memory) -> str:
    return f"{memory.text[:_MAX_CHARACTERS]} {latest_quote(memory)[:_MAX_CHARACTERS]}"


def _call_of(memory: Memory) -> str:
    return memory.evidence[-1].call_ref or str(memory.confirmed_at.timestamp())
