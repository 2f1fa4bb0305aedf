"""The brief: which memories a call opens with, and in what order."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import chain, zip_longest

from callmemory.memories.memory import Kind, Memory
from callmemory.search.port import Hit

_COMMITMENT_OPEN_FOR = timedelta(days=30)


def newest_first(memories: Iterable[Memory]) -> list[Memory]:
    """A call's facts come before its summary, which says less."""
    return sorted(
        memories,
        key=lambda m: (m.confirmed_at, m.kind is not Kind.SUMMARY, m.stored_at),
        reverse=True,
    )


def for_greeting(memories: Sequence[Memory], relevant: Sequence[Hit], at: datetime) -> list[Hit]:
    """The order for the start of a call. `relevant` is what a stated intent found, best first."""
    newest = newest_first(memory for memory in memories if not memory.is_over(at))
    constraints = [memory for memory in newest if memory.kind is Kind.CONSTRAINT]
    commitments = [memory for memory in newest if _is_open_commitment(memory, at)]
    # What the intent found goes first among its kind.
    places = {hit.memory.id: place for place, hit in enumerate(relevant)}
    for group in (constraints, commitments):
        group.sort(key=lambda memory: places.get(memory.id, len(places)))
    standing = _in_turn(constraints, commitments)
    ordered = [*_in_turn(standing, [hit.memory for hit in relevant]), *newest]

    unique = list({memory.id: memory for memory in ordered}.values())
    # The last call's summary, and one more: the most relevant, or else the next newest.
    latest = next((m.id for m in newest if m.kind is Kind.SUMMARY), None)
    others = [m.id for m in unique if m.kind is Kind.SUMMARY and m.id != latest]
    surplus = set(others[1:])
    scores = {hit.memory.id: hit.score for hit in relevant}
    return [Hit(memory, scores.get(memory.id)) for memory in unique if memory.id not in surplus]


def _is_open_commitment(memory: Memory, at: datetime) -> bool:
    if memory.kind is not Kind.COMMITMENT:
        return False
    return at < (
        memory.passes_at or memory.expires_at or memory.confirmed_at + _COMMITMENT_OPEN_FOR
    )


def _in_turn(first: Sequence[Memory], second: Sequence[Memory]) -> list[Memory]:
    """One of each in turn, so that neither crowds out the other."""
    return [memory for memory in chain.from_iterable(zip_longest(first, second)) if memory]
