"""A small network that aligns the words of two statements, and gives the odds of each action.

`make judge` trains it, and `training/judge/network.py` has the same layers in torch.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from callmemory.extraction.builtin.judge.reading import Reading
from callmemory.extraction.builtin.judge.vocabulary import BROADER, key_of
from callmemory.extraction.port import Action
from callmemory.search.embedding import Embedder
from callmemory.search.port import Vector

WEIGHTS = Path(__file__).with_name("network.npz")
ACTIONS = tuple(action for action in Action if action is not Action.CLOSE)
RARE_WORD = 0
"""The row of the word table for any word that has none of its own."""
GIVEN_LIKENESS, LEARNED_LIKENESS = 10, 0.05
"""How much the embedder's vectors and the network's own count in aligning two words."""


class Embedded(NamedTuple):
    reading: Reading
    keys: list[str]
    vectors: Vector
    """One for each word."""
    gist: Vector

    @classmethod
    def of(cls, reading: Reading, embedder: Embedder) -> Self:
        keys, vectors = list(map(key_of, reading.words)), embedder.embed_words(reading.words)
        total = vectors.sum(axis=0)
        return cls(reading, keys, vectors, total / (np.linalg.norm(total) or 1))

    def rows(self, table: Mapping[str, int]) -> NDArray[np.int64]:
        return np.array([table.get(word, RARE_WORD) for word in self.reading.words])

    def clues(self, other: "Embedded") -> Vector:
        """For each word, what its vector blurs: what sort it is, and whether the other has it."""
        ours, theirs = self.reading, other.reading
        exact = [
            (
                *(key in sort for sort in (ours.keys, ours.figures, ours.names)),
                *(word in theirs.words, key in other.keys, key in theirs.implied),
                *(BROADER.get(key) in theirs.keys, ours.is_hedged, ours.is_aside),
            )
            for word, key in zip(ours.words, self.keys, strict=True)
        ]
        nearest = (self.vectors @ other.vectors.T).max(axis=1)
        return np.column_stack([exact, 2 * nearest, 2 * self.vectors @ other.gist]).astype(
            np.float32
        )


class Network:
    """Several that were trained apart, stacked along the first axis of each array."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self._table = {word: row for row, word in enumerate(stored["words"].tolist())}
            self._arrays = {k: stored[k].astype(np.float32) for k in stored if k != "words"}

    def odds(self, known: Embedded, incoming: Embedded) -> dict[Action, float]:
        old, new = self._read(known, incoming), self._read(incoming, known)
        likeness = GIVEN_LIKENESS * known.vectors @ incoming.vectors.T
        likeness = likeness + LEARNED_LIKENESS * old @ new.swapaxes(1, 2)
        lost = self._compare("known", old, _softmax(likeness) @ new)
        added = self._compare("incoming", new, _softmax(likeness.swapaxes(1, 2)) @ old)
        scores = self._linear("action", self._layer("pair", lost, added))
        return dict(zip(ACTIONS, _softmax(scores).mean(axis=0)[0].tolist(), strict=True))

    def _read(self, said: Embedded, other: Embedded) -> Vector:
        given = self._linear("vector", said.vectors) + self._linear("clues", said.clues(other))
        words = np.maximum(given + self._arrays["word.weight"][:, said.rows(self._table)], 0)
        return self._in_context("context", words)

    def _compare(self, side: str, words: Vector, aligned: Vector) -> Vector:
        each = self._layer(f"{side}.compare", words, aligned, abs(words - aligned), words * aligned)
        each = self._in_context(f"{side}.context", each)
        return np.concatenate([each.max(1, keepdims=True), each.mean(1, keepdims=True)], axis=-1)

    def _in_context(self, name: str, words: Vector) -> Vector:
        padded = np.pad(words, ((0, 0), (1, 1), (0, 0)))
        return words + self._layer(name, padded[:, :-2], words, padded[:, 2:])

    def _layer(self, name: str, *inputs: Vector) -> Vector:
        return np.maximum(self._linear(name, np.concatenate(inputs, axis=-1)), 0)

    def _linear(self, name: str, given: Vector) -> Vector:
        weight, bias = self._arrays[f"{name}.weight"], self._arrays[f"{name}.bias"]
        result: Vector = given @ weight.swapaxes(1, 2) + bias[:, None]
        return result


@cache
def trained() -> Network:
    return Network(WEIGHTS)


def _softmax(scores: Vector) -> Vector:
    odds: Vector = np.exp(scores - scores.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds
