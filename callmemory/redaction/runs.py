"""A run of digits and spelled letters, and the pieces that it is made of."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import groupby
from typing import NamedTuple


class Form(IntEnum):
    """How digits are written. A recogniser may give those of a secret in any of these ways."""

    PLAIN = auto()
    FORMATTED = auto()
    """As a price, a time or an ordinal."""
    DATE = auto()


class Piece(NamedTuple):
    """One number or letter: "4111", "forty two", "double five", "bravo"."""

    line: int
    start: int
    end: int
    symbols: str
    doubtful: bool
    """It may be an ordinary word: "for", "oh", "a"."""
    opens_group: bool
    form: Form = Form.PLAIN


@dataclass
class Run:
    """Pieces with nothing but punctuation and fillers between them."""

    pieces: list[Piece]
    corrected: bool = False

    @property
    def symbols(self) -> str:
        return "".join(piece.symbols for piece in self.pieces)

    @property
    def line(self) -> int:
        return self.pieces[0].line

    @property
    def start(self) -> int:
        return self.pieces[0].start

    @property
    def end(self) -> int:
        return self.pieces[-1].end

    @property
    def is_plain(self) -> bool:
        return all(piece.form is Form.PLAIN for piece in self.pieces)

    @property
    def digits(self) -> str:
        """Without a doubtful word at either end, unless the rest is said digit by digit."""
        certain = [at for at, piece in enumerate(self.pieces) if not piece.doubtful]
        pieces = self.pieces[certain[0] : certain[-1] + 1] if certain else []
        if len(certain) >= 3 and len(pieces[-1].symbols) == 1:
            pieces = self.pieces
        return "".join(filter(str.isdigit, "".join(piece.symbols for piece in pieces)))

    def split(self, test: Callable[[Piece], bool]) -> list[tuple[bool, "Run"]]:
        """The stretches whose pieces pass the test, and those between them."""
        stretches = groupby(self.pieces, test)
        return [(passes, Run(list(pieces), self.corrected)) for passes, pieces in stretches]


def count_symbols(pieces: Sequence[Piece]) -> int:
    return sum(len(piece.symbols) for piece in pieces)


def position_of_run(runs: Sequence[Run], piece: Piece) -> int:
    """Of the run that holds this piece. The runs are in the order in which they were said."""
    return bisect_left(runs, (piece.line, piece.end), key=lambda run: (run.line, run.end))


def group_lengths(pieces: Sequence[Piece]) -> tuple[int, ...]:
    """(3, 2, 4) for "123-45-6789", and for the same digits said with pauses."""
    lengths: list[int] = []
    for piece in pieces:
        if piece.opens_group or not lengths:
            lengths.append(0)
        lengths[-1] += len(piece.symbols)
    return tuple(lengths)
