"""How well each memory answers a query. Both indexes' candidates are put in order by this."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import compress
from operator import or_
from typing import Self

import numpy as np

from callmemory.search.catalog import Catalog, Mask
from callmemory.search.dates import Period
from callmemory.search.index import Probe
from callmemory.search.keywords import with_prefixes
from callmemory.search.port import Hit, Vector
from callmemory.search.query import Need

# Each signal runs from 0 to 1, and is weighed against a cosine similarity of weight 1.
_KEYWORDS = 0.4
_GENERALITY = 0.7
_NAMED_PERIOD = 0.35
_TELLS_WHEN = 0.15
_SAME_CALL = 0.25
# Taken off a summary, which resembles many queries and answers few.
_ONLY_A_SUMMARY = 0.15
_BEST_POSSIBLE = 1 + _KEYWORDS + _NAMED_PERIOD + _TELLS_WHEN

_UNRELATED_BELOW = 0.05
"""A cosine low enough to let a loose paraphrase through."""

_DAY = 86_400
# People tell of a day in the week after it, more often than just before.
_FADE_BEFORE, _FADE_AFTER = 2 * _DAY, 7 * _DAY

_NEED_TEMPERATURE = 0.1
_NEED_WEIGHT_FLOOR = 0.2


@dataclass(frozen=True)
class KeywordScores:
    """The parts of each memory's score that do not wait for the need's vector."""

    need: Need
    shared: Vector
    """The part of a score that a memory shares with others of its call."""
    own: Vector
    related: Mask

    @classmethod
    def of(cls, catalog: Catalog, need: Need, admitted: Mask) -> Self:
        keywords = catalog.keyword_scores(with_prefixes(need.stems))
        shared = _KEYWORDS * keywords / (keywords[admitted].max() or 1)
        # Constraints stay in: the model sees nothing between "ordering dinner" and a nut allergy.
        related = (keywords > 0) | catalog.is_constraint
        own = np.full(len(catalog), -need.penalty, dtype=np.float32)
        own -= _ONLY_A_SUMMARY * catalog.is_summary
        if need.periods:
            nearness = _nearness(catalog, need.periods)
            own += _NAMED_PERIOD * nearness
            related |= nearness == 1
        if need.asks_when:
            own += _TELLS_WHEN * catalog.tells_when
        return cls(need, shared - _GENERALITY * catalog.generality, own, related)


@dataclass(frozen=True)
class _Match:
    need: Need
    vector: Vector
    scores: Vector
    related: Mask


class Ranking:
    """A memory is as good as its best match with any of the query's needs."""

    def __init__(
        self,
        catalog: Catalog,
        by_keywords: Sequence[KeywordScores],
        vectors: Vector,
        admitted: Mask,
    ) -> None:
        self._catalog = catalog
        self._admitted = admitted
        self._matches = [
            _match(catalog, by_keyword, vector, admitted)
            for by_keyword, vector in zip(by_keywords, vectors, strict=True)
        ]

    def probe(self, limit: int) -> Probe:
        """What to ask an index, in one request: a blend of the needs that found the most."""
        blend, needs = self._blend()
        keywords: list[str] = []
        for need in needs:
            keywords += need.stems
            keywords += (key for period in need.periods for key in period.keywords())
        vector = blend - _GENERALITY * self._catalog.centre
        return Probe(vector, tuple(dict.fromkeys(keywords)), self._admitted, limit)

    def best(self, candidates: Mask, limit: int) -> list[Hit]:
        scores = reduce(np.maximum, (match.scores for match in self._matches))
        related = reduce(or_, (match.related for match in self._matches))
        (rows,) = (candidates & related).nonzero()
        rows = rows[(-scores[rows]).argsort(kind="stable")[:limit]]
        return [
            Hit(self._catalog.memories[row], _scaled(score))
            for row, score in zip(rows.tolist(), scores[rows].tolist(), strict=True)
        ]

    def _blend(self) -> tuple[Vector, list[Need]]:
        """The weighted mean of the needs' vectors, and the needs whose keywords are sent too."""
        matches = self._matches
        if len(matches) == 1:
            return matches[0].vector, [matches[0].need]
        peaks = np.array([match.scores[self._admitted].max() for match in matches])
        weights = np.exp((peaks - peaks.max()) / _NEED_TEMPERATURE).astype(np.float32)
        blend = weights @ np.stack([match.vector for match in matches])
        heaviest = compress(matches, weights >= _NEED_WEIGHT_FLOOR)
        return blend / np.linalg.norm(blend), [match.need for match in heaviest]


def _scaled(score: float) -> float:
    return min(max((score + _GENERALITY) / (_BEST_POSSIBLE + _GENERALITY), 0), 1)


def _match(catalog: Catalog, by_keyword: KeywordScores, vector: Vector, admitted: Mask) -> _Match:
    cosine = np.vecdot(catalog.vectors, vector)
    scores = _raised_by_call(catalog, cosine + by_keyword.shared, admitted) + by_keyword.own
    return _Match(
        by_keyword.need, vector, scores, by_keyword.related | (cosine >= _UNRELATED_BELOW)
    )


def _raised_by_call(catalog: Catalog, scores: Vector, admitted: Mask) -> Vector:
    """Move each score towards the best of its call: the answer is often said near a match."""
    best = np.full(len(catalog), -1, dtype=scores.dtype)
    np.maximum.at(best, catalog.call_numbers[admitted], scores[admitted])
    return scores + _SAME_CALL * (best[catalog.call_numbers] - scores)


def _nearness(catalog: Catalog, periods: Sequence[Period]) -> Vector:
    """1 for a memory said or confirmed within a period, fading to 0 on either side."""
    bounds = np.array([(period.start.timestamp(), period.end.timestamp()) for period in periods])
    times = catalog.times[..., np.newaxis]
    away = np.maximum((bounds[:, 0] - times) / _FADE_BEFORE, (times - bounds[:, 1]) / _FADE_AFTER)
    nearness: Vector = np.exp(-away.min(axis=(1, 2)).clip(0, 20), dtype=np.float32)
    return nearness
