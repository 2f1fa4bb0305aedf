"""Numbers, whether written in digits or spoken in words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from text_to_num import text2num

from callmemory.language.lexicon import ENGLISH
from callmemory.language.patterns import pattern

_WORDS = ENGLISH.numbers
_SERIES = [*range(20), *range(20, 100, 10)]
CARDINALS = dict(zip(_WORDS.cardinals, _SERIES, strict=True))
ORDINALS = dict(zip(_WORDS.ordinals, _SERIES, strict=False))
_AS_CARDINAL = (
    {word: word for word in (*CARDINALS, *_WORDS.scales)}
    | dict(zip(ORDINALS, CARDINALS, strict=False))
    | _WORDS.variants
)

_TOKEN = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|[^\W\d_]+")
_REPEAT = pattern(rf"\b({'|'.join(_WORDS.repeats)}) (\w+)")
_OH = pattern(r"\b(?:oh|o|nought)\b(?!')")
_BETWEEN_DIGITS = pattern(r"[\s,.()/-]{0,3}|\s?(?:dash|point|dollars(?: and)?|pounds)\s?")
_SCALES = {"k": 1000, "grand": 1000, "thousand": 1000, "million": 1_000_000}
_SCALED = pattern(rf"""\b(?:half an?|(?P<whole>[\w.]{{1,12}}?)(?P<half> and a half)?
    (?: point (?P<tenths>\w{{1,9}}))?) ?(?P<scale>{"|".join(_SCALES)})\b""")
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
        else:
            value, taken = read_number(said[at : at + _LONGEST_RUN])
            digits, after = str(value), at + taken
        if after > at:
            yield Numeral(tokens[at].start(), tokens[after - 1].end(), digits)
        at = max(after, at + 1)


def read_number(words: Sequence[str]) -> tuple[int, int]:
    """The number that these lower-case words begin with, and how many of them it takes, if any."""
    value = taken = 0
    said: list[str] = []
    for count, word in enumerate(words, 1):
        if word in _WORDS.multiples:
            return (value or 1) * _WORDS.multiples[word], count
        if word == _WORDS.joiner and said and said[-1] in _WORDS.scales and taken == count - 1:
            continue
        if word not in _AS_CARDINAL:
            break
        said.append(_AS_CARDINAL[word])
        try:
            value, taken = text2num(" ".join(said), ENGLISH.code), count
        except ValueError:
            break
        # text2num would read on past a zero, and lose it.
        if word in ORDINALS or not value:
            break
    return value, taken


def canonical(digits: str) -> str:
    whole, _, fraction = digits.partition(".")
    return f"{whole.lstrip('0') or '0'}.{fraction.rstrip('0')}".rstrip(".")


def readings(text: str) -> set[str]:
    """Every number that the text can be taken to state, in canonical form."""
    text = _REPEAT.sub(lambda m: f"{m[2]} " * _WORDS.repeats.get(m[1].lower(), 1), text)
    text = _OH.sub("0", text)
    said = set(_TOKEN.findall(text.lower()))
    found = {str(value) for value, words in _WORDS.implied.items() if said & words}
    found.update(_scaled(text))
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


def _scaled(text: str) -> Iterator[str]:
    """Such as "2k", "half a million" and "one point five million"."""
    for said in _SCALED.finditer(text):
        tenths = "".join(numeral.digits for numeral in numerals(said["tenths"] or ""))
        fraction = "5" if said["half"] or not said["whole"] else tenths.replace(".", "")
        for whole in numerals(said["whole"] or "0"):
            count = float(whole.digits) + float(f"0.{fraction}")
            yield str(round(count * _SCALES.get(said["scale"].lower(), 1)))
