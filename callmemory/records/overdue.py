"""Finding what is past its retention. Whatever belongs to a caller on legal hold is passed over."""

from datetime import datetime

from sqlalchemy import ColumnElement, case, delete, exists, or_, select, true

from callmemory.calls.call import CallStatus
from callmemory.calls.waiting import LONGEST_WAIT, PROVIDER_FAULTS
from callmemory.memories.memory import DataClass
from callmemory.records.call_content import PART_NAMES
from callmemory.records.store import Store
from callmemory.records.tables import (
    call_parts,
    calls,
    challenges,
    holds,
    identifiers,
    memories,
    profiles,
    requests,
    turns,
)
from callmemory.tenants.policy import RetentionPolicy

BATCH = 200


def _unheld(profile_id: ColumnElement[str]) -> ColumnElement[bool]:
    return ~exists().where(holds.c.profile_id == profile_id)


class Overdue(Store):
    """Each query gives at most one batch."""

    async def guests(self, tenant_id: str, at: datetime) -> list[str]:
        expired = (profiles.c.tenant_id == tenant_id, profiles.c.expires_at <= at)
        return await self._column(
            select(profiles.c.id).where(*expired, _unheld(profiles.c.id)).limit(BATCH)
        )

    async def memory_owners(self, tenant_id: str, keep: RetentionPolicy, at: datetime) -> list[str]:
        too_old = (
            (memories.c.data_class == data_class)
            & (memories.c.stored_at <= at - keep.of(data_class))
            for data_class in (DataClass.MEMORY, DataClass.SUMMARY)
        )
        return await self._column(
            select(memories.c.profile_id)
            .where(memories.c.tenant_id == tenant_id, _unheld(memories.c.profile_id))
            .where(or_(memories.c.expires_at <= at, *too_old))
            .distinct()
            .limit(BATCH)
        )

    async def parts(
        self, tenant_id: str, kind: type, stored_before: datetime, only: str | None = None
    ) -> list[str]:
        return await self._column(
            select(call_parts.c.call_ref)
            .join(calls, calls.c.id == call_parts.c.call_ref)
            .where(call_parts.c.tenant_id == tenant_id, call_parts.c.part == PART_NAMES[kind])
            .where(call_parts.c.stored_at < stored_before, _unheld(calls.c.profile_id))
            .where(calls.c.id == only if only else true())
            .limit(BATCH)
        )

    async def failed_calls(self, tenant_id: str, ended_before: datetime) -> list[str]:
        """Those that still have their turns. One that waits for the model is given longer."""
        is_waiting = calls.c.failure.in_(sorted(PROVIDER_FAULTS))
        return await self._column(
            select(calls.c.id)
            .where(calls.c.tenant_id == tenant_id, calls.c.status == CallStatus.FAILED)
            .where(calls.c.ended_at < ended_before, _unheld(calls.c.profile_id))
            .where(calls.c.active_at < ended_before)
            .where(case((is_waiting, calls.c.ended_at < ended_before - LONGEST_WAIT), else_=True))
            .where(exists().where(turns.c.call_ref == calls.c.id))
            .limit(BATCH)
        )

    async def spent_calls(self, tenant_id: str, created_before: datetime) -> list[str]:
        """Finished calls of which only the row is left."""
        return await self._column(
            select(calls.c.id)
            .where(calls.c.tenant_id == tenant_id, calls.c.created_at < created_before)
            .where(calls.c.status.in_([CallStatus.DONE, CallStatus.FAILED]))
            .where(~exists().where(call_parts.c.call_ref == calls.c.id))
            .where(_unheld(calls.c.profile_id))
            .limit(BATCH)
        )

    async def empty_profiles(
        self, tenant_id: str, created_before: datetime, only: str | None
    ) -> list[str]:
        unused = (
            ~exists().where(table.c.profile_id == profiles.c.id)
            for table in (memories, calls, identifiers, holds)
        )
        old = [profiles.c.tenant_id == tenant_id, profiles.c.created_at < created_before]
        old += [profiles.c.id == only] if only else []
        return await self._column(select(profiles.c.id).where(*old, *unused).limit(BATCH))

    async def remove_spent_codes_and_requests(
        self, at: datetime, requests_before: datetime
    ) -> None:
        await self._run(delete(challenges).where(challenges.c.forget_at <= at))
        await self._run(delete(requests).where(requests.c.created_at < requests_before))
