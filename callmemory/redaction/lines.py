"""A text made ready for matching, without moving any of its characters."""

import re
import unicodedata
from typing import NamedTuple

from callmemory.redaction.markers import MARKER, Kind, Span

BLANK = "\0"
"""What a marker's characters fold to, so that `[PIN]` is never read as the word."""

_LOOKALIKES = {"’": "'", "‘": "'", "–": "-", "—": "-", "‑": "-", "。": ".", "、": ","}
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


class Line(NamedTuple):
    """One turn of speech, or one string of a payload."""

    text: str
    folded: str
    """The text in lower case, with ASCII digits and no accents. It has the same length."""
    by_agent: bool
    keypad: bool

    @classmethod
    def of(cls, text: str, *, by_agent: bool = False, keypad: bool = False) -> "Line":
        return cls(text, fold(text), by_agent, keypad)


class Finding(NamedTuple):
    """A secret's place in a call."""

    line: int
    span: Span

    @classmethod
    def at(cls, line: int, start: int, end: int, kind: Kind) -> "Finding":
        return cls(line, Span(start, end, kind))


def fold(text: str) -> str:
    text = MARKER.sub(lambda marker: BLANK * len(marker[0]), text.replace(BLANK, " "))
    return _NOT_ASCII.sub(_fold_character, text).lower().replace("_", " ")


def _fold_character(match: re.Match[str]) -> str:
    character = match[0]
    if character.isdecimal():
        return str(int(character))
    return _LOOKALIKES.get(character) or unicodedata.normalize("NFKD", character)[0]


def any_of(phrases: str) -> str:
    """A pattern for any of these patterns, which semicolons or line ends separate."""
    choices = (choice.strip() for choice in re.split(r"[;\n]", phrases))
    return f"(?:{'|'.join(choice for choice in choices if choice)})"


def phrases(choices: str) -> re.Pattern[str]:
    """Matches any of these patterns as whole words of a folded text."""
    return re.compile(rf"\b(?=\w){any_of(choices)}\b")
