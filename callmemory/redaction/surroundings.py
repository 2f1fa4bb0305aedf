"""Tells a number that is dictated from one that comes up in passing, by the words around it."""

import re
from collections.abc import Sequence

from callmemory.redaction.cues import LINKING_WORDS, find_cues
from callmemory.redaction.lines import Line, phrases
from callmemory.redaction.markers import Kind
from callmemory.redaction.runs import Run

NEARBY = 80
"""How many characters around a run are read to place it."""
WORD = re.compile(r"[\w']+")
CLAUSE_BREAK = re.compile(r"[,.;?!](?=\s)")

_NEXT_WORD = re.compile(r" +([\w']+)")
_OF_A_CARD = (Kind.CARD, Kind.EXPIRY, Kind.SECURITY_CODE)
_PAYING = phrases(r"pay\w*; paid; charg\w+; bill\w*; credit")


def suggests_a_card(line: Line) -> bool:
    is_named = any(cue.label in _OF_A_CARD for cue in find_cues(line.folded))
    return is_named or Kind.CARD.marker in line.text or bool(_PAYING.search(line.folded))


def lines_in_passing(runs: Sequence[Run], lines: Sequence[Line]) -> set[int]:
    dictated = {run.line for run in runs if not _is_among_words(run, lines[run.line].folded)}
    return {run.line for run in runs} - dictated


def _is_among_words(run: Run, said: str) -> bool:
    """True of "gate 12" and "12 boxes", and false of "and then 12" and "it's 12"."""
    following = _NEXT_WORD.match(said, run.end)
    strays = stray_words(said[max(run.start - NEARBY, 0) : run.start])
    return bool(strays or (following and following[1] not in LINKING_WORDS))


def stray_words(lead: str) -> int:
    """How many words of the last clause have nothing to do with dictating a number."""
    return sum(word not in LINKING_WORDS for word in WORD.findall(CLAUSE_BREAK.split(lead)[-1]))
