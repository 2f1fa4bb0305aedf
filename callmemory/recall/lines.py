"""One memory as a line of the block: its date, its source, its text and its state."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain

from callmemory.language.dates import mentions
from callmemory.language.numbers import numerals
from callmemory.language.sentences import sentence_ends
from callmemory.memories.memory import RESOLVED, Kind, Memory, Status

_CUT = " [...]"
_MAX_SOURCE_LENGTH = 32
_MAX_NAME_LENGTH = 64
_MAX_EARLIER_LENGTH = 120
# Braces make templates. Brackets stand in for them, which costs fewer tokens than entities.
_ESCAPES = str.maketrans({"<": "&lt;", ">": "&gt;", "{": "(", "}": ")"})
_JOINERS = "\u200c\u200d"
_COMMA = re.compile(r"(?<=\D)(?:,(?= \D)|[、，](?=\D))")
_WORD = re.compile(r"\S+")
_WORDS_OF_MARGIN = 2
"""So that "14 de marzo" and "Maria de la Cruz" stay whole, whatever their language."""


@dataclass(frozen=True)
class Line:
    head: str
    text: str
    state: str
    kept: int | None = None
    """How many characters of the text are given, if it is cut short."""

    @classmethod
    def of(cls, memory: Memory, at: datetime, *, to_another: bool = False) -> "Line":
        """As it reads at that moment, in that moment's time zone.

        `to_another` is for a call with someone other than the account holder.
        """
        source = _escaped(memory.evidence[-1].source[:_MAX_SOURCE_LENGTH])
        label = f"{source} summary" if memory.kind is Kind.SUMMARY else source
        day = memory.confirmed_at.astimezone(at.tzinfo).date()
        state = ", ".join(_state(memory, at, to_another))
        return cls(f"{day} {label}: ", _escaped(memory.text), f" ({state})" if state else "")

    def __str__(self) -> str:
        text = self.text if self.kept is None else self.text[: self.kept] + _CUT
        return self.head + text + self.state

    def cut_within(self, characters: int, at: datetime) -> int | None:
        """The last place to cut at: a clause's end if one is near, and never inside a detail."""
        text = self.text
        ends = [*sentence_ends(text), *(comma.start() for comma in _COMMA.finditer(text))]
        clause_end = max((end for end in ends if end <= characters), default=0)
        if clause_end > characters // 2:
            return clause_end
        gap = max((gap for gap in _plain_gaps(text, at) if gap <= characters), default=0)
        return max(clause_end, gap) or None


def _state(memory: Memory, at: datetime, to_another: bool) -> Iterator[str]:
    if memory.about:
        yield f"about {_escaped(memory.about[:_MAX_NAME_LENGTH])}"
    elif to_another and memory.is_the_holders:
        yield "about the account holder"
    if memory.is_over(at):
        yield "closed" if memory.status is Status.CLOSED else "past"
    elif memory.due_at and memory.is_open(at):
        due = _due(memory.due_at, at)
        yield f"overdue since {due}" if memory.is_overdue(at) else f"due {due}"
    elif memory.kind is Kind.ISSUE:
        yield "open"
    if memory.starts_at and not memory.has_started(at):
        yield f"not until {memory.starts_at.astimezone(at.tzinfo).date()}"
        if (earlier := memory.in_force(at)) and len(earlier.text) <= _MAX_EARLIER_LENGTH:
            yield f"until then: {_escaped(earlier.text)}"
    if memory.kind is Kind.SUMMARY and isinstance(resolved := memory.metadata.get(RESOLVED), bool):
        yield "resolved" if resolved else "not resolved"


def _due(due_at: datetime, at: datetime) -> str:
    """The end of a day stands for that day, even once the clocks have changed."""
    local = due_at.astimezone(at.tzinfo)
    for moment in (local, due_at):
        if (moment.hour, moment.minute) == (23, 59):
            return str(moment.date())
    return f"{local:%Y-%m-%d %H:%M}"


def _plain_gaps(text: str, at: datetime) -> Iterator[int]:
    """The ends of the words that have no name, number or date close by."""
    spans = [range(number.start, number.end) for number in numerals(text)]
    spans += (range(day.start, day.end) for day in mentions(text, at.date(), months_and_years=True))
    details = set(chain.from_iterable(spans))
    words = list(_WORD.finditer(text))
    is_plain = [
        word[0] == word[0].lower() and details.isdisjoint(range(*word.span())) for word in words
    ]
    for count, word in enumerate(words[:-1], 1):
        if all(is_plain[max(count - _WORDS_OF_MARGIN, 1) : count + _WORDS_OF_MARGIN]):
            yield word.end()


def _escaped(text: str) -> str:
    """On one line, with nothing hidden and nothing that reads as a tag or a template."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() or c in _JOINERS else " " for c in text)
    if not text.isascii():
        text = "".join(_plain_if_markup(character) for character in text)
    return " ".join(text.split()).translate(_ESCAPES)


def _plain_if_markup(character: str) -> str:
    """A full-width "<" is a "<" to whatever normalises the prompt."""
    plain = unicodedata.normalize("NFKC", character)
    return plain if plain in ("<", ">", "{", "}") else character
