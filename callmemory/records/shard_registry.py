"""The shard records as search needs them, each operation in a transaction of its own."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from callmemory.records.database import Database
from callmemory.search.port import Claimed
from callmemory.values import now

_TOUCH_EVERY = timedelta(minutes=1)


class SqlShardRegistry:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def claim(self, profile_id: str, version: str, model: str) -> Claimed | None:
        async with self._database.read() as records:
            live = await records.shards.live(profile_id, version, model)
        if live and now() - live[1] < _TOUCH_EVERY:
            return Claimed(live[0])
        async with self._database.write(lock=profile_id) as records:
            if live := await records.shards.live(profile_id, version, model):
                await records.shards.touch(live[0])
                return Claimed(live[0])
            profile = await records.profiles.get(profile_id)
            if profile is None or profile.version != version:
                return None
            return Claimed(await records.shards.add(profile_id, model), is_new=True)

    async def is_live(self, name: str) -> bool:
        async with self._database.read() as records:
            return await records.shards.is_live(name)

    async def retire(self, name: str) -> None:
        async with self._database.write() as records:
            await records.shards.retire(name)

    async def retire_all(self, profile_id: str) -> list[str]:
        async with self._database.write(lock=profile_id) as records:
            return await records.shards.retire_all(profile_id)

    async def retire_idle(self, unused_since: datetime) -> list[str]:
        async with self._database.write() as records:
            return await records.shards.retire_idle(unused_since)

    async def remove(self, names: Sequence[str]) -> None:
        async with self._database.write() as records:
            await records.shards.remove(names)

    async def names(self) -> set[str]:
        async with self._database.read() as records:
            return await records.shards.names()
