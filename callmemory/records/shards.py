"""Which Weaviate shard is whose."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, bindparam, delete, insert, select, update

from callmemory.records.store import Store
from callmemory.records.tables import profiles, shards
from callmemory.values import new_id, now

_ADD = insert(shards)
_LIVE_OF_PROFILE = (
    select(shards.c.name, shards.c.used_at)
    .join(profiles, profiles.c.id == shards.c.profile_id)
    .where(profiles.c.id == bindparam("profile_id"), profiles.c.version == bindparam("version"))
    .where(shards.c.live, shards.c.model == bindparam("model"))
)
_LIVE_BY_NAME = select(shards.c.name).where(shards.c.name == bindparam("name"), shards.c.live)


class Shards(Store):
    async def live(self, profile_id: str, version: str, model: str) -> tuple[str, datetime] | None:
        """The shard and when it was last used, if the profile is still at `version`."""
        row = await self._row(_LIVE_OF_PROFILE, profile_id=profile_id, version=version, model=model)
        return (row.name, row.used_at) if row else None

    async def add(self, profile_id: str, model: str) -> str:
        name = new_id()
        row = {"name": name, "profile_id": profile_id, "model": model}
        await self._run(_ADD, [{**row, "live": True, "used_at": now()}])
        return name

    async def touch(self, name: str) -> None:
        await self._run(update(shards).filter_by(name=name).values(used_at=now()))

    async def is_live(self, name: str) -> bool:
        return bool(await self._row(_LIVE_BY_NAME, name=name))

    async def retire(self, name: str) -> None:
        await self._retire(shards.c.name == name)

    async def retire_all(self, profile_id: str) -> list[str]:
        await self._retire(shards.c.profile_id == profile_id)
        return await self.names_of(profile_id)

    async def retire_idle(self, unused_since: datetime) -> list[str]:
        await self._retire(shards.c.used_at < unused_since)
        return await self._names(shards.c.live.is_(False))

    async def remove(self, names: Sequence[str]) -> None:
        one = delete(shards).where(shards.c.name == bindparam("gone"))
        await self._run(one, [{"gone": name} for name in names])

    async def names_of(self, profile_id: str) -> list[str]:
        return await self._names(shards.c.profile_id == profile_id)

    async def names(self) -> set[str]:
        return set(await self._names())

    async def _retire(self, which: ColumnElement[bool]) -> None:
        await self._run(update(shards).where(which).values(live=False))

    async def _names(self, *where: ColumnElement[bool]) -> list[str]:
        return await self._column(select(shards.c.name).where(*where))
