"""Each tenant's audit log: a chain of keyed hashes, with a sealed head that marks its end."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import bindparam, insert, select

from callmemory.records.connection import AnyRow
from callmemory.records.store import Store
from callmemory.records.tables import audit_entries, audit_heads
from callmemory.tenants.tenant import Actor
from callmemory.values import now

_PAGE = 5_000
_HEAD = select(audit_heads).where(audit_heads.c.tenant_id == bindparam("tenant_id"))
_HEAD_LOCKED = _HEAD.with_for_update()
_ADD = insert(audit_entries)


@dataclass(frozen=True)
class Event:
    actor: str
    action: str
    subject: str | None = None
    """A profile's id."""
    target: str | None = None
    """The id of a deletion, call, memory or key."""
    at: datetime = field(default_factory=now)


@dataclass(frozen=True)
class AuditEntry:
    number: int
    hash: str
    event: Event


@dataclass(frozen=True)
class AuditFilter:
    subjects: Sequence[str] = ()
    since: datetime | None = None
    until: datetime | None = None


class Audit(Store):
    async def record(
        self, actor: Actor, action: str, subject: str | None = None, target: str | None = None
    ) -> AuditEntry:
        return await self.append(actor.tenant.id, [Event(actor.name, action, subject, target)])

    async def begin(self, tenant_id: str) -> None:
        await self._save_head(tenant_id, 0, "")

    async def append(self, tenant_id: str, events: Sequence[Event]) -> AuditEntry:
        """Call it last in a transaction: it holds up the tenant's other audited writes."""
        head = await self._row(_HEAD_LOCKED, tenant_id=tenant_id)
        number, previous = (head.number, head.hash) if head else (0, "")
        # Building on a forged head would seal the forgery, so the break is left in the chain.
        if head is None or head.seal != self._seal(tenant_id, number, previous):
            previous = "broken"
        rows = []
        for event in events:
            number += 1
            previous = self._hash(tenant_id, number, previous, event)
            rows.append({"tenant_id": tenant_id, "number": number, "hash": previous} | vars(event))
        await self._run(_ADD, rows)
        await self._save_head(tenant_id, number, previous)
        return AuditEntry(number, previous, events[-1])

    async def page(
        self, tenant_id: str, after: int, limit: int, only: AuditFilter | None = None
    ) -> list[AuditEntry]:
        later = select(audit_entries).filter_by(tenant_id=tenant_id).order_by("number")
        if only and only.subjects:
            later = later.where(audit_entries.c.subject.in_(only.subjects))
        if only and only.since:
            later = later.where(audit_entries.c.at >= only.since)
        if only and only.until:
            later = later.where(audit_entries.c.at < only.until)
        rows = await self._rows(later.where(audit_entries.c.number > after).limit(limit))
        return [_entry(row) for row in rows]

    async def verify(self, tenant_id: str) -> tuple[int, list[str]]:
        """How many entries there are, and what is wrong with them."""
        head = await self._row(_HEAD, tenant_id=tenant_id)
        faults, number, previous = [], 0, ""
        while entries := await self.page(tenant_id, number, _PAGE):
            for entry in entries:
                if entry.number != number + 1:
                    faults.append(_missing(number + 1, entry.number - 1))
                elif entry.hash != self._hash(tenant_id, entry.number, previous, entry.event):
                    faults.append(f"entry {entry.number} was edited, or what led up to it was")
                number, previous = entry.number, entry.hash
        if head is None or head.seal != self._seal(tenant_id, head.number, head.hash):
            faults.append("the mark of the log's end is missing or was edited")
        elif number < head.number:
            faults.append(_missing(number + 1, head.number))
        return number, faults

    async def _save_head(self, tenant_id: str, number: int, last_hash: str) -> None:
        seal = self._seal(tenant_id, number, last_hash)
        head = {"tenant_id": tenant_id, "number": number, "hash": last_hash, "seal": seal}
        await self._upsert(audit_heads, head)

    def _seal(self, tenant_id: str, number: int, last_hash: str) -> str:
        return self._keyring.audit.hash("head", tenant_id, str(number), last_hash)

    def _hash(self, tenant_id: str, number: int, previous: str, event: Event) -> str:
        told = (event.at.isoformat(), event.actor, event.action, event.subject, event.target)
        return self._keyring.audit.hash(tenant_id, str(number), previous, *map(str, told))


def _entry(row: AnyRow) -> AuditEntry:
    return AuditEntry(
        row.number, row.hash, Event(row.actor, row.action, row.subject, row.target, row.at)
    )


def _missing(first: int, last: int) -> str:
    return f"entry {first} is missing" if first == last else f"entries {first}-{last} are missing"
