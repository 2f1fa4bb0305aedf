"""Recognising, in a call, a mistake that a person has already corrected."""

from collections.abc import Iterable, Iterator

from callmemory.consolidation.people import person_id
from callmemory.memories.memory import Memory, Statement
from callmemory.memories.wording import look_alike, particulars, terms


def repeats_a_mistake(said: Statement, memories: Iterable[Memory], targets: set[str]) -> bool:
    """`targets` are the ids of the memories that it would otherwise change."""
    return any(
        _repeats(said, mistake, memory, is_aimed=memory.id in targets)
        for memory in memories
        for mistake in _mistakes(memory)
        if person_id(said.about) == person_id(memory.about)
    )


def _mistakes(memory: Memory) -> Iterator[Statement]:
    if memory.is_current_fact:
        yield from (earlier for earlier in memory.revisions if earlier.reason == "corrected")


def _repeats(said: Statement, mistake: Statement, memory: Memory, *, is_aimed: bool) -> bool:
    heard, before, current = terms(said.text), terms(mistake.text), terms(memory.text)
    wrong, right = before - current, current - before
    if wrong.isdisjoint(heard) or (right and right <= heard):
        return False
    named = wrong & particulars(mistake.text)
    # "Mornings" after a correction to "evenings" was not misheard: the caller has changed again.
    if not named and not look_alike(" ".join(sorted(wrong)), " ".join(sorted(right))):
        return False
    # "14 Oak Street" shares a number with the wrong "14 Mill Lane", but is news.
    news = particulars(said.text) - current if is_aimed else heard - current
    return news <= before and (named or wrong) <= heard
