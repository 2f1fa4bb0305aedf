"""Comparing the words of two values of a memory."""

import re
from difflib import SequenceMatcher

from callmemory.language.numbers import numerals
from callmemory.language.words import content_stems

_CAPITALISED = re.compile(r"(?<=[^.!?\s] )[^\W\d_a-z]\w+")
_NAMING = re.compile(r"\b(?:name(?: is|'s|:)|called|this is) (\w+)", re.IGNORECASE)
_ALIKE = 0.55
_MOST_LETTERS = 200


def terms(text: str) -> frozenset[str]:
    """The stems of its words, with numbers as digits however they were said."""
    pieces: list[str] = []
    at = 0
    for start, end, digits in numerals(text):
        pieces += text[at:start], digits
        at = end
    return frozenset(content_stems(" ".join([*pieces, text[at:]])))


def particulars(text: str) -> frozenset[str]:
    """Those of its terms that are names or numbers."""
    names = terms(" ".join([*_CAPITALISED.findall(text), *_NAMING.findall(text)]))
    return names | {term for term in terms(text) if term.isdigit()}


def look_alike(one: str, other: str) -> bool:
    """Whether one could be a mishearing of the other."""
    one, other = (text[:_MOST_LETTERS].casefold() for text in (one, other))
    return SequenceMatcher(None, one, other).ratio() >= _ALIKE
