"""Finds dates as they are said and written."""

import re
from collections.abc import Iterator

from callmemory.redaction.number_words import MONTHS, NUMBER_WORDS, ORDINALS, read_number

_WORDS = sorted({*MONTHS, *NUMBER_WORDS, *ORDINALS, "sept", "oh"}, key=len, reverse=True)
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
        numbers = _numbers(_TOKEN.findall(match[0]))
        if len(numbers) == 4 and numbers[2] in (19, 20):
            numbers[2:] = [numbers[2] * 100 + numbers[3]]
        if len(numbers) >= 3:
            yield match, tuple(sorted(number % 100 for number in numbers[:3]))


def _numbers(words: list[str]) -> list[int]:
    numbers: list[int] = []
    at = 0
    while at < len(words):
        word, taken = words[at], 1
        if word.isdigit():
            numbers.append(int(word))
        elif word in MONTHS:
            numbers.append(MONTHS[word])
        elif word in ORDINALS:
            tens = numbers.pop() if at and words[at - 1] in ("twenty", "thirty") else 0
            numbers.append(tens + ORDINALS[word])
        elif word in NUMBER_WORDS:
            digits, taken = read_number(words[at:])
            numbers += [int(digits)] if digits.isdigit() else []
        at += taken or 1
    return numbers
