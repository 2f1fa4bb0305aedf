"""A corpus laid out for search: a row for each memory, in every array."""

import logging
from collections import Counter
from collections.abc import Sequence

import bm25s
import numpy as np
from numpy.typing import NDArray

from callmemory.memory import Memory
from callmemory.search.dates import month_keyword, tells_when
from callmemory.search.keywords import content_stems, latest_quote, with_prefixes
from callmemory.search.port import Corpus, Filter, Vector

Mask = NDArray[np.bool_]

_MAX_CHARACTERS = 8000
# Memories are short, and a longer one says more rather than the same at greater length.
_BM25_K1, _BM25_B = 0.9, 0.3
# Among a few memories, to resemble the others means nothing.
_FEW_MEMORIES = 30

# The library turns its own debug messages on.
logging.getLogger("bm25s").setLevel(logging.WARNING)


class Catalog:
    """Slow to make, so it is made once, in a thread. It does not keep its corpus alive."""

    def __init__(self, corpus: Corpus) -> None:
        self.profile_id = corpus.profile_id
        self.version = corpus.version
        self.keyword_key = corpus.keyword_key
        # Newest first, which is how ties are broken.
        entries = sorted(corpus.entries, key=lambda entry: entry.memory.confirmed_at, reverse=True)
        self.memories = [entry.memory for entry in entries]
        self.vectors = np.stack([entry.vector for entry in entries])

        centre = self.vectors.mean(axis=0)
        weight = len(self) / (len(self) + _FEW_MEMORIES) / (np.linalg.norm(centre) or 1)
        self.blandness = np.vecdot(self.vectors, centre) * weight
        """How like all the others a memory is. Such a one is fairly near to any query."""

        self.times = np.array(
            [(m.said_at.timestamp(), m.confirmed_at.timestamp()) for m in self.memories]
        )
        self.tells_when = np.array([tells_when(_wording(memory)) for memory in self.memories])
        self.occasions = np.unique([_occasion(m) for m in self.memories], return_inverse=True)[1]

        documents = [keywords_of(memory) for memory in self.memories]
        self.frequency = Counter(keyword for document in documents for keyword in set(document))
        """How many memories have each keyword."""
        self._bm25 = bm25s.BM25(k1=_BM25_K1, b=_BM25_B)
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


def keywords_of(memory: Memory) -> list[str]:
    return [*with_prefixes(content_stems(_wording(memory))), month_keyword(memory.said_at)]


def _wording(memory: Memory) -> str:
    return f"{memory.text[:_MAX_CHARACTERS]} {latest_quote(memory)[:_MAX_CHARACTERS]}"


def _occasion(memory: Memory) -> str:
    return memory.evidence[-1].call_ref or str(memory.confirmed_at.timestamp())
