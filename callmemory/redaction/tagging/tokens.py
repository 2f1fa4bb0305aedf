"""A call as the tagger reads it: words, punctuation and numbers, each with a few traits."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from callmemory.redaction import formats
from callmemory.redaction.cues import CUE
from callmemory.redaction.folding import BLANK
from callmemory.redaction.lines import Line
from callmemory.redaction.runs import Piece, Run, group_lengths

MOST_TRAITS = 12
_WORD_OR_MARK = re.compile(r"\0+|[^\W\d]+|\d+|[^\w\s]")
_REPEATED = re.compile(r"(.)\1+")
_YEAR = re.compile(r"(?:19|20)\d\d")
_LONGEST = 24
"""Longer numbers are all alike to the tagger."""
_SHORTEST_REPEAT = 3


class Token(NamedTuple):
    line: int
    start: int
    end: int
    word: str
    """Folded, and empty for what is not a word."""
    traits: list[str]


def tokens_of(lines: Sequence[Line], runs: Sequence[Sequence[Run]]) -> list[Token]:
    """`runs` are those of each line. A line opens with an empty token that says who speaks."""
    tokens: list[Token] = []
    said_before: set[str] = set()
    for index, line in enumerate(lines):
        speaker = "agent" if line.by_agent else "caller"
        own = list(_tokens_of_line(index, line, runs[index], said_before))
        cues = _cues_by_position(line)
        for token in own:
            token.traits.append(f"by:{speaker}")
            if token.start in cues:
                token.traits.append(f"cue:{cues[token.start]}")
        tokens += Token(index, 0, 0, "", [f"turn:{speaker}"]), *own
    return tokens


def is_spelling(trait: str) -> bool:
    """Whether it gives a word, or its beginning or end."""
    return trait.startswith(("=", "<", ">"))


def _tokens_of_line(
    index: int, line: Line, runs: Sequence[Run], said_before: set[str]
) -> Iterator[Token]:
    done = 0
    for run in runs:
        of_run = list(_traits_of_run(run, said_before))
        said_before.add(run.digits)
        for piece in run.pieces:
            yield from _words(index, line, done, piece.start)
            word = line.folded[piece.start : piece.end]
            traits = [*of_run, *_traits_of_piece(piece, line)]
            yield Token(index, piece.start, piece.end, word if word.isalpha() else "", traits)
            done = piece.end
    yield from _words(index, line, done, len(line.folded))


def _words(index: int, line: Line, start: int, end: int) -> Iterator[Token]:
    for match in _WORD_OR_MARK.finditer(line.folded, start, end):
        word, written = match[0], line.text[match.start() : match.end()]
        if word.isalpha():
            traits = [f"={word}", f"<{word[:4]}", f">{word[-3:]}", f"shape:{_shape(written)}"]
            yield Token(index, *match.span(), word, traits)
        elif word.startswith(BLANK):
            yield Token(index, *match.span(), "", ["marker", written])
        else:
            yield Token(index, *match.span(), "", [f"shape:{_shape(written)}"])


def _traits_of_run(run: Run, said_before: set[str]) -> Iterator[str]:
    """Its length and its form, but never its value."""
    digits, groups = run.digits, group_lengths(run.pieces)
    yield f"digits:{min(len(digits), _LONGEST)}"
    yield f"groups:{groups[:4]}"
    if len(digits) >= _SHORTEST_REPEAT and digits in said_before:
        yield "repeated"
    if formats.looks_like_major_card(digits[:16]):
        yield "like a card"
    if formats.is_phone_number(run.pieces):
        yield "like a phone number"


def _traits_of_piece(piece: Piece, line: Line) -> Iterator[str]:
    symbols = piece.symbols
    yield f"piece:{min(len(symbols), _LONGEST)}"
    yield f"number:{_shape(line.text[piece.start : piece.end])}"
    yield f"form:{piece.form.name}"
    if piece.doubtful:
        yield "doubtful"
        yield f"={line.folded[piece.start : piece.end]}"
    elif not symbols.isdigit():
        yield "with letters"
    elif _YEAR.fullmatch(symbols):
        yield f"year:{symbols[:3]}"
    elif symbols.startswith("0"):
        yield "zero first"
    elif symbols.endswith("0"):
        yield "round" if symbols.endswith("00") else "tens"
    elif len(symbols) <= 2:
        yield "like a month" if int(symbols) <= 12 else f"like a day:{int(symbols) <= 31}"


def _cues_by_position(line: Line) -> dict[int, str | None]:
    """The language files know more names for a secret than the training calls use."""
    return {at: cue.lastgroup for cue in CUE.finditer(line.folded) for at in range(*cue.span())}


def _shape(written: str) -> str:
    """As "Aa" for "Tiger", and "$0.0" for "$12.50"."""
    classes = (
        "0" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c
        for c in written[: 2 * _LONGEST]
    )
    return _REPEATED.sub(r"\1", "".join(classes))
