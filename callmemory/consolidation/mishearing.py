"""Recognising, in a call, a mistake that a person has already corrected."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from callmemory.memories.memory import Memory, Statement
from callmemory.memories.people import person_id
from callmemory.memories.wording import look_alike, particulars, terms


@dataclass(frozen=True)
class _Mistake:
    memory_id: str
    person: str | None
    wrong: frozenset[str]
    right: frozenset[str]
    known: frozenset[str]
    """The terms of both the wrong wording and the right one."""


class Mistakes:
    def __init__(self, memories: Iterable[Memory]) -> None:
        self._mistakes = [
            mistake
            for memory in memories
            for earlier in memory.revisions
            if earlier.reason == "corrected"
            and memory.is_current_fact
            and (mistake := _mishearing(earlier, memory))
        ]

    def are_repeated_in(self, said: Statement, targets: Collection[str]) -> bool:
        """`targets` are the ids of the memories that it would otherwise change."""
        heard, named, person = terms(said.text), particulars(said.text), person_id(said.about)
        return any(
            mistake.person == person
            and mistake.wrong <= heard
            and not (mistake.right and mistake.right <= heard)
            # "14 Oak Street" shares a number with the wrong "14 Mill Lane", but is news.
            and (named if mistake.memory_id in targets else heard) <= mistake.known
            for mistake in self._mistakes
        )


def _mishearing(earlier: Statement, memory: Memory) -> _Mistake | None:
    before, current = terms(earlier.text), terms(memory.text)
    wrong, right = before - current, current - before
    named = wrong & particulars(earlier.text)
    # "Mornings" after a correction to "evenings" was not misheard: the caller has changed again.
    if not (named or (wrong and look_alike(" ".join(sorted(wrong)), " ".join(sorted(right))))):
        return None
    return _Mistake(memory.id, person_id(memory.about), named or wrong, right, before | current)
