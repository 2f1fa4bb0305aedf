"""What words mean and how common they are, in one space for every language with a file."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FILE = Path(__file__).with_name("vectors.npz")
_SHORTEST_ENDING, _LONGEST_ENDING = 4, 20
_FREQUENCY_SCALE = 2
"""It brings a Zipf frequency near the size of a vector's other values."""


class WordVectors:
    """Each vector is stored as one byte for each of its parts, which picks a row of a codebook."""

    def __init__(self) -> None:
        with np.load(FILE) as arrays:
            self.words: list[str] = arrays["words"].tobytes().decode().split()
            self._codes, self._frequencies = arrays["codes"], arrays["frequencies"]
            self._codebooks = arrays["codebooks"].astype(np.float32)
        self._rows = {word: row for row, word in enumerate(self.words)}

    def of(self, words: Sequence[str]) -> NDArray[np.float32]:
        """A row for each word, which ends in its frequency. An unknown word's is all zeros."""
        rows = np.array([self._row(word) for word in words])
        parts = self._codebooks[np.arange(len(self._codebooks)), self._codes[rows]]
        meanings = parts.reshape(len(words), -1) * (rows >= 0)[:, None]
        frequencies = self._frequencies[rows] * [word in self._rows for word in words]
        return np.column_stack([meanings, frequencies / _FREQUENCY_SCALE]).astype(np.float32)

    def _row(self, word: str) -> int:
        """A compound means much what its ending does: a "Tresorcode" is a code."""
        lengths = range(min(len(word), _LONGEST_ENDING), _SHORTEST_ENDING - 1, -1)
        choices = (word, *(word[-length:] for length in lengths))
        return next((self._rows[choice] for choice in choices if choice in self._rows), -1)


@cache
def word_vectors() -> WordVectors:
    return WordVectors()
