"""Merges. Their rows outlive an erasure, so that the old id goes on leading to the new one."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import bindparam, select, update

from callmemory.merging.merge import Merge
from callmemory.records.connection import AnyRow
from callmemory.records.engine import take_lock
from callmemory.records.outbox import Outbox
from callmemory.records.tables import calls, deletions, identifiers, merges, shards, writes
from callmemory.values import now

_LEADS_TO = select(merges.c.profile_id).where(merges.c.from_profile_id == bindparam("from_id"))
_MOVED_AS_THEY_ARE = (calls, deletions, identifiers, merges, shards, writes)
"""Nothing in these is sealed under the profile's key."""


def merge_lock(tenant_id: str) -> str:
    """Only a merge takes two profiles' locks, so a tenant's merges run one after another."""
    return f"merges of {tenant_id}"


class Merges(Outbox):
    async def resolve(self, profile_id: str) -> str:
        """The profile that it has been merged into, or else itself."""
        return next(iter(await self._column(_LEADS_TO, from_id=profile_id)), profile_id)

    async def follow(self, locked_id: str) -> str:
        """As `resolve`, for a writer that holds the id's lock. It then holds the result's too."""
        while (profile_id := await self.resolve(locked_id)) != locked_id:
            await self.lock(locked_id := profile_id)
        return locked_id

    async def lock(self, profile_id: str) -> None:
        await take_lock(self._connection, profile_id)

    async def all_ids(self, profile_id: str) -> list[str]:
        """Every profile id that the same user has had."""
        profile_id = await self.resolve(profile_id)
        former = select(merges.c.from_profile_id).filter_by(profile_id=profile_id)
        return [profile_id, *await self._column(former)]

    async def get(self, merge_id: str) -> Merge | None:
        row = await self._row(select(merges).filter_by(id=merge_id))
        return _merge(row) if row else None

    async def away_from(self, profile_id: str) -> Merge | None:
        row = await self._row(select(merges).filter_by(from_profile_id=profile_id))
        return _merge(row) if row else None

    async def save(self, merge: Merge, *, send_at: datetime) -> None:
        await self._upsert(merges, {**vars(merge), "send_at": send_at})

    async def move_rows(self, merge: Merge) -> None:
        for table in _MOVED_AS_THEY_ARE:
            theirs = update(table).filter_by(profile_id=merge.from_profile_id)
            await self._run(theirs.values(profile_id=merge.profile_id))

    async def finish(self, merge_id: str) -> bool:
        """False if it had finished already."""
        running = update(merges).filter_by(id=merge_id, finished_at=None)
        return bool(await self._run(running.values(finished_at=now(), memory_ids=[], send_at=None)))

    async def take_due(self, again_at: datetime, limit: int) -> list[Merge]:
        return await self._take_due(merges, _merge, again_at, limit)

    async def postpone(self, heard: Sequence[Merge], taken: datetime, until: datetime) -> None:
        await self._postpone(merges, [merge.id for merge in heard], taken, until)


def _merge(row: AnyRow) -> Merge:
    return Merge(
        id=row.id,
        tenant_id=row.tenant_id,
        from_profile_id=row.from_profile_id,
        profile_id=row.profile_id,
        created_at=row.created_at,
        finished_at=row.finished_at,
        memory_ids=tuple(row.memory_ids),
        deletion_ids=tuple(row.deletion_ids),
    )
