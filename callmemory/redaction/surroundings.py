"""Tells a number that is dictated from one that comes up in passing, by the words around it."""

import re
from collections.abc import Sequence

from callmemory.redaction.cues import LINKING_WORDS
from callmemory.redaction.languages import any_of, phrases
from callmemory.redaction.lines import Line
from callmemory.redaction.markers import marker
from callmemory.redaction.runs import Run
from callmemory.redaction.scanning import FORMATS
from callmemory.tenants.redaction import Kind

NEARBY = 80
"""How many characters around a run are read to place it."""
WORD = re.compile(r"[\w']+")
CLAUSE_BREAK = re.compile(r"[,.;?!](?=\s)")
MONTH_AND_YEAR = re.compile(r"(?:0?[1-9]|1[0-2])(?:[-/]30|[-/.:](?:2[4-9]|3[1-9]))\b")

_NEXT_WORD = re.compile(r"(?: +|-(?=[^\W\d]{3}))([\w']+)")
_OF_A_CARD = phrases("cue_card", "cue_expiry", "cue_security_code", "paying")
_MESSAGE = phrases("message")
_READING_OUT = phrases("reading_out")
_BEFORE_A_YEAR = re.compile(rf"\b{any_of('before_a_year')} $")
_QUALIFIES = re.compile(
    rf"\b(?:{any_of('of', 'towards')} (?:{any_of('my')} (?:\w+ )?)?|[ia]s my )$"
)
_LAST_DIGITS = re.compile(rf"\b{any_of('ending_in')} $")
_YEAR = re.compile(r"(?:19|20)\d\d")
_TURNS_ABOUT_A_MESSAGE = 3


def is_read_from_a_message(run: Run, lines: Sequence[Line]) -> bool:
    """As in "I got a text, it says 882 140", or in answer to "What does the text say?"."""
    digits = sum(len(piece.symbols) for piece in run.pieces if not piece.doubtful)
    if not (4 <= len(run.symbols) <= 8 and digits >= 3 and run.symbols.isdigit()):
        return False
    if word_after(run, lines[run.line].folded) in FORMATS:
        return False
    earlier = lines[max(run.line - _TURNS_ABOUT_A_MESSAGE, 0) : run.line]
    lead = lines[run.line].folded[max(run.start - 2 * NEARBY, 0) : run.start]
    heard = " ".join([*(line.folded[-NEARBY:] for line in earlier), lead])
    *before, quoted = _READING_OUT.split(heard)
    is_quoted = bool(before) and LINKING_WORDS.issuperset(WORD.findall(quoted))
    return is_quoted and _MESSAGE.search(heard) is not None


def suggests_a_card(line: Line) -> bool:
    return marker(Kind.CARD) in line.text or bool(_OF_A_CARD.search(line.folded))


def is_a_year(run: Run, said: str) -> bool:
    is_dated = _BEFORE_A_YEAR.search(said, max(run.start - 20, 0), run.start)
    return bool(is_dated and _YEAR.fullmatch(run.symbols))


def is_a_qualifier(said: str, start: int) -> bool:
    """True of the "account" of "the PIN on the account"."""
    return _QUALIFIES.search(said, max(start - NEARBY, 0), start) is not None


def is_an_ending(run: Run, said: str) -> bool:
    """True of "the phone ending 4410"."""
    is_told = _LAST_DIGITS.search(said, max(run.start - 20, 0), run.start)
    return bool(is_told) and len(run.symbols) <= 4 and not MONTH_AND_YEAR.match(said, run.start)


def word_after(run: Run, said: str) -> str:
    """Unless a pause comes first."""
    following = _NEXT_WORD.match(said, run.end)
    return following[1] if following else ""


def is_a_count(run: Run, said: str) -> bool:
    """True of "I've got two kids" and "fifty is paid", and false of "and then fifty, I think"."""
    rest = CLAUSE_BREAK.split(said[run.end : run.end + NEARBY], maxsplit=1)[0]
    return len(run.pieces) == 1 and len(run.symbols) <= 3 and count_other_words(rest) > 0


def lines_in_passing(runs: Sequence[Run], lines: Sequence[Line]) -> set[int]:
    dictated = {run.line for run in runs if not _is_among_words(run, lines[run.line].folded)}
    return {run.line for run in runs} - dictated


def _is_among_words(run: Run, said: str) -> bool:
    """True of "gate 12" and "12 boxes", and false of "and then 12" and "it's 12"."""
    following = word_after(run, said)
    other_words = count_other_words(said[max(run.start - NEARBY, 0) : run.start])
    return bool(other_words or (following and following not in LINKING_WORDS))


def count_other_words(lead: str) -> int:
    """How many words of the last clause have nothing to do with dictating a number."""
    return sum(word not in LINKING_WORDS for word in WORD.findall(CLAUSE_BREAK.split(lead)[-1]))
