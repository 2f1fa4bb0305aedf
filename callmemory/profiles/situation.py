"""Where things stand with a caller: each person's fields, the open matters and the pins."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from callmemory.memories.memory import Memory


@dataclass(frozen=True)
class FieldValue:
    value: str
    """The one in force, which is not the memory's own until that starts."""
    memory: Memory


@dataclass(frozen=True)
class Situation:
    fields: Mapping[str, FieldValue]
    """The account holder's."""
    people: Mapping[str, Mapping[str, FieldValue]]
    """Everyone else of whom something is remembered."""
    open_items: Sequence[Memory]
    """Those that are due, soonest first, and then the others, newest first."""
    upcoming: Sequence[Memory]
    """What has yet to start, soonest first."""
    pinned: Sequence[Memory]

    @classmethod
    def of(cls, memories: Iterable[Memory], at: datetime) -> Self:
        facts = (memory for memory in memories if memory.is_current_fact)
        newest = sorted(facts, key=lambda memory: (memory.confirmed_at, memory.id), reverse=True)
        people: defaultdict[str | None, dict[str, FieldValue]] = defaultdict(dict)
        for memory in newest:
            fields = people[memory.about]
            if memory.field and (holding := memory.in_force(at)) and holding.value:
                fields.setdefault(memory.field, FieldValue(holding.value, memory))
        matters = [memory for memory in newest if memory.is_open(at)]
        ahead = [memory for memory in newest if not (memory.has_started(at) or memory.is_over(at))]
        return cls(
            fields=people[None],
            people={person: fields for person, fields in people.items() if person},
            open_items=sorted(matters, key=lambda m: (m.due_at is None, m.due_at or at)),
            upcoming=sorted(ahead, key=lambda memory: memory.starts_at or at),
            pinned=[memory for memory in newest if memory.pinned],
        )
