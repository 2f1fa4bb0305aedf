"""Writes numbers, times and dates in one way, so that equal values compare equal."""

import re

from callmemory.language.calendar import MONTHS
from callmemory.language.lexicon import ENGLISH
from callmemory.language.numbers import CARDINALS, ORDINALS, numerals

_CARDINAL = f"(?:{'|'.join([*CARDINALS, *sorted(ENGLISH.numbers.scales)])})"
_ORDINAL = f"(?:{'|'.join(ORDINALS)})(?!-)"
_GAP = "(?:[ -]|(?<=hundred) and |(?<=thousand) and )"
_MONTH = "|".join(MONTHS)


def _spoken(match: re.Match[str]) -> str:
    """Cardinals in a row are one value, as in "nineteen eighty". Every ordinal ends in "th"."""
    numbers = [numeral.digits for numeral in numerals(match[0])]
    if numbers and re.split("[ -]", match[0].lower())[-1] in ORDINALS:
        return f"{''.join(numbers[:-1])} {numbers[-1]}th".lstrip()
    return "".join(numbers)


def _clock(match: re.Match[str]) -> str:
    hour = int(match[1]) % 12 + (12 if match[3].lower() == "p" else 0)
    return f"{hour}:{match[2] or '00'}"


def _iso_date(match: re.Match[str]) -> str:
    return f"{int(match[3])}th {MONTHS[int(match[2]) - 1].lower()} {match[1]} "


_STEPS = (
    (r"\b(that|this|(?:the|an?)(?: (?!only)\w+)?) one\b(?! (?!\w+ing)\w)|\bone(?= of )", r"\1"),
    (rf"\b(?:{_CARDINAL}(?:{_GAP}{_CARDINAL})*(?:{_GAP}{_ORDINAL})?|{_ORDINAL})\b", _spoken),
    (r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)(?:T|\b)", _iso_date),
    (r"(?<=\d),(?=\d{3}\b)|(?<=\d)\.00\b", ""),
    (r"(?<=\d)k\b", "000"),
    (r"(?<=\d{3})\)?[ -](?=\d{3})", ""),
    (r"\b(\d{1,2})(?:[:.](\d\d))? ?([ap])\.?m\b\.?", _clock),
    (r"\b0(?=\d:\d\d)", ""),
    (r"\b(at|after|before|until) (\d\d?)(?=$|,| (?:on|in|every|instead|now\w*)\b)", r"\1 \2:00"),
    (r"(?<=\d)(?:st|nd|rd)\b", "th"),
    (rf"(?<![:\d])(\d{{1,2}})(?:th)? (?:of )?({_MONTH})\b", r"\1th \2"),
    (rf"\b({_MONTH}) (?:the )?(\d{{1,2}})(?:th)?\b(?!:)", r"\2th \1"),
    (r"(?<=\d)(?=(?:mg|kg|gb|mb|mbps|lbs?|km|cm|ml)\b)", " "),
)
_COMPILED = [(re.compile(pattern, re.IGNORECASE), new) for pattern, new in _STEPS]


def in_digits(text: str) -> str:
    for pattern, new in _COMPILED:
        text = pattern.sub(new, text)
    return text
