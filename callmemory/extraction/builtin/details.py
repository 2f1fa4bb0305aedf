"""The names, numbers and dates in a text."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from callmemory.extraction.wording import FUNCTION_WORDS, MARKER, names
from callmemory.language import dates
from callmemory.language.numbers import canonical, numerals
from callmemory.language.patterns import pattern, vocabulary
from callmemory.language.words import squash

_CLOCK = pattern(r"(?<![\d:])(\d\d?)(?::(\d\d)(?::\d\d)?(?: ?[ap]\.? ?m\b)?| ?[ap]\.? ?m\b)")
_PART_OF_DAY = pattern(r"\b(morning|afternoon|evening|night|weekday|weekend)s?\b")
_NOT_A_COUNT = vocabulary("one first second grand")
_NOT_A_NAME = FUNCTION_WORDS - {"may", "will"} | vocabulary("""
    caller customer user agent assistant client am pm ok okay sms id tv usd eur gbp utc pdf
    mr mrs ms dr yes no please
""")


@dataclass(frozen=True)
class Detail:
    """Equal to another if it means the same, however and wherever it was said."""

    kind: Literal["day", "number", "name", "part_of_day", "word"]
    value: str
    start: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)


def details(text: str, today: date) -> list[Detail]:
    """In the order of the text. A time of day is a number on the twelve-hour clock."""
    found = [
        Detail("day", mention.reading.first.isoformat(), mention.start, mention.end)
        for mention in dates.mentions(text, today)
    ]
    rest = _without(MARKER.sub(lambda marker: "_" * len(marker[0]), text), found)
    clocks = [
        Detail("number", f"{int(at[1]) % 12 or 12}:{at[2] or '00'}".removesuffix(":00"), *at.span())
        for at in _CLOCK.finditer(rest)
    ]
    rest = _without(rest, clocks)
    found += clocks
    found += [
        Detail("number", canonical(digits), start, end)
        for start, end, digits in numerals(rest)
        if rest[start:end].lower() not in _NOT_A_COUNT
    ]
    found += [Detail("part_of_day", m[1].lower(), *m.span()) for m in _PART_OF_DAY.finditer(rest)]
    named = (word for word in names(rest) if word[0].lower() not in _NOT_A_NAME)
    found += [Detail("name", squash(word[0]), *word.span()) for word in named]
    return sorted(found, key=lambda detail: detail.start)


def _without(text: str, found: list[Detail]) -> str:
    chars = list(text)
    for detail in found:
        chars[detail.start : detail.end] = "_" * (detail.end - detail.start)
    return "".join(chars)
