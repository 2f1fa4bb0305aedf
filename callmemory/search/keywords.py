"""Keywords as both indexes hold them, hashed with the caller's own key, and their BM25 scores."""

import hashlib
import math
from collections.abc import Iterable, Sequence

import numpy as np

from callmemory.memories.memory import Statement
from callmemory.search.port import Vector, Vocabulary

# A low b: a long memory holds more facts, not more padding, so length is barely penalised.
BM25_K1, BM25_B = 0.9, 0.3

_PREFIX_LENGTH = 4
_HASH = np.dtype(">u4")
_COMMON_KEYWORDS = 1024


def with_prefixes(stems: Sequence[str]) -> list[str]:
    """Each stem and its first letters, so that "allergy" partly matches "allergic" or a typo."""
    return [*stems, *map(prefix_of, stems)]


def prefix_of(stem: str) -> str:
    return f"{stem[:_PREFIX_LENGTH] if stem.isalpha() else stem}*"


def latest_quote(statement: Statement) -> str:
    """The newest quote in its evidence. Empty if there is none, or it equals the text."""
    quote = next((e.quote for e in reversed(statement.evidence) if e.quote), "")
    return "" if quote == statement.text else quote


def digest(text: str, key: bytes, size: int = _HASH.itemsize) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), key=key, digest_size=size).digest()


def hashed(keywords: Iterable[str], key: bytes) -> str:
    """In hexadecimal, with spaces between."""
    return " ".join(digest(keyword, key).hex() for keyword in keywords)


class Postings:
    """BM25 over hashed documents. If they are only some of a caller's, `vocabulary` is of all."""

    def __init__(self, documents: Sequence[str], vocabulary: Vocabulary | None = None) -> None:
        lengths = np.array([document.count(" ") + 1 for document in documents])
        self._count = len(documents)
        self._known = vocabulary or Vocabulary(
            documents=len(documents), mean_length=lengths.mean(), common={}
        )
        rows = np.repeat(np.arange(self._count), lengths)
        pairs, times = np.unique(
            _numbers(" ".join(documents)) * self._count + rows, return_counts=True
        )
        self._keywords, self._rows = np.divmod(pairs, self._count)
        damping = BM25_K1 * (1 - BM25_B + BM25_B * lengths / self._known.mean_length)
        self._weights = times / (times + damping[self._rows])

    def vocabulary(self) -> Vocabulary:
        keywords, frequencies = np.unique(self._keywords, return_counts=True)
        commonest = (-frequencies).argsort(kind="stable")[:_COMMON_KEYWORDS]
        pairs = zip(keywords[commonest].tolist(), frequencies[commonest].tolist(), strict=True)
        common = {f"{keyword:08x}": frequency for keyword, frequency in pairs if frequency > 1}
        return self._known.model_copy(update={"common": common})

    def scores(self, query: str) -> Vector:
        numbers, scores = _numbers(query), np.zeros(self._count, dtype=np.float32)
        starts, ends = self._keywords.searchsorted([numbers, numbers + 1]).tolist()
        for keyword, start, end in zip(query.split(), starts, ends, strict=True):
            if end > start:
                frequency = self._known.common.get(keyword, end - start)
                rarity = math.log((self._known.documents + 1) / (frequency + 0.5))
                scores[self._rows[start:end]] += rarity * self._weights[start:end]
        return scores


def _numbers(hashes: str) -> np.ndarray:
    return np.frombuffer(bytes.fromhex(hashes), _HASH).astype(np.int64)
