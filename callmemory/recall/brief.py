"""The brief: what an agent should know as a call begins."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from enum import IntEnum, auto
from itertools import chain, zip_longest

from callmemory.memories.memory import MATTERS, Kind, Memory
from callmemory.memories.people import Person
from callmemory.memories.policy import NAME_FIELD
from callmemory.recall.repeats import repeats_among
from callmemory.recall.staleness import Staleness
from callmemory.search.port import Hit

BRIEF_ITEMS = 10
_INTENT_MATCHES = 3
_RECENT = timedelta(days=45)


class Group(IntEnum):
    """In the order in which the brief gives them."""

    NAME = auto()
    PINNED = auto()
    CONSTRAINT = auto()
    OVERDUE = auto()
    OPEN = auto()
    LAST_CALL = auto()
    INTENT = auto()
    REST = auto()


def newest_first(memories: Iterable[Memory]) -> list[Memory]:
    """A call's facts are in the order in which they were said, and then comes its summary."""
    as_said = sorted(memories, key=lambda m: (m.kind is Kind.SUMMARY, m.evidence[-1].turns, m.text))
    return sorted(as_said, key=lambda memory: memory.confirmed_at, reverse=True)


def may_be_essential(memory: Memory) -> bool:
    """Whether `Brief.around` might keep it in view, at some time and for some speaker."""
    return memory.pinned or memory.field == NAME_FIELD or memory.kind is Kind.CONSTRAINT


class Brief:
    """`relevant` is what the stated intent found, best first."""

    def __init__(
        self,
        memories: Iterable[Memory],
        relevant: Sequence[Hit],
        at: datetime,
        speaker: Person = None,
        call_times: Iterable[datetime] = (),
    ) -> None:
        self._at = at
        self._speaker = speaker
        self._scores = {hit.memory.id: hit.score for hit in relevant}
        newest = newest_first(memories)
        self._staleness = Staleness(newest, at, speaker, call_times)
        self._last_summary = next((m for m in newest if m.kind is Kind.SUMMARY), None)
        self._matches = list(self._scores)[:_INTENT_MATCHES]
        # Within a group, what the intent found goes first, and then the speaker's own.
        newest.sort(key=lambda memory: (memory.id not in self._matches, memory.about != speaker))
        self._groups = {m.id: group for m in newest if (group := self._group(m))}
        self._memories = [memory for memory in newest if memory.id in self._groups]

    def by_importance(self) -> list[Hit]:
        """The name and the pinned; then one of each group in turn, so that none is crowded out.

        Of the rest, only the newest facts take turns: an old preference is worth less than any
        need or open matter. What repeats another line has whatever room is left.
        """
        repeats = repeats_among(self._memories)

        def told(*groups: Group) -> list[Hit]:
            return [hit for hit in self._of(*groups) if hit.memory.id not in repeats]

        rest = sorted(told(Group.REST), key=lambda hit: hit.memory.about != self._speaker)
        latest = max((hit.memory.confirmed_at for hit in rest), default=self._at)
        is_recent = self._at - latest <= _RECENT
        news = [hit for hit in rest if hit.memory.confirmed_at == latest] if is_recent else rest[:1]
        turns = _in_turn(
            told(Group.OVERDUE, Group.OPEN),
            told(Group.CONSTRAINT),
            told(Group.LAST_CALL),
            told(Group.INTENT),
            news,
        )
        ordered = [*self._of(Group.NAME, Group.PINNED), *turns, *rest, *self._of(*Group)]
        return list({hit.memory.id: hit for hit in ordered}.values())

    def around(self, found: Sequence[Hit]) -> list[Hit]:
        """A search's hits, with what an agent must keep in view throughout a call."""
        ordered = [
            *self._of(Group.NAME, Group.PINNED),
            *_in_turn(self._of(Group.CONSTRAINT), found),
        ]
        scored = {hit.memory.id: hit for hit in found}
        return list({hit.memory.id: scored.get(hit.memory.id, hit) for hit in ordered}.values())

    def place(self, hit: Hit) -> Group:
        return self._groups[hit.memory.id]

    def _of(self, *groups: Group) -> list[Hit]:
        return [
            Hit(memory, self._scores.get(memory.id))
            for group in groups
            for memory in self._memories
            if self._groups[memory.id] is group
        ]

    def _group(self, memory: Memory) -> Group | None:
        """None for what has no place in the brief."""
        if memory.pinned:
            return Group.NAME if memory.field == NAME_FIELD else Group.PINNED
        if memory.kind is Kind.SUMMARY and memory is not self._last_summary:
            return None
        if memory.is_over(self._at) or self._staleness.covers(memory):
            return None
        if memory.kind is Kind.SUMMARY:
            return Group.LAST_CALL
        if memory.field == NAME_FIELD and memory.about in {None, self._speaker}:
            return Group.NAME
        if memory.kind in MATTERS:
            return Group.OVERDUE if memory.is_overdue(self._at) else Group.OPEN
        if memory.kind is Kind.CONSTRAINT:
            return Group.CONSTRAINT
        return Group.INTENT if memory.id in self._matches else Group.REST


def _in_turn(*groups: Sequence[Hit]) -> list[Hit]:
    return [hit for hit in chain.from_iterable(zip_longest(*groups)) if hit]
