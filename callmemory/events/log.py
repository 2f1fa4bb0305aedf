"""A tenant's events as its own systems see them: listed, resolved, and sent again."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from callmemory.calls.call import Call
from callmemory.deletion.erasure import ALL_CLASSES, taken_from
from callmemory.deletion.state import Deletion, DeletionStatus
from callmemory.errors import ConflictError, NotFoundError
from callmemory.events.event import Event, EventStatus
from callmemory.memories.cache import MemoryCache
from callmemory.memories.memory import Memory
from callmemory.recall.read_audit import ReadAudit
from callmemory.records.database import Database
from callmemory.tenants.tenant import Actor, Tenant


@dataclass(frozen=True)
class Resolved:
    """What an event's ids stand for now. Nothing, if that has been erased or is hidden."""

    user_id: str | None = None
    call: Call | None = None
    memory: Memory | None = None


class EventLog:
    def __init__(self, database: Database, cache: MemoryCache, audit: ReadAudit) -> None:
        self._database = database
        self._cache = cache
        self._audit = audit

    async def newest(
        self,
        actor: Actor,
        statuses: Collection[EventStatus],
        before: tuple[datetime, str] | None,
        limit: int,
    ) -> list[Event]:
        async with self._database.read() as records:
            return await records.events.newest(actor.tenant.id, statuses, before, limit)

    async def resolve(self, actor: Actor, event_id: str) -> tuple[Event, Resolved]:
        event = await self._get(actor, event_id)
        if event.call_ref:
            resolved = await self._call(actor.tenant, event.call_ref)
        else:
            resolved = await self._caller(actor.tenant, event)
        await self._audit.record(actor, "event.read", event.profile_id, event.id)
        return event, resolved

    async def resend(self, actor: Actor, event_id: str | None = None) -> int:
        """One event, whatever became of it, or else all that the receiver has not taken."""
        event = await self._get(actor, event_id) if event_id else None
        if event and actor.tenant.policy.events is None:
            raise ConflictError("events_not_configured", "The policy has no events section.")
        async with self._database.write() as records:
            count = await records.events.resend(actor.tenant.id, event_id)
            await records.audit.record(actor, "events.resent", target=event_id)
        return count

    async def _get(self, actor: Actor, event_id: str) -> Event:
        async with self._database.read() as records:
            event = await records.events.get(actor.tenant.id, event_id)
        if event is None:
            raise NotFoundError("unknown_event", "There is no such event.", field="event_id")
        return event

    async def _call(self, tenant: Tenant, ref: str) -> Resolved:
        async with self._database.read() as records:
            call = await records.calls.get(ref)
            erasures = await records.deletions.in_force(call.profile_id if call else None)
        if call is None or call.details is None or taken_from(call, erasures) == ALL_CLASSES:
            return Resolved()
        if call.profile_id is None:
            return Resolved(call=call)
        snapshot = await self._cache.get(tenant, call.profile_id)
        return Resolved(snapshot.profile.details.user_id, call) if snapshot else Resolved()

    async def _caller(self, tenant: Tenant, event: Event) -> Resolved:
        snapshot = await self._cache.get(tenant, event.profile_id)
        if snapshot is None:
            return Resolved()
        user_id = snapshot.profile.details.user_id
        if event.memory_id:
            entry = snapshot.entries.get(event.memory_id)
            return Resolved(user_id, memory=entry.memory) if entry else Resolved()
        async with self._database.read() as records:
            deletions = await records.deletions.of_profile(snapshot.profile.id)
        return Resolved() if _was_erased(event, deletions) else Resolved(user_id)


def _was_erased(event: Event, deletions: Sequence[Deletion]) -> bool:
    """A user who rings again has the same profile id, and must not be tied to what came before."""
    return any(
        deletion.plan.erasure.is_of_whole_user
        and deletion.status in {DeletionStatus.RUNNING, DeletionStatus.DONE}
        and (event.created_at <= deletion.created_at or event.deletion_id == deletion.id)
        for deletion in deletions
    )
