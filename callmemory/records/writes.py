"""Large writes on their way from a gateway to a worker, and their outcomes on the way back."""

from datetime import datetime
from typing import TypeVar

from sqlalchemy import delete, insert, select, update

from callmemory.records.store import Store
from callmemory.records.tables import writes
from callmemory.values import Value

Write = TypeVar("Write", bound=Value)


class WaitingWrites(Store):
    async def add(self, write_id: str, profile_id: str, write: Value, expires_at: datetime) -> None:
        row = {"id": write_id, "profile_id": profile_id, "expires_at": expires_at}
        await self._run(insert(writes).values(**row, sealed=self._seal(write_id, write)))

    async def get(self, write_id: str, kind: type[Write]) -> Write | None:
        row = await self._row(select(writes).filter_by(id=write_id))
        if row is None:
            return None
        return kind.model_validate_json(self._keyring.records.open(row.sealed, write_id))

    async def rewrite(self, write_id: str, write: Value) -> None:
        """One that has been removed stays so."""
        one = update(writes).filter_by(id=write_id)
        await self._run(one.values(sealed=self._seal(write_id, write)))

    async def remove(self, write_id: str) -> None:
        await self._run(delete(writes).filter_by(id=write_id))

    async def remove_all(self, profile_id: str) -> None:
        await self._run(delete(writes).filter_by(profile_id=profile_id))

    async def remove_expired(self, at: datetime) -> None:
        await self._run(delete(writes).where(writes.c.expires_at <= at))

    def _seal(self, write_id: str, write: Value) -> bytes:
        # A note's fingerprint depends on which of its fields were given.
        plain = write.model_dump_json(exclude_unset=True).encode()
        return self._keyring.records.seal(plain, write_id)
