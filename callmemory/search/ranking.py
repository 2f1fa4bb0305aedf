"""How well each memory answers a query. Both indexes' candidates are put in order by this."""

from collections.abc import Sequence

import numpy as np

from callmemory.search.catalog import Catalog, Mask
from callmemory.search.dates import Period
from callmemory.search.keywords import with_prefixes
from callmemory.search.port import Hit, Vector
from callmemory.search.query import Need, Query

# Each signal runs from 0 to 1, and is weighed against a cosine similarity of weight 1.
_KEYWORDS = 0.4
GENERALITY = 0.7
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


def best_hits(
    catalog: Catalog, query: Query, vectors: Vector, admitted: Mask, limit: int
) -> list[Hit]:
    """A memory is as good as its best match with any of the query's needs."""
    scores = np.full(len(catalog), -np.inf, dtype=np.float32)
    related = np.zeros(len(catalog), dtype=np.bool_)
    for need, vector in zip(query.needs, vectors, strict=True):
        for_need, related_to_need = _match(catalog, need, vector, admitted)
        scores = np.maximum(scores, for_need)
        related |= related_to_need
    (rows,) = (admitted & related).nonzero()
    rows = rows[(-scores[rows]).argsort(kind="stable")[:limit]]
    return [
        Hit(catalog.memories[row], _scaled(score))
        for row, score in zip(rows.tolist(), scores[rows].tolist(), strict=True)
    ]


def _match(catalog: Catalog, need: Need, vector: Vector, admitted: Mask) -> tuple[Vector, Mask]:
    """Each memory's score, and whether it has anything to do with the need."""
    cosine = np.vecdot(catalog.vectors, vector)
    keywords = catalog.keyword_scores(with_prefixes(need.stems))
    # Constraints stay in: the model sees nothing between "ordering dinner" and a nut allergy.
    related = (cosine >= _UNRELATED_BELOW) | (keywords > 0) | catalog.is_constraint
    scores = cosine - GENERALITY * catalog.generality
    scores += _KEYWORDS * keywords / (keywords[admitted].max() or 1)
    scores = _raised_by_call(catalog, scores, admitted) - need.penalty
    scores -= _ONLY_A_SUMMARY * catalog.is_summary
    if need.periods:
        nearness = _nearness(catalog, need.periods)
        scores += _NAMED_PERIOD * nearness
        related |= nearness == 1
    if need.asks_when:
        scores += _TELLS_WHEN * catalog.tells_when
    return scores, related


def _scaled(score: float) -> float:
    return min(max((score + GENERALITY) / (_BEST_POSSIBLE + GENERALITY), 0), 1)


def _raised_by_call(catalog: Catalog, scores: Vector, admitted: Mask) -> Vector:
    """Move each score towards the best of its call: the answer is often said near a match."""
    best = np.full(len(catalog), -1, dtype=scores.dtype)
    np.maximum.at(best, catalog.call_numbers[admitted], scores[admitted])
    raised: Vector = scores + _SAME_CALL * (best[catalog.call_numbers] - scores)
    return raised


def _nearness(catalog: Catalog, periods: Sequence[Period]) -> Vector:
    """1 for a memory said or confirmed within a period, fading to 0 on either side."""
    bounds = np.array([(period.start.timestamp(), period.end.timestamp()) for period in periods])
    times = catalog.times[..., np.newaxis]
    away = np.maximum((bounds[:, 0] - times) / _FADE_BEFORE, (times - bounds[:, 1]) / _FADE_AFTER)
    nearness: Vector = np.exp(-away.min(axis=(1, 2)).clip(0, 20), dtype=np.float32)
    return nearness
