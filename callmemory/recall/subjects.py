"""What a memory is about, by which the brief tells that two concern the same thing."""

import re
from collections.abc import Collection

from callmemory.extraction.builtin.judge.closing import subjects
from callmemory.language.relatives import RELATIVES
from callmemory.memories.memory import Memory

_REFERENCE = re.compile(r"[\w-]*\d[\w-]*")
_OPENING_LETTERS = 3
_PEOPLE = RELATIVES - {"neighbour", "neighbor"}
"""A neighbour is mostly a place to leave things."""


def things(text: str) -> frozenset[str]:
    """What a text is about. Two facts about one relative need have nothing else in common."""
    return frozenset(key for key, word in subjects(text).items() if word not in _PEOPLE)


def names(memory: Memory, named: Collection[str]) -> bool:
    # Most memories fail the first test, which is far quicker.
    text = memory.text.lower()
    may_name = any(thing[:_OPENING_LETTERS] in text for thing in named)
    return may_name and not things(text).isdisjoint(named)


def references(matter: Memory) -> set[str]:
    """Dates and amounts are not references: those have a letter, or come from a key."""
    named = {word for word in _REFERENCE.findall(matter.text) if word[0].isupper()}
    if matter.key:
        named.add(matter.key.partition(":")[2] or matter.key)
    return {reference.casefold() for reference in named}
