"""The names, numbers and dates in a text, and whether other words bear them out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Literal

from callmemory.extraction.wording import FUNCTION_WORDS, MARKER, is_english, topics
from callmemory.language import dates
from callmemory.language.calendar import MONTHS, WEEKDAYS, Reading
from callmemory.language.numbers import canonical, numerals, readings
from callmemory.language.patterns import pattern, vocabulary
from callmemory.language.sentences import sentence_spans
from callmemory.language.words import squash, words

_CAPITALISED = re.compile(r"(?<![\w'’])[^\W\d_a-z][^\W\d_]+")
_CLOCK = pattern(r"(?<![\d:])(\d\d?)(?::(\d\d)(?::\d\d)?(?: ?[ap]\.? ?m\b)?| ?[ap]\.? ?m\b)")
_PART_OF_DAY = pattern(r"\b(morning|afternoon|evening|night|weekday|weekend)s?\b")
_DENIAL = pattern(r"""(?:n['’]t|\bnot|\bnever|\bno longer) ((?:(?!but\b|and\b|forget|
    mind)[\w'-]+\b ?){1,8})""")
_NOT_A_COUNT = vocabulary("one first second grand")
_NOT_A_NAME = FUNCTION_WORDS - {"may", "will"} | vocabulary("""
    caller customer user agent assistant client am pm ok okay sms id tv usd eur gbp utc pdf
    mr mrs ms dr yes no please
""")
_CALENDAR_NAMES = frozenset(name.lower() for name in MONTHS + WEEKDAYS)
_LANGUAGES = vocabulary("""english spanish french german italian portuguese dutch polish russian
    ukrainian turkish arabic hindi urdu chinese mandarin cantonese japanese korean vietnamese""")
_FOREIGN_DATE = re.compile(r"\b\d\d?\.? (?:de )?\w+ (?:de )?20\d\d\b|20\d\d年\d\d?月(?:\d\d?日)?")
_GERMAN = vocabulary(
    "ich und nicht ist mein meine eine bitte mich mir nur immer mochte werden wird"
)
_LARGEST_UNREAD = 2
"""Numbers of up to this many digits may be spelt in a language that we cannot read."""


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
    return sorted([*found, *_names(rest)], key=lambda detail: detail.start)


def _without(text: str, found: list[Detail]) -> str:
    chars = list(text)
    for detail in found:
        chars[detail.start : detail.end] = "_" * (detail.end - detail.start)
    return "".join(chars)


def _hour_of_day(clock: re.Match[str]) -> int | None:
    """On the 24-hour clock, or None if the time could be in either half of the day."""
    hour, said = int(clock[1]), clock[0].lower()
    if said.endswith("m"):
        return hour % 12 + 12 * ("p" in said)
    return hour if hour > 12 or said.startswith("0") else None


def _names(text: str) -> Iterator[Detail]:
    """Capitalised words, except where any word would be."""
    for start, end in sentence_spans(text):
        for word in _CAPITALISED.finditer(text, start, end):
            before = text[max(start, word.start() - 8) : word.start()].rstrip(" \"'(¿¡")
            opens = not before or before.endswith(":")
            if word[0][0].isupper() and not opens and word[0].lower() not in _NOT_A_NAME:
                yield Detail("name", squash(word[0]), *word.span())


class Grounds:
    """What some words of a call state, read as generously as an honest paraphrase might."""

    def __init__(self, text: str, today: date) -> None:
        self._text = text
        self._today = today
        self._english = is_english(text)
        said = [word.removesuffix("'s").replace("'", "") for word in words(text)]
        self._words = {part.removesuffix("s") for word in said for part in re.split(r"\d+", word)}
        self._letters = "".join(said)
        self._spaced = f" {' '.join(said)} "
        self.denied = topics(" ".join(_DENIAL.findall(text))) - topics(_DENIAL.sub(" ", text))
        """The topics that come up only after a "not"."""

    def bear_out(self, text: str) -> bool:
        """Whether every name, number and date of the text is here."""
        if not self._english:
            text = _FOREIGN_DATE.sub("", text)
        mentions = dates.mentions(text, self._today)
        days = {mention.start: mention.reading for mention in mentions}
        # German capitalises every noun, so there a capital does not mark a name.
        marks_names = self._english or _GERMAN.isdisjoint({*words(text), *self._words})
        for detail in details(text, self._today):
            said = text[detail.start : detail.end]
            match detail.kind:
                case "day" if not self._has_day(days[detail.start], said):
                    return False
                case "number" if not self._has_number(detail.value, said):
                    return False
                case "name" if marks_names and not self._has_name(detail.value):
                    return False
        return True

    @cached_property
    def _days(self) -> set[date]:
        return dates.possible_days(self._text, self._today)

    @cached_property
    def _numbers(self) -> set[str]:
        return {*readings(self._text), *(str(day.year) for day in (*self._days, self._today))}

    @cached_property
    def _hours(self) -> set[int | None]:
        return {_hour_of_day(clock) for clock in _CLOCK.finditer(self._text)}

    @cached_property
    def _clocks(self) -> set[str]:
        return {d.value for d in details(self._text, self._today) if d.kind == "number"}

    def _has_day(self, reading: Reading, said: str) -> bool:
        day = reading.first
        if not self._english or squash(said) in self._letters:
            return True
        if self._days.intersection((day, *reading.others)):
            return True
        if not self._days:
            # "As of" the day of the call adds nothing; but "tomorrow" is never today.
            return day == self._today or self._has_parts(day)
        return day.year != self._today.year and self._has_parts(day)

    def _has_parts(self, day: date) -> bool:
        has_month = MONTHS[day.month - 1].lower() in self._words
        return str(day.day) in self._numbers and (has_month or str(day.month) in self._numbers)

    def _has_number(self, value: str, said: str) -> bool:
        hour = _hour_of_day(clock) if (clock := _CLOCK.fullmatch(said)) else None
        if hour is not None and hour not in self._hours and (hour + 12) % 24 in self._hours:
            return False
        if value in self._numbers:
            return True
        if clock:
            return value in self._clocks or self._has_spoken_time(value) or not self._english
        if len(value) >= 3 and self._is_part_of_longer(value):
            return True
        return not self._english and len(value) <= _LARGEST_UNREAD and not self._clocks

    def _is_part_of_longer(self, value: str) -> bool:
        """A phone number may be written in groups that were not spoken as such."""
        return any(len(number) >= 7 and value in number for number in self._numbers)

    def _has_spoken_time(self, value: str) -> bool:
        hour, _, minute = value.partition(":")
        if not minute:
            return False
        following = str(int(hour) % 12 + 1)
        minutes = self._numbers | ({"15"} if "quarter" in self._words else set())
        past = hour in self._numbers and canonical(minute) in minutes
        return past or (following in self._numbers and str(60 - int(minute)) in minutes)

    def _has_name(self, name: str) -> bool:
        name = name.removesuffix("s")
        # Among the bare letters too, for names that are spelt out or written without spaces.
        if name in self._words or ((len(name) > 3 or not self._english) and name in self._letters):
            return True
        if name in _CALENDAR_NAMES:
            known = {MONTHS[day.month - 1] for day in self._days or {self._today}}
            known |= {WEEKDAYS[day.weekday()] for day in self._days}
            return not self._english or name.title() in known
        if name in _LANGUAGES and not self._english:
            return True
        return len(name) <= 3 and f" {' '.join(name)} " in self._spaced
