"""Small linear classifiers, and the features that they read. `make heads` trains them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from callmemory.language.numbers import CARDINALS
from callmemory.language.words import words
from callmemory.search.port import Vector

_QUESTION_WEIGHT = 0.5
_ENDINGS = ("ing", "ed", "ly", "s")
_NO_VECTOR = np.empty(0, np.float32)


class Features(NamedTuple):
    terms: Collection[str]
    vector: Vector = _NO_VECTOR


@dataclass(frozen=True)
class Head:
    """A logistic regression over a vector, followed by one weighted column for each known term."""

    labels: Sequence[str]
    columns: Mapping[str, int]
    rarity: Vector
    """Each term's inverse document frequency."""
    weights: Vector
    bias: Vector

    @classmethod
    def stored_in(cls, arrays: Mapping[str, Any], name: str) -> Self:
        terms = arrays[f"{name}.terms"].tobytes().decode().split("\n")
        rarity, weights, bias = (
            arrays[f"{name}.{part}"].astype(np.float32) for part in ("rarity", "weights", "bias")
        )
        columns = {term: column for column, term in enumerate(terms)}
        return cls(arrays[f"{name}.labels"].tolist(), columns, rarity, weights, bias)

    def probabilities(self, features: Features) -> dict[str, float]:
        known = sorted({self.columns[term] for term in features.terms if term in self.columns})
        rarity, size = self.rarity[known], len(features.vector)
        scores = self.bias + features.vector @ self.weights[:size]
        scores += rarity @ self.weights[size:][known] / (np.linalg.norm(rarity) or 1)
        odds = np.exp(scores - scores.max())
        return dict(zip(self.labels, (odds / odds.sum()).tolist(), strict=True))


def bare(text: str) -> str:
    """As the plainest recogniser would write it, so that punctuation and case change nothing."""
    return " ".join(words(text)).replace("'", "")


def clause_features(
    text: str, vector: Vector, question: Vector | None, common: Collection[str]
) -> Features:
    """The vector gives the subject, but it is the form that tells a fact from a musing on it."""
    said = ["^", *text.split(), "$"]
    form = ["^", *(_shape(word, common) for word in said[1:-1]), "$"]
    terms = {*said[1:-1], *map(" ".join, pairwise(said)), " ".join(said[:3])}
    terms |= {f"~{' '.join(form[i : i + n])}" for n in (2, 3) for i in range(len(form) - n + 1)}
    terms |= {f">{' '.join(form[:length])}" for length in range(2, 6)}
    asked = np.zeros_like(vector) if question is None else _QUESTION_WEIGHT * question
    return Features(terms, np.concatenate([vector, asked]))


def word_features(word: str, vector: Vector) -> Features:
    return Features({f"-{word[-2:]}", f"-{word[-3:]}"}, vector)


def boundary_features(said: Sequence[str], at: int, common: Collection[str]) -> Features:
    """The words around a position, as they are and with the uncommon ones reduced to an ending."""
    near = [said[i] if 0 <= i < len(said) else "|" for i in range(at - 3, at + 4)]
    shapes = [word if word == "|" else _shape(word, common) for word in near]
    terms = {f"{i}={near[i]}" for i in range(1, 6)}
    terms |= {f"{i}={near[i]} {near[i + 1]}" for i in range(1, 5)}
    terms |= {
        f"{i}:{' '.join(shapes[i : i + length])}" for length in (1, 2, 3) for i in range(8 - length)
    }
    terms |= {f"3,{i}:{shapes[3]} {shapes[i]}" for i in (0, 1, 5, 6)}
    return Features(terms)


def _shape(word: str, common: Collection[str]) -> str:
    if word.isdigit() or word in CARDINALS:
        return "#"
    if word in common:
        return word
    return next((f"-{ending}" for ending in _ENDINGS if word.endswith(ending)), "-")
