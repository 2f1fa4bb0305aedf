"""Runs the tagger's network. `make tagger` trains it."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from callmemory.language.inference import open_model
from callmemory.redaction.markers import KINDS
from callmemory.redaction.tagging.tokens import MOST_TRAITS, Token
from callmemory.redaction.tagging.vectors import word_vectors

WEIGHTS = Path(__file__).with_name("tagger.onnx")
LABELS = (None, *KINDS)
_WINDOW, _CONTEXT = 512, 64
"""A call is read this many tokens at a time, so that memory does not grow with its length."""


class Tagger:
    def __init__(self, weights: Path) -> None:
        self._session = open_model(weights)
        traits = self._session.get_modelmeta().custom_metadata_map["traits"]
        self._columns = columns_of(traits.split("\n"))

    def odds(self, tokens: Sequence[Token]) -> list[list[float]]:
        """For each token, the probability that it is part of a secret of each of `KINDS`."""
        scores = np.concatenate([self._scores(tokens, at) for at in range(0, len(tokens), _WINDOW)])
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        by_kind: list[list[float]] = odds[:, 1:].tolist()
        return by_kind

    def _scores(self, tokens: Sequence[Token], start: int) -> NDArray[np.float32]:
        first = max(start - _CONTEXT, 0)
        vectors, traits = inputs_for(tokens[first : start + _WINDOW + _CONTEXT], self._columns)
        inputs = {"vectors": vectors[:, None], "traits": traits[:, None]}
        scores: NDArray[np.float32] = self._session.run(None, inputs)[0]
        return scores[start - first :][:_WINDOW, 0]


def columns_of(traits: Sequence[str]) -> dict[str, int]:
    """Column 0 stands for no trait, and for one that training did not see."""
    return {name: column for column, name in enumerate(traits, 1)}


def inputs_for(
    tokens: Sequence[Token], columns: Mapping[str, int]
) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    traits = np.zeros((len(tokens), MOST_TRAITS), np.int64)
    for row, token in zip(traits, tokens, strict=True):
        row[: len(token.traits)] = [columns.get(name, 0) for name in token.traits]
    return word_vectors().of([token.word for token in tokens]), traits


@cache
def tagger() -> Tagger:
    return Tagger(WEIGHTS)
