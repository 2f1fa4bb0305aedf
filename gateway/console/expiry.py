"""When each thing that is kept of a caller expires."""

from collections.abc import Mapping
from datetime import datetime

from callmemory.calls.call import Recording, Transcript
from callmemory.memories.cache import due_at
from callmemory.memories.memory import DataClass
from callmemory.profiles.export import CallerExport
from callmemory.records.database import Records
from callmemory.tenants.policy import RetentionPolicy

PARTS: Mapping[DataClass, type] = {DataClass.TRANSCRIPT: Transcript, DataClass.AUDIO: Recording}


async def expiries(
    records: Records, export: CallerExport, keep: RetentionPolicy
) -> dict[DataClass, dict[str, datetime]]:
    """For each class, by memory id or by call ref. A guest's own expiry cuts them all short."""
    due: dict[DataClass, dict[str, datetime]] = {data_class: {} for data_class in DataClass}
    if (profile := export.profile) is None:
        return due

    def note(data_class: DataClass, name: str, moment: datetime) -> None:
        due[data_class][name] = min(moment, profile.expires_at or moment)

    for memory in export.memories:
        note(memory.data_class, memory.id, due_at(memory, keep))
    visible = {
        DataClass.TRANSCRIPT: {v.call.ref for v in export.calls if v.transcript is not None},
        DataClass.AUDIO: {v.call.ref for v in export.calls if v.recording},
    }
    for data_class, kind in PARTS.items():
        stored_at = await records.overview.stored_at(profile.id, kind)
        for ref in visible[data_class] & stored_at.keys():
            note(data_class, ref, stored_at[ref] + keep.of(data_class))
    return due
