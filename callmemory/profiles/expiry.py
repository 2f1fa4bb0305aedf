"""When each thing that is kept of a caller expires."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from callmemory.calls.call import Recording, Transcript
from callmemory.memories.cache import due_at
from callmemory.memories.memory import DataClass, Memory
from callmemory.profiles.profile import Profile
from callmemory.records.database import Records
from callmemory.tenants.policy import RetentionPolicy

PARTS: Mapping[DataClass, type] = {DataClass.TRANSCRIPT: Transcript, DataClass.AUDIO: Recording}


async def expiries(
    records: Records,
    profile: Profile | None,
    memories: Sequence[Memory],
    visible: Mapping[DataClass, set[str]],
    keep: RetentionPolicy,
) -> dict[DataClass, dict[str, datetime]]:
    """For each class, by memory id or by call ref. A guest's own expiry cuts them all short.

    `visible` names the calls whose transcript, or whose recording, may be seen.
    """
    due: dict[DataClass, dict[str, datetime]] = {data_class: {} for data_class in DataClass}
    if profile is None:
        return due

    def note(data_class: DataClass, name: str, moment: datetime) -> None:
        due[data_class][name] = min(moment, profile.expires_at or moment)

    for memory in memories:
        note(memory.data_class, memory.id, due_at(memory, keep))
    for data_class, kind in PARTS.items():
        stored_at = await records.overview.stored_at(profile.id, kind)
        for ref in visible[data_class] & stored_at.keys():
            note(data_class, ref, stored_at[ref] + keep.of(data_class))
    return due
