"""Changes of consent, legal holds, deletions and merges that the ledger has yet to be given."""

from datetime import datetime

from pydantic import Field
from sqlalchemy import delete, select

from callmemory.deletion.state import Deletion
from callmemory.merging.merge import Merge
from callmemory.records.store import Store
from callmemory.records.tables import ledger_queue
from callmemory.values import Value, new_id, now

HOLD, PLACED, RELEASED = "hold", "placed", "released"
DELETION, MERGE = "deletion", "merge"


class StandingChange(Value):
    """Stored in the ledger, so fields are only ever added."""

    id: str = Field(default_factory=new_id)
    tenant_id: str
    profile_id: str
    name: str
    """`HOLD`, `DELETION`, `MERGE`, or the class of data."""
    state: str
    """`PLACED` or `RELEASED`; the deletion's id; the merged-away profile; or a `Stance`."""
    at: datetime


class LedgerQueue(Store):
    async def add(self, change: StandingChange) -> None:
        await self._add_new(ledger_queue, change.model_dump())

    async def add_deletion(self, deletion: Deletion) -> None:
        await self.add(
            StandingChange(
                tenant_id=deletion.tenant_id,
                profile_id=deletion.profile_id,
                name=DELETION,
                state=deletion.id,
                at=now(),
            )
        )

    async def add_merge(self, merge: Merge) -> None:
        await self.add(
            StandingChange(
                id=merge.id,
                tenant_id=merge.tenant_id,
                profile_id=merge.profile_id,
                name=MERGE,
                state=merge.from_profile_id,
                at=merge.created_at,
            )
        )

    async def waiting(self, profile_id: str | None = None) -> list[StandingChange]:
        whose = [ledger_queue.c.profile_id == profile_id] if profile_id else []
        rows = await self._rows(select(ledger_queue).where(*whose).order_by(ledger_queue.c.at))
        return [StandingChange.model_validate(row, from_attributes=True) for row in rows]

    async def remove(self, change: StandingChange) -> None:
        await self._run(delete(ledger_queue).filter_by(id=change.id))
