"""What is still stored of a caller and cannot be shown, because of a fence or a legal hold."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Self

from callmemory.calls.call import Recording, Transcript
from callmemory.memories.memory import DataClass
from callmemory.records.database import Records


@dataclass(frozen=True)
class Hidden:
    ids: Mapping[DataClass, Collection[str]] = field(default_factory=dict)
    """For each class, memory ids or call refs."""
    has_calls: bool = False

    @classmethod
    async def of(
        cls,
        records: Records,
        profile_id: str,
        shown: Mapping[DataClass, Collection[str]],
        shown_calls: int,
    ) -> Self:
        stored: dict[DataClass, set[str]] = {
            DataClass.TRANSCRIPT: set(await records.overview.stored_at(profile_id, Transcript)),
            DataClass.AUDIO: set(await records.overview.stored_at(profile_id, Recording)),
        }
        for entry in await records.memories.of(profile_id):
            stored.setdefault(entry.memory.data_class, set()).add(entry.memory.id)
        return cls(
            {data_class: ids.difference(shown[data_class]) for data_class, ids in stored.items()},
            len(await records.calls.of_profile(profile_id)) > shown_calls,
        )
