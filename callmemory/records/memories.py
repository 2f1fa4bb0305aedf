"""Memories and summaries, each sealed with its history and beside its sealed vector."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache

import numpy as np
from sqlalchemy import ARRAY, JSON, Executable, String, any_, bindparam, delete, func, select

from callmemory.background import in_thread_if
from callmemory.crypto import Key
from callmemory.memories.memory import DataClass, Memory
from callmemory.profiles.profile import Profile
from callmemory.records.connection import AnyRow
from callmemory.records.store import Store
from callmemory.records.tables import memories, profiles
from callmemory.search.port import Entry

# The key comes in the same statement, because an erasure may change it between two.
_OF_PROFILE = (
    select(memories, profiles.c.wrapped_key)
    .join(profiles, profiles.c.id == memories.c.profile_id)
    .where(memories.c.profile_id == bindparam("profile_id"))
    .order_by(memories.c.id)
)
_SUMMARIES = (
    select(memories.c.id, memories.c.profile_id, memories.c.sealed, profiles.c.wrapped_key)
    .join(profiles, profiles.c.id == memories.c.profile_id)
    .where(memories.c.data_class == DataClass.SUMMARY)
)
_OPENED_INLINE = 50


@dataclass(frozen=True)
class StoredEntry(Entry):
    model: str
    """The embedding model that made the vector."""


class Memories(Store):
    async def of(self, profile_id: str) -> list[StoredEntry]:
        """Everything stored, whether or not it is fenced, retired or past due."""
        rows = await self._rows(_OF_PROFILE, profile_id=profile_id)
        if not rows:
            return []
        key = self._keyring.master.unwrap(rows[0].wrapped_key, profile_id)
        return await in_thread_if(len(rows) > _OPENED_INLINE, lambda: self._open(key, rows))

    async def summaries_of(self, profile_ids: Iterable[str]) -> list[tuple[str, Memory]]:
        """Each with its profile's id, whether or not it is fenced or past due."""
        rows = await self._rows_among(_SUMMARIES, memories.c.profile_id, profile_ids)
        unwrap = cache(self._keyring.master.unwrap)

        def summary(row: AnyRow) -> tuple[str, Memory]:
            plain = unwrap(row.wrapped_key, row.profile_id).open(row.sealed, row.id)
            return row.profile_id, Memory.model_validate_json(plain)

        return await in_thread_if(len(rows) > _OPENED_INLINE, lambda: list(map(summary, rows)))

    async def among(self, profile: Profile, ids: Sequence[str]) -> list[StoredEntry] | None:
        """Those of the ids that are this caller's, or None if the profile has changed."""
        rows = await self._rows(
            _at_version(self._connection.dialect),
            profile_id=profile.id,
            version=profile.version,
            ids=list(ids),
        )
        if not rows:
            return None
        own = [row for row in rows if row.profile_id == profile.id]
        return await in_thread_if(len(own) > _OPENED_INLINE, lambda: self._open(profile.key, own))

    def _open(self, key: Key, rows: Sequence[AnyRow]) -> list[StoredEntry]:
        return [
            StoredEntry(
                Memory.model_validate_json(key.open(row.sealed, row.id)),
                np.frombuffer(key.open(row.sealed_vector, f"{row.id}/vector"), dtype="<f4"),
                row.model,
            )
            for row in rows
        ]

    async def save(self, profile: Profile, entries: Iterable[StoredEntry]) -> None:
        rows = (
            {
                "id": entry.memory.id,
                "tenant_id": profile.tenant_id,
                "profile_id": profile.id,
                "data_class": entry.memory.data_class,
                "sealed": profile.key.seal(
                    entry.memory.model_dump_json(exclude_defaults=True).encode(), entry.memory.id
                ),
                "sealed_vector": profile.key.seal(
                    entry.vector.astype("<f4").tobytes(), f"{entry.memory.id}/vector"
                ),
                "model": entry.model,
                "stored_at": entry.memory.stored_at,
                "expires_at": entry.memory.expires_at,
                "remind_at": entry.memory.falls_due_at,
            }
            for entry in entries
        )
        await self._upsert(memories, *rows)

    async def count(self, profile_id: str, stored_until: datetime) -> int:
        """Rows, whether or not a key could still open them."""
        rows = select(func.count()).where(memories.c.profile_id == profile_id)
        return int((await self._column(rows.where(memories.c.stored_at <= stored_until)))[0])

    async def remove(self, memory_ids: Iterable[str]) -> None:
        gone = delete(memories).where(memories.c.id == bindparam("memory_id"))
        await self._run(gone, [{"memory_id": memory_id} for memory_id in memory_ids])


@cache
def _at_version(dialect: str) -> Executable:
    """The ids are one parameter, so that the statement is compiled only once."""
    if dialect == "sqlite":
        listed = func.json_each(bindparam("ids", type_=JSON)).table_valued("value")
        is_named = memories.c.id.in_(select(listed))
    else:
        is_named = memories.c.id.bool_op("=")(any_(bindparam("ids", type_=ARRAY(String))))
    return (
        select(*memories.c["id", "profile_id", "sealed", "sealed_vector", "model"])
        .select_from(profiles)
        # By id alone, so that no planner prefers to go through all of the profile's rows.
        .outerjoin(memories, is_named)
        .where(profiles.c.id == bindparam("profile_id"), profiles.c.version == bindparam("version"))
    )
