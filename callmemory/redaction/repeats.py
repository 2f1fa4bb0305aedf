"""Remembers a call's secrets, to find them where they are repeated without a cue."""

import re
from collections.abc import Iterator

from callmemory.language.numbers import ORDINALS
from callmemory.language.patterns import vocabulary
from callmemory.redaction.cues import LINKING_WORDS
from callmemory.redaction.dates import MONTH_NUMBERS, calendar_dates
from callmemory.redaction.languages import words as words_of
from callmemory.redaction.lines import Line
from callmemory.redaction.markers import Rule, Span
from callmemory.redaction.needs import is_a_need
from callmemory.redaction.number_words import LETTERS, NUMBER_WORDS
from callmemory.redaction.scanning import find_runs
from callmemory.tenants.redaction import Kind

_FRAGMENT = 6
"""A part of a secret this long is not there by chance."""
_SHORTEST = 3
_LONGEST_PHRASE = 8
_WORD = re.compile(r"[^\W_]+")
_COMMON = LINKING_WORDS.union(NUMBER_WORDS, LETTERS, MONTH_NUMBERS, ORDINALS, words_of("common"))
_COMMON |= vocabulary(
    """name post zip birth born password spelled spelt street road account order help time day great
    one don call phone card mother maiden"""
)


class Secrets:
    def __init__(self) -> None:
        self._numbers: dict[str, str] = {}
        self._fragments: dict[str, str] = {}
        self._dates: set[tuple[int, ...]] = set()
        self._phrases: dict[str, str] = {}
        """Without their spaces, so that "SW1A 1AA" is "sw1a1aa" and "S M I T H" is "smith"."""

    def add_number(self, symbols: str, kind: str) -> None:
        if len(symbols) >= _SHORTEST:
            self._numbers.setdefault(symbols, kind)
            self._fragments.update(dict.fromkeys(_fragments(symbols), kind))

    def add_words(self, text: str, kind: str) -> None:
        line = Line.of(text)
        dates = {numbers for _, numbers in calendar_dates(line)}
        self._dates |= dates
        words = _WORD.findall(line.folded)
        if any(word not in _COMMON for word in words) or len(words) > 2:
            self._add_phrase("".join(words), kind)
        if dates or kind is Kind.HEALTH:
            return
        rare = [word for word in words if word not in _COMMON and not word.isdigit()]
        for word in rare if len(rare) <= 3 else ():
            self._add_phrase(word, kind)
        for run in find_runs(line, 0):
            if len(run.symbols) > _SHORTEST:
                self._add_phrase(run.symbols, kind)
                self.add_number(run.symbols, kind)

    def _add_phrase(self, phrase: str, kind: str) -> None:
        if len(phrase) >= _SHORTEST and not (phrase.isdigit() and len(phrase) < 5):
            self._phrases.setdefault(phrase, kind)

    def kind_of_number(self, symbols: str, *, is_reference: bool) -> str | None:
        """An order number is kept even if it happens to equal a PIN, but not a whole card."""
        if is_reference:
            return self._numbers.get(symbols) if len(symbols) > 8 else None
        if symbols in self._numbers:
            return self._numbers[symbols]
        if len(symbols) >= _FRAGMENT and all(
            part in self._fragments for part in _fragments(symbols)
        ):
            return self._fragments[symbols[:_FRAGMENT]]
        return None

    def find_words(self, line: Line) -> Iterator[Span]:
        if self._dates:
            for date, numbers in calendar_dates(line):
                if numbers in self._dates:
                    yield Span(*date.span(), Kind.VERIFICATION, Rule.REPEAT)
        if not self._phrases:
            return
        words = list(_WORD.finditer(line.folded))
        for at, first in enumerate(words):
            phrase = ""
            for word in words[at : at + _LONGEST_PHRASE]:
                phrase += word[0]
                if (kind := self._phrases.get(phrase)) is None:
                    continue
                if not (kind is Kind.HEALTH and is_a_need(line, first.start(), word.end())):
                    yield Span(first.start(), word.end(), kind, Rule.REPEAT)


def _fragments(symbols: str) -> Iterator[str]:
    return (symbols[at : at + _FRAGMENT] for at in range(len(symbols) - _FRAGMENT + 1))
