"""Writes numbers, times and dates in one way, so that equal values compare equal."""

import re

from callmemory.extraction.builtin.judge.classes import MONTHS
from callmemory.extraction.numerals import CARDINALS

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000}
_RANKS = {word: n for n, word in enumerate(_ORDINALS.split(), 1)} | {"fifteenth": 15}

_WORD = "|".join([*CARDINALS, *_SCALES])
_MONTH = "|".join(MONTHS)
_DIGIT_BASE = 10


def _spoken(match: re.Match[str]) -> str:
    words = re.split(r"[ -]", match[0].lower())
    if all(CARDINALS.get(word, _DIGIT_BASE) < _DIGIT_BASE for word in words):
        return "".join(str(CARDINALS[word]) for word in words)
    total = group = 0
    for word in words:
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        elif word in CARDINALS:
            follows_on = group % (100 if CARDINALS[word] >= _DIGIT_BASE else 10) == 0
            group = group + CARDINALS[word] if follows_on else group * 100 + CARDINALS[word]
    return str(total + group)


def _clock(match: re.Match[str]) -> str:
    hour = int(match[1]) % 12 + (12 if match[3].lower() == "pm" else 0)
    return f"{hour}:{match[2] or '00'}"


def _iso_date(match: re.Match[str]) -> str:
    return f"{int(match[3])}th {MONTHS[int(match[2]) - 1]} {match[1]} "


_STEPS_ON_WORDS = (
    (r"\b(the|that|this|new|old|which) one\b(?! \w)|\bone(?= of\b)", r"\1"),
    (rf"\b(?:{_WORD})(?:(?:[ -]|(?<=hundred) and )(?:{_WORD}))*\b", _spoken),
    (rf"\b(?:{'|'.join(_RANKS)})\b(?!-)", lambda match: f"{_RANKS[match[0].lower()]}th"),
)
_STEPS_ON_DIGITS = (
    (r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)(?:T|\b)", _iso_date),
    (r"(?<=\d),(?=\d{3}\b)|(?<=\d)\.00\b", ""),
    (r"(?<=\d)k\b", "000"),
    (r"(?<=\d{3})\)?[ -](?=\d{3})", ""),
    (r"\b(\d{1,2})(?:[:.](\d\d))? ?([ap]m)\b", _clock),
    (r"\b0(?=\d:\d\d)", ""),
    (r"\b(at|after|before|until) (\d{1,2})(?=$|,| (?:on|in|every|instead)\b)", r"\1 \2:00"),
    (r"(?<=\d)(?:st|nd|rd)\b", "th"),
    (rf"(?<![:\d])(\d{{1,2}})(?:th)? (?:of )?({_MONTH})\b", r"\1th \2"),
    (rf"\b({_MONTH}) (?:the )?(\d{{1,2}})(?:th)?\b(?!:)", r"\2th \1"),
    (r"(?<=\d)(?=(?:mg|kg|gb|mb|mbps|lbs?|km|cm|ml)\b)", " "),
)
_ON_WORDS, _ON_DIGITS = (
    [(re.compile(pattern, re.IGNORECASE), new) for pattern, new in steps]
    for steps in (_STEPS_ON_WORDS, _STEPS_ON_DIGITS)
)


def in_digits(text: str) -> str:
    for pattern, new in _ON_WORDS:
        text = pattern.sub(new, text)
    for pattern, new in _ON_DIGITS if re.search(r"\d", text) else ():
        text = pattern.sub(new, text)
    return text
