"""A tenant's events as its own systems see them: listed, resolved, and sent again."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from callmemory.deletion.state import Deletion, DeletionStatus
from callmemory.errors import ConflictError, NotFoundError
from callmemory.events.event import Event, EventStatus
from callmemory.memories.cache import MemoryCache
from callmemory.memories.memory import Memory
from callmemory.profiles.lists import CallEntry, Lists
from callmemory.profiles.paging import Page, Paging
from callmemory.recall.read_audit import ReadAudit
from callmemory.records.database import Database
from callmemory.records.listing import Place
from callmemory.tenants.tenant import Actor, Tenant


@dataclass(frozen=True)
class Resolved:
    """What an event's ids stand for now. Nothing, if that has been erased or is hidden."""

    user_id: str | None = None
    call: CallEntry | None = None
    memory: Memory | None = None


class EventLog:
    def __init__(
        self, database: Database, cache: MemoryCache, lists: Lists, audit: ReadAudit
    ) -> None:
        self._database = database
        self._cache = cache
        self._lists = lists
        self._audit = audit

    async def newest(
        self, actor: Actor, statuses: Collection[EventStatus], paging: Paging
    ) -> Page[Event]:
        cursors = self._lists.cursors(actor.tenant, "events")
        before = cursors.place(paging.cursor) if paging.cursor else None
        async with self._database.read() as records:
            found = await records.events.newest(actor.tenant.id, statuses, before, paging.limit + 1)
        page, has_more = found[: paging.limit], len(found) > paging.limit
        return Page(page, cursors.of(Place(page[-1].created_at, page[-1].id)) if has_more else None)

    async def resolve(self, actor: Actor, event_id: str) -> tuple[Event, Resolved]:
        event = await self._get(actor, event_id)
        if event.call_ref:
            entry = await self._lists.visible_call(actor.tenant, event.call_ref, event.profile_id)
            resolved = Resolved(entry.user_id, entry) if entry else Resolved()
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

    async def _caller(self, tenant: Tenant, event: Event) -> Resolved:
        profile_id = event.profile_id and await self._database.resolve(event.profile_id)
        snapshot = await self._cache.get(tenant, profile_id)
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
        and deletion.status is not DeletionStatus.CANCELLED
        # Whoever reviews a spoken request has to know whose it is.
        and not (deletion.plan.spoken and deletion.can_be_cancelled)
        and (event.created_at <= deletion.created_at or event.deletion_id == deletion.id)
        for deletion in deletions
    )
