"""How well each memory answers a query. Both indexes' candidates are put in order by this."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from callmemory.search.catalog import Catalog, Mask
from callmemory.search.dates import Period
from callmemory.search.index import Probe
from callmemory.search.keywords import with_prefixes
from callmemory.search.port import Hit, Vector
from callmemory.search.query import Need, Query

# Each signal runs from 0 to 1, and is weighed against a cosine similarity of weight 1.
_KEYWORDS = 0.4
_BLANDNESS = 0.7
_NAMED_PERIOD = 0.35
_TELLS_WHEN = 0.15
_SAME_OCCASION = 0.25
# A summary is general, and so a little like every query, while a fact is what answers one.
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
class _Match:
    need: Need
    vector: Vector
    scores: Vector
    related: Mask


class Ranking:
    """A memory is as good as its best match with any of the query's needs."""

    def __init__(self, catalog: Catalog, query: Query, vectors: Vector, admitted: Mask) -> None:
        self._catalog = catalog
        self._admitted = admitted
        self._matches = [
            _match(catalog, need, vector, admitted)
            for need, vector in zip(query.needs, vectors, strict=True)
        ]

    def probe(self, limit: int) -> Probe:
        """What to ask an index, in one request: a blend of the needs that found the most."""
        peaks = np.array([match.scores[self._admitted].max() for match in self._matches])
        weights = np.exp((peaks - peaks.max()) / _NEED_TEMPERATURE).astype(np.float32)
        keywords: list[str] = []
        for match, weight in zip(self._matches, weights, strict=True):
            if weight >= _NEED_WEIGHT_FLOOR:
                keywords += match.need.stems
                keywords += (key for period in match.need.periods for key in period.keywords())
        blend = weights @ np.stack([match.vector for match in self._matches])
        vector = blend / np.linalg.norm(blend) - _BLANDNESS * self._catalog.centre
        return Probe(vector, tuple(dict.fromkeys(keywords)), self._admitted, limit)

    def best(self, candidates: Mask, limit: int) -> list[Hit]:
        scores = np.max([match.scores for match in self._matches], axis=0)
        related = np.any([match.related for match in self._matches], axis=0)
        rows = np.flatnonzero(candidates & related)
        rows = rows[np.argsort(-scores[rows], kind="stable")[:limit]]
        scaled = np.clip((scores[rows] + _BLANDNESS) / (_BEST_POSSIBLE + _BLANDNESS), 0, 1)
        return [
            Hit(self._catalog.memories[row], score)
            for row, score in zip(rows.tolist(), scaled.tolist(), strict=True)
        ]


def _match(catalog: Catalog, need: Need, vector: Vector, admitted: Mask) -> _Match:
    cosine = np.vecdot(catalog.vectors, vector)
    keywords = catalog.keyword_scores(with_prefixes(need.stems))
    # The model sees nothing between "ordering dinner" and a nut allergy, so a constraint stays in.
    related = (cosine >= _UNRELATED_BELOW) | (keywords > 0) | catalog.is_constraint

    scores = cosine - _BLANDNESS * catalog.blandness
    scores += _KEYWORDS * keywords / (keywords[admitted].max() or 1)
    scores = _lifted_by_occasion(catalog, scores, admitted)
    scores -= _ONLY_A_SUMMARY * catalog.is_summary
    if need.periods:
        nearness = _nearness(catalog, need.periods)
        scores += _NAMED_PERIOD * nearness
        related |= nearness == 1
    if need.asks_when:
        scores += _TELLS_WHEN * catalog.tells_when
    return _Match(need, vector, scores - need.handicap, related)


def _lifted_by_occasion(catalog: Catalog, scores: Vector, admitted: Mask) -> Vector:
    """Draw each score towards the best of its call: what was said beside a match is often it."""
    best = np.full(len(catalog), -1, dtype=scores.dtype)
    np.maximum.at(best, catalog.occasions[admitted], scores[admitted])
    return scores + _SAME_OCCASION * (best[catalog.occasions] - scores)


def _nearness(catalog: Catalog, periods: Sequence[Period]) -> Vector:
    """1 for a memory said or confirmed within a period, fading to 0 on either side."""
    bounds = np.array([(period.start.timestamp(), period.end.timestamp()) for period in periods])
    times = catalog.times[..., np.newaxis]
    away = np.maximum((bounds[:, 0] - times) / _FADE_BEFORE, (times - bounds[:, 1]) / _FADE_AFTER)
    nearness: Vector = np.exp(-away.min(axis=(1, 2)).clip(0, 20), dtype=np.float32)
    return nearness
