"""Delivering what is due of one tenant's events. Safe to repeat, at the price of a duplicate."""

import logging
import time
from datetime import timedelta

from callmemory.events.event import EventType
from callmemory.events.sender import Sender
from callmemory.memories.cache import MemoryCache
from callmemory.records.database import Database
from callmemory.telemetry import metrics
from callmemory.tenants.access import Access
from callmemory.tenants.tenant import Tenant
from callmemory.values import now

logger = logging.getLogger(__name__)

_AT_ONCE = 10
_TURN_SECONDS = 5
_HIDDEN_RECHECK = timedelta(minutes=15)


class Delivery:
    def __init__(
        self, database: Database, access: Access, cache: MemoryCache, sender: Sender
    ) -> None:
        self._database = database
        self._access = access
        self._cache = cache
        self._sender = sender

    async def take_turn(self, tenant_id: str) -> bool:
        """Whether more may be due. A turn is short, so that no tenant keeps a worker to itself."""
        until = time.monotonic() + _TURN_SECONDS
        while time.monotonic() < until:
            tenant = await self._access.tenant(tenant_id)
            if not await self._announce_overdue(tenant) + await self._send_due(tenant):
                return False
        return True

    async def _send_due(self, tenant: Tenant) -> int:
        async with self._database.read() as records:
            due = await records.events.due(tenant.id, _AT_ONCE)
        if not due or tenant.policy.events is None:
            return 0
        failures = await self._sender.send(tenant.policy.events, due)
        outcomes = [e.attempted(failure, now()) for e, failure in zip(due, failures, strict=True)]
        async with self._database.write() as records:
            await records.events.save_attempts(due, outcomes)
        for event in outcomes:
            metrics.event_attempts.labels(event.status).inc()
        if codes := [code for code in failures if code]:
            told = {"tenant": tenant.name, "code": codes[0], "count": len(codes)}
            logger.warning("A receiver did not take its events", extra=told)
        return len(due)

    async def _announce_overdue(self, tenant: Tenant) -> int:
        if tenant.policy.events is None:
            return 0
        async with self._database.read() as records:
            reminders = await records.reminders.due(tenant.id, _AT_ONCE)
        for reminder in reminders:
            snapshot, at = await self._cache.get(tenant, reminder.profile_id), now()
            entry = snapshot.entries.get(reminder.memory_id) if snapshot else None
            memory = entry.memory if entry else None
            is_settled = memory and (memory.is_overdue(at) or memory.is_over(at))
            # Otherwise a deletion hides it, and may yet be cancelled.
            again_at = None if is_settled else at + _HIDDEN_RECHECK
            async with self._database.write(lock=reminder.profile_id) as records:
                is_unchanged = await records.reminders.move(reminder, again_at)
                if is_unchanged and memory and memory.is_overdue(at):
                    await records.events.add(
                        tenant,
                        EventType.COMMITMENT_OVERDUE,
                        reminder.profile_id,
                        memory_id=memory.id,
                        once_for=memory.due_at and memory.due_at.timestamp(),
                    )
        return len(reminders)
