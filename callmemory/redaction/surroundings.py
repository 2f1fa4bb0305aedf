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
_MESSAGE = phrases("""
    (?<!error )(?<!warning )(?<!i left a )(?<!i sent a )(?:text(?:s|ed)?|message[sd]?|sms|whatsapp)
""")
_READING_OUT = re.compile(
    r"\b(?:says?|said|saying|reads?|shows?|showing"
    r"|(?:text|message|sms)(?: with|ed me|d me)?)\b"
)
_TURNS_ABOUT_A_MESSAGE = 3


def is_read_from_a_message(run: Run, lines: Sequence[Line]) -> bool:
    """As in "I got a text, it says 882 140", or in answer to "What does the text say?"."""
    digits = sum(len(piece.symbols) for piece in run.pieces if not piece.doubtful)
    if not (4 <= len(run.symbols) <= 8 and digits >= 3 and run.symbols.isdigit()):
        return False
    earlier = lines[max(run.line - _TURNS_ABOUT_A_MESSAGE, 0) : run.line]
    lead = lines[run.line].folded[max(run.start - 2 * NEARBY, 0) : run.start]
    heard = " ".join([*(line.folded[-NEARBY:] for line in earlier), lead])
    *before, quoted = _READING_OUT.split(heard)
    is_quoted = bool(before) and LINKING_WORDS.issuperset(WORD.findall(quoted))
    return is_quoted and _MESSAGE.search(heard) is not None


def suggests_a_card(line: Line) -> bool:
    is_named = any(cue.label in _OF_A_CARD for cue in find_cues(line.folded))
    return is_named or Kind.CARD.marker in line.text or bool(_PAYING.search(line.folded))


def lines_in_passing(runs: Sequence[Run], lines: Sequence[Line]) -> set[int]:
    dictated = {run.line for run in runs if not _is_among_words(run, lines[run.line].folded)}
    return {run.line for run in runs} - dictated


def _is_among_words(run: Run, said: str) -> bool:
    """True of "gate 12" and "12 boxes", and false of "and then 12" and "it's 12"."""
    following = _NEXT_WORD.match(said, run.end)
    other_words = count_other_words(said[max(run.start - NEARBY, 0) : run.start])
    return bool(other_words or (following and following[1] not in LINKING_WORDS))


def count_other_words(lead: str) -> int:
    """How many words of the last clause have nothing to do with dictating a number."""
    return sum(word not in LINKING_WORDS for word in WORD.findall(CLAUSE_BREAK.split(lead)[-1]))
