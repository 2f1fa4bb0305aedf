"""A caller's memories while facts are being carried out on them, found by id, key or field."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from callmemory import limits
from callmemory.consolidation.mishearing import Mistakes
from callmemory.memories.memory import Memory, Statement
from callmemory.memories.people import person_id

_Slot = tuple[str | None, ...]
"""What only one current memory may have: a key, or one person's field."""


class Known:
    def __init__(self, memories: Iterable[Memory], most: int = limits.MEMORIES_PER_USER) -> None:
        self._most = most
        self._by_id: dict[str, Memory] = {}
        self._by_slot: defaultdict[_Slot, set[str]] = defaultdict(set)
        for memory in memories:
            self.put(memory)

    def __getitem__(self, memory_id: str) -> Memory:
        return self._by_id[memory_id]

    def __iter__(self) -> Iterator[Memory]:
        return iter(self._by_id.values())

    @property
    def is_full(self) -> bool:
        return len(self._by_id) >= self._most

    @cached_property
    def mistakes(self) -> Mistakes:
        return Mistakes(self)

    def put(self, memory: Memory) -> None:
        if before := self._by_id.get(memory.id):
            for slot in _slots(before):
                self._by_slot[slot].discard(memory.id)
        self._by_id[memory.id] = memory
        for slot in _slots(memory):
            self._by_slot[slot].add(memory.id)

    def holders(self, said: Statement) -> list[Memory]:
        """Those with its key, then those with its field, that held when it was said.

        A slot has several only where a deletion has brought an earlier value back.
        """
        found: dict[str, Memory] = {}
        for slot in _slots(said):
            holding = (self._by_id[memory_id] for memory_id in self._by_slot.get(slot, ()))
            newest = sorted(holding, key=lambda m: (m.confirmed_at, m.id), reverse=True)
            found |= {m.id: m for m in newest if not m.had_ended(said.said_at)}
        return list(found.values())


def _slots(statement: Statement) -> Iterator[_Slot]:
    if statement.key:
        yield (statement.key.casefold(),)
    if statement.field:
        yield (statement.field, person_id(statement.about))
