"""Finds runs of the words and digits that dates are made of, in any order."""

import re
from collections.abc import Iterator, Sequence

from callmemory.language import calendar
from callmemory.language.numbers import ORDINALS, numerals
from callmemory.redaction.languages import LANGUAGES, MONTHS, Language, any_of
from callmemory.redaction.lines import Line
from callmemory.redaction.number_words import NUMBER_WORDS, read_digits_in

MONTH_NUMBERS = MONTHS | calendar.MONTH_NUMBERS

_WORDS = sorted({*MONTH_NUMBERS, *NUMBER_WORDS, *ORDINALS, "oh"}, key=len, reverse=True)
_NUMERALS = "|".join(language.numeral.pattern for language in LANGUAGES.values())
NUMERAL = f"(?:{'|'.join(sorted(NUMBER_WORDS))}|{_NUMERALS})"
"""One word of a number, in any language."""
_PART = rf"(?:\d{{1,8}}(?:st|nd|rd|th|er|o)?|{'|'.join(_WORDS)}|{any_of('ordinal')}|{_NUMERALS})\b"
_BETWEEN = rf"[-/.,' ]{{1,3}}(?:{any_of('date_joiner')},? ){{0,2}}"
DATE = re.compile(rf"\b(?!(?:um|un|once)\b(?! de)){_PART}(?:{_BETWEEN}{_PART}){{0,11}}")
"""A date, or any part of one."""
YEAR = re.compile(rf"\b(?:(?:19|20)\d\d|{any_of('year')})\b|\d[/.-]\d+[/.-]\d")

_TOKEN = re.compile(r"\d+|[a-z]+")


def calendar_dates(line: Line) -> Iterator[tuple[re.Match[str], tuple[int, ...]]]:
    """Each whole date with its three numbers in rising order, which no way of saying it changes."""
    for match in DATE.finditer(line.folded):
        said = " ".join(_in_digits(_TOKEN.findall(match[0]), line.languages))
        numbers = [int(numeral.digits) for numeral in numerals(said)]
        if len(numbers) == 4 and numbers[2] in (19, 20):
            numbers[2:] = [numbers[2] * 100 + numbers[3]]
        if len(numbers) >= 3:
            yield match, tuple(sorted(number % 100 for number in numbers[:3]))


def _in_digits(said: Sequence[str], languages: Sequence[Language]) -> Iterator[str]:
    """With the months, and the numbers that are not English, as digits."""
    at = 0
    while at < len(said):
        readings = (read_digits_in(language, said[at:]) for language in languages)
        digits, taken = max(readings, key=lambda reading: reading[1], default=("", 0))
        yield digits or str(MONTH_NUMBERS.get(said[at], said[at]))
        at += taken or 1
