"""The lines of a brief that tell of little but what another line does."""

from collections.abc import Sequence

from callmemory.language.relatives import IS_RELATED
from callmemory.memories.memory import RESOLVED, WISHES, Kind, Memory
from callmemory.memories.policy import NAME_FIELD
from callmemory.recall.news import NEWS_READ
from callmemory.recall.subjects import references, things


def repeats_among(memories: Sequence[Memory]) -> set[str]:
    newest = memories[:NEWS_READ]
    return {
        memory.id
        for memory in newest
        if only_introduces(memory) or any(_repeats(memory, m) for m in newest if m is not memory)
    }


def only_introduces(memory: Memory) -> bool:
    """Each of that person's other lines says whom it is about."""
    says_who = memory.field == NAME_FIELD or IS_RELATED.match(memory.text)
    return bool(memory.about and says_who) and memory.kind is Kind.FACT


def _repeats(memory: Memory, other: Memory) -> bool:
    if memory.kind is Kind.ISSUE is other.kind:
        # Chasing a ticket is no second problem.
        return bool(other.key and not memory.key and references(memory) & references(other))
    if memory.confirmed_at != other.confirmed_at:
        return False
    if memory.kind is Kind.SUMMARY:
        says_more = RESOLVED in memory.metadata or "Was told" in memory.text
        quote = f'"{other.text.partition(" (")[0]}"'
        return other.kind is Kind.ISSUE and not says_more and quote in memory.text
    # A tool saved what the caller asked for, and their own words say it better.
    is_its_setting = memory.kind is Kind.DECISION and memory.is_a_tools and other.kind in WISHES
    return is_its_setting and len(things(memory.text) & things(other.text)) > 1
