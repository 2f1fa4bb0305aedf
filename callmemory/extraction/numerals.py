"""Numbers, whether written in digits or spoken in English words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from callmemory.extraction.wording import pattern

_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy
    eighty ninety"""
_ORDINALS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh
    twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth
    thirtieth"""
_SERIES = [*range(20), *range(20, 100, 10)]
CARDINALS = dict(zip(_CARDINALS.split(), _SERIES, strict=True))
ORDINALS = dict(zip(_ORDINALS.split(), _SERIES, strict=False))
_SMALL = CARDINALS | ORDINALS
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "grand": 1000, "million": 1_000_000}
_IMPLIED = pattern(
    r"\b(?:an?|once|single|twice|couple|pair|both|twins|noon|midday|midnight|half)\b"
)
_IMPLIED_VALUES = {"a": 1, "an": 1, "once": 1, "single": 1, "half": 30}
_IMPLIED_VALUES |= dict.fromkeys(("twice", "couple", "pair", "both", "twins"), 2)
_IMPLIED_VALUES |= dict.fromkeys(("noon", "midday", "midnight"), 12)

_TOKEN = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|[^\W\d_]+")
_REPEAT = pattern(r"\b(double|triple) (\w+)")
_OH = pattern(r"\b(?:oh|o|nought)\b(?!')")
_BETWEEN_DIGITS = pattern(r"[\s,.()/-]{0,3}|\s?(?:dash|point|dollars(?: and)?|pounds)\s?")
_LONGEST_RUN = 20


class Numeral(NamedTuple):
    start: int
    end: int
    digits: str


def numerals(text: str) -> Iterator[Numeral]:
    """Each number in turn: "a hundred and five" is one, and "one oh five" is several."""
    tokens = list(_TOKEN.finditer(text))
    said = [token[0].lower() for token in tokens]
    at = 0
    while at < len(tokens):
        if said[at][0].isdigit():
            digits, after = said[at].replace(",", ""), at + 1
        elif said[at] in _SMALL or said[at] in _SCALES:
            value, after = _read_words(said, at)
            digits = str(value)
        else:
            at += 1
            continue
        yield Numeral(tokens[at].start(), tokens[after - 1].end(), digits)
        at = after


def _read_words(said: list[str], start: int) -> tuple[int, int]:
    """The value of the number that begins at `start`, and the position after it."""
    total = group = 0
    room = 100  # The next word adds to the number only if it is less than this.
    end = start
    for at in range(start, min(len(said), start + _LONGEST_RUN)):
        word = said[at]
        if word in _SCALES:
            group = (group or 1) * _SCALES[word]
            total, group = (total + group, 0) if _SCALES[word] >= 1000 else (total, group)
            room = 100
        elif word in _SMALL and _SMALL[word] < room and (_SMALL[word] or at == start):
            group += _SMALL[word]
            room = 10 if _SMALL[word] >= 20 else 0
        elif word == "and" and room == 100:
            continue
        else:
            break
        end = at + 1
    return total + group, end


def canonical(digits: str) -> str:
    whole, _, fraction = digits.partition(".")
    return f"{whole.lstrip('0') or '0'}.{fraction.rstrip('0')}".rstrip(".")


def readings(text: str) -> set[str]:
    """Every number that the text can be taken to state, in canonical form."""
    text = _REPEAT.sub(lambda m: f"{m[2]} " * (2 if m[1].lower() == "double" else 3), text)
    text = _OH.sub("0", text)
    found = {str(_IMPLIED_VALUES[word.lower()]) for word in _IMPLIED.findall(text)}
    run: list[Numeral] = []
    for numeral in numerals(text):
        if run and not _BETWEEN_DIGITS.fullmatch(text, run[-1].end, numeral.start):
            run = []
        run = [*run[-_LONGEST_RUN:], numeral]
        parts = [part.digits for part in run]
        found.update("".join(parts[first:]) for first in range(len(parts)))
        found.update(numeral.digits.split("."))
        if len(parts) > 1 and "." not in parts[-2] + parts[-1]:
            found.add(f"{parts[-2]}.{parts[-1]}")
    return {canonical(digits) for digits in found}
