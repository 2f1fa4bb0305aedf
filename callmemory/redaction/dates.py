"""Finds runs of the words and digits that dates are made of, in any order."""

import re
from collections.abc import Iterator

from callmemory.language.calendar import MONTH_NUMBERS
from callmemory.language.numbers import ORDINALS, numerals
from callmemory.redaction.number_words import IN_ENGLISH, NUMBER_WORDS

_WORDS = sorted({*MONTH_NUMBERS, *NUMBER_WORDS, *ORDINALS, "oh"}, key=len, reverse=True)
_PART = rf"(?:\d{{1,8}}(?:st|nd|rd|th)?|{'|'.join(_WORDS)})\b"
DATE = re.compile(
    rf"\b{_PART}(?:(?:[-/.,' ]{{1,3}}(?:(?:of|the|and|in|um|uh),? ){{0,2}}){_PART}){{0,11}}"
)
"""A date, or any part of one."""
YEAR = re.compile(
    r"\b(?:(?:19|20)\d\d|nineteen|two thousand|twenty (?:oh|ten|\w+teen))\b|\d/\d+/\d"
)

_TOKEN = re.compile(r"\d+|[a-z]+")


def calendar_dates(folded: str) -> Iterator[tuple[re.Match[str], tuple[int, ...]]]:
    """Each whole date with its three numbers in rising order, which no way of saying it changes."""
    for match in DATE.finditer(folded):
        said = (MONTH_NUMBERS.get(w) or IN_ENGLISH.get(w, w) for w in _TOKEN.findall(match[0]))
        numbers = [int(numeral.digits) for numeral in numerals(" ".join(map(str, said)))]
        if len(numbers) == 4 and numbers[2] in (19, 20):
            numbers[2:] = [numbers[2] * 100 + numbers[3]]
        if len(numbers) >= 3:
            yield match, tuple(sorted(number % 100 for number in numbers[:3]))
