"""A filter as tags, so that an index can apply it without knowing what it means.

Tags let through all that the filter admits, and a little more: whole days, and any list or object
in the metadata. The filter itself is applied to the hits.
"""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

from pydantic import JsonValue

from callmemory.memories.memory import Kind, Memory
from callmemory.search.port import Filter, Statistics

_DAYS_IN_BLOCK = 32


def tags_of(memory: Memory) -> list[str]:
    day = _day(memory.confirmed_at)
    return [
        f"kind {memory.kind}",
        f"day {day}",
        f"block {day // _DAYS_IN_BLOCK}",
        *sorted({f"agent {e.agent_id}" for e in memory.evidence if e.agent_id is not None}),
        *_entries(memory.metadata),
    ]


def tags_asked(where: Filter, statistics: Statistics) -> list[list[str]]:
    """A memory must have a tag from each of these lists."""
    asked = [[tag] for tag in _entries(where.metadata)]
    if where.agent_id is not None:
        asked.append([f"agent {where.agent_id}"])
    if where.kinds != frozenset(Kind):
        asked.append([f"kind {kind}" for kind in where.kinds])
    if where.since or where.until:
        since = max(where.since or statistics.oldest, statistics.oldest)
        until = min(where.until or statistics.newest, statistics.newest)
        asked.append(list(_covering(_day(since), _day(until))) if since <= until else [])
    return asked


def _covering(day: int, last: int) -> Iterator[str]:
    while day <= last:
        is_whole_block = day % _DAYS_IN_BLOCK == 0 and day + _DAYS_IN_BLOCK <= last
        yield f"block {day // _DAYS_IN_BLOCK}" if is_whole_block else f"day {day}"
        day += _DAYS_IN_BLOCK if is_whole_block else 1


def _day(moment: datetime) -> int:
    return moment.astimezone(UTC).toordinal()


def _entries(metadata: Mapping[str, JsonValue]) -> Iterator[str]:
    for name, value in metadata.items():
        # Equal numbers, such as 2 and 2.0, have one hash, which is the same in every process.
        told = hash(value) if isinstance(value, int | float) else value
        yield f"entry {name} {'' if isinstance(told, list | dict) else told}"
