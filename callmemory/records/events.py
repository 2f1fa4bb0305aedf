"""Events, each written in the transaction of its change, and the reminders that become events."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import bindparam, delete, exists, func, select, tuple_, update

from callmemory.calls.call import Call
from callmemory.events.event import UNDELIVERED, Event, EventStatus, EventType
from callmemory.records.connection import AnyRow
from callmemory.records.listing import Place
from callmemory.records.store import Store
from callmemory.records.tables import events, memories, tenants
from callmemory.tenants.tenant import Tenant
from callmemory.values import new_id, now

_SWEPT_AT_ONCE = 2_000
_TENANTS_DUE = select(tenants.c.id).where(
    tenants.c.has_events,
    exists().where(events.c.tenant_id == tenants.c.id, events.c.send_at <= bindparam("at"))
    | exists().where(memories.c.tenant_id == tenants.c.id, memories.c.remind_at <= bindparam("at")),
)
_SAVE_ATTEMPT = update(events).where(
    events.c.id == bindparam("event_id"), events.c.send_at == bindparam("was_due")
)


class Events(Store):
    """For a tenant that has not asked for an event, adding it runs no statement."""

    async def add(
        self,
        tenant: Tenant,
        kind: EventType,
        profile_id: str | None,
        *,
        call_ref: str | None = None,
        memory_id: str | None = None,
        deletion_id: str | None = None,
        once_for: object = None,
    ) -> None:
        """With `once_for`, nothing is added if the same event was, for the same value."""
        if not tenant.policy.wants(kind):
            return
        ids, at = (call_ref, memory_id, deletion_id), now()
        sameness = map(str, (tenant.id, kind, *ids, once_for))
        event_id = self._keyring.fingerprint("event", *sameness) if once_for else new_id()
        await self._add_new(
            events, vars(Event(event_id, tenant.id, kind, at, at, profile_id, *ids))
        )

    async def add_call(
        self, tenant: Tenant, kind: EventType, call: Call, *, cause: str | None = None
    ) -> None:
        """A call that fails at attempt after attempt gives one event for each `cause`."""
        once_for = cause and (cause, call.revision, call.created_at.timestamp())
        await self.add(tenant, kind, call.profile_id, call_ref=call.ref, once_for=once_for)

    async def add_memories(self, tenant: Tenant, profile_id: str, changed: Iterable[str]) -> None:
        kind, at = EventType.MEMORY_CHANGED, now()
        if tenant.policy.wants(kind):
            added = (Event(new_id(), tenant.id, kind, at, at, profile_id, None, i) for i in changed)
            await self._run(self._insert(events), list(map(vars, added)))

    async def get(self, tenant_id: str, event_id: str) -> Event | None:
        row = await self._row(select(events).filter_by(tenant_id=tenant_id, id=event_id))
        return _event(row) if row else None

    async def newest(
        self,
        tenant_id: str,
        statuses: Collection[EventStatus],
        before: Place | None,
        limit: int,
    ) -> list[Event]:
        found = select(events).filter_by(tenant_id=tenant_id).limit(limit)
        if statuses:
            found = found.where(events.c.status.in_(statuses))
        if before:
            found = found.where(tuple_(events.c.created_at, events.c.id) < before)
        rows = await self._rows(found.order_by(events.c.created_at.desc(), events.c.id.desc()))
        return [_event(row) for row in rows]

    async def count_undelivered(self, tenant_id: str) -> int:
        ours = (events.c.tenant_id == tenant_id, events.c.status.in_(UNDELIVERED))
        return int((await self._column(select(func.count()).where(*ours)))[0])

    async def tenants_due(self) -> list[str]:
        """Those with an event to send, or a reminder that has fallen due."""
        return await self._column(_TENANTS_DUE, at=now())

    async def due(self, tenant_id: str, limit: int) -> list[Event]:
        due = select(events).filter_by(tenant_id=tenant_id).where(events.c.send_at <= now())
        return [_event(row) for row in await self._rows(due.order_by("send_at").limit(limit))]

    async def save_attempts(self, before: Sequence[Event], after: Sequence[Event]) -> None:
        """An event that someone has asked for again meanwhile stays due."""
        rows = [
            {"event_id": old.id, "was_due": old.send_at}
            | {name: getattr(new, name) for name in ("status", "attempts", "failure", "send_at")}
            for old, new in zip(before, after, strict=True)
        ]
        await self._run(_SAVE_ATTEMPT, rows)

    async def resend(self, tenant_id: str, event_id: str | None) -> int:
        which = events.c.id == event_id if event_id else events.c.status.in_(UNDELIVERED)
        afresh = update(events).values(
            status=EventStatus.PENDING, attempts=0, failure=None, send_at=now()
        )
        return await self._run(afresh.where(events.c.tenant_id == tenant_id, which))

    async def remove_some(self, tenant_id: str, created_before: datetime) -> int:
        old = select(events.c.id).filter_by(tenant_id=tenant_id).limit(_SWEPT_AT_ONCE)
        old = old.where(events.c.created_at < created_before)
        return await self._run(delete(events).where(events.c.id.in_(old)))


@dataclass(frozen=True)
class Reminder:
    memory_id: str
    profile_id: str
    at: datetime


class Reminders(Store):
    """When to see whether an open matter is overdue. Each is in its memory's row."""

    async def due(self, tenant_id: str, limit: int) -> list[Reminder]:
        due = select(memories.c.id, memories.c.profile_id, memories.c.remind_at).where(
            memories.c.tenant_id == tenant_id, memories.c.remind_at <= now()
        )
        return [Reminder(*row) for row in await self._rows(due.limit(limit))]

    async def move(self, reminder: Reminder, to: datetime | None) -> bool:
        """False if the memory has been closed, or given another date, since it was read."""
        same = update(memories).filter_by(id=reminder.memory_id, remind_at=reminder.at)
        return bool(await self._run(same.values(remind_at=to)))


def _event(row: AnyRow) -> Event:
    plain = {field.name: getattr(row, field.name) for field in fields(Event)}
    plain |= {"type": EventType(row.type), "status": EventStatus(row.status)}
    return Event(**plain)
