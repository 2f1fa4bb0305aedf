"""Which Weaviate shard is whose."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, bindparam, delete, insert, select, update

from callmemory.profiles.profile import Profile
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
_DIGEST = select(shards.c.name, shards.c.sealed, shards.c.used_at).where(
    shards.c.profile_id == bindparam("profile_id"),
    shards.c.version == bindparam("version"),
    shards.c.model == bindparam("model"),
    shards.c.live,
)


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

    async def digest(self, profile: Profile, model: str) -> tuple[bytes, datetime] | None:
        """That of a shard which holds the profile as it is, and when the shard was last used."""
        row = await self._row(_DIGEST, profile_id=profile.id, version=profile.version, model=model)
        return (profile.key.open(row.sealed, row.name), row.used_at) if row else None

    async def save_digest(self, profile: Profile, name: str, digest: bytes) -> None:
        """Unless the shard has been retired, or the profile has changed."""
        is_current = select(profiles).filter_by(id=profile.id, version=profile.version).exists()
        live = update(shards).filter_by(name=name, live=True).where(is_current)
        await self._run(live.values(version=profile.version, sealed=profile.key.seal(digest, name)))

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
        await self._run(update(shards).where(which).values(live=False, sealed=None))

    async def _names(self, *where: ColumnElement[bool]) -> list[str]:
        return await self._column(select(shards.c.name).where(*where))
