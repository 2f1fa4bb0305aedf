"""A shard registry in memory."""

from dataclasses import dataclass
from datetime import datetime

from callmemory.search.port import Claimed
from callmemory.values import new_id, now


@dataclass
class Record:
    profile_id: str
    model: str
    used_at: datetime
    live: bool = True


class InMemoryShards:
    def __init__(self):
        self.records = {}
        self.versions = {}
        """A profile that is not listed is at whichever version is claimed."""

    async def claim(self, profile_id, version, model):
        if self.versions.get(profile_id, version) != version:
            return None
        for name, record in self.records.items():
            if record.live and (record.profile_id, record.model) == (profile_id, model):
                record.used_at = now()
                return Claimed(name)
        name = new_id()
        self.records[name] = Record(profile_id, model, now())
        return Claimed(name, is_new=True)

    async def is_live(self, name):
        return name in self.records and self.records[name].live

    async def retire(self, name):
        if name in self.records:
            self.records[name].live = False

    async def retire_all(self, profile_id):
        names = await self.names_of(profile_id)
        for name in names:
            await self.retire(name)
        return names

    async def retire_idle(self, unused_since):
        for record in self.records.values():
            record.live &= record.used_at >= unused_since
        return [name for name, record in self.records.items() if not record.live]

    async def remove(self, names):
        for name in names:
            self.records.pop(name, None)

    async def names_of(self, profile_id):
        return [name for name, record in self.records.items() if record.profile_id == profile_id]

    async def names(self):
        return set(self.records)
