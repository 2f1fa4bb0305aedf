"""Legal holds, which suspend a caller's deletions and retention."""

from dataclasses import replace
from datetime import datetime

from callmemory.calls.call import LEGAL_HOLD, CallStatus
from callmemory.calls.outbox import RESEND_AFTER, Outbox
from callmemory.deletion.ledger_writer import LedgerWriter
from callmemory.deletion.state import Deletion, DeletionStatus
from callmemory.records.database import Database, Records
from callmemory.records.ledger_queue import HOLD, PLACED, RELEASED, StandingChange
from callmemory.tenants.tenant import Actor
from callmemory.values import now


class LegalHolds:
    def __init__(self, database: Database, outbox: Outbox, ledger: LedgerWriter) -> None:
        self._database = database
        self._outbox = outbox
        self._ledger = ledger

    async def place(self, actor: Actor, profile_id: str) -> None:
        async with self._database.write(lock=profile_id) as records:
            profile_id = await records.merges.follow(profile_id)
            if await place_hold(records, actor.tenant.id, profile_id, at := now()):
                await _record(records, actor, profile_id, PLACED, at)
        await self._ledger.catch_up(profile_id)

    async def release(self, actor: Actor, profile_id: str) -> None:
        """The deletions that it held go on."""
        async with self._database.write(lock=profile_id) as records:
            profile_id = await records.merges.follow(profile_id)
            if not await records.holds.since(profile_id):
                return
            resumed = await release_hold(records, profile_id)
            await _record(records, actor, profile_id, RELEASED, now())
        for deletion in resumed:
            self._outbox.send_deletion(actor.tenant, deletion)
        await self._ledger.catch_up(profile_id)


async def place_hold(records: Records, tenant_id: str, profile_id: str, at: datetime) -> bool:
    """False if there was one already."""
    if is_new := await records.holds.place(tenant_id, profile_id, at):
        await records.profiles.advance(profile_id)
    return is_new


async def release_hold(records: Records, profile_id: str) -> list[Deletion]:
    """Gives the deletions that may now go on."""
    await records.holds.release(profile_id)
    await records.profiles.advance(profile_id)
    resumed = [
        await records.deletions.save(
            replace(d, status=d.status_before_destruction(is_held=False)),
            send_at=now() + RESEND_AFTER,
        )
        for d in await records.deletions.of_profile(profile_id)
        if d.status is DeletionStatus.HELD
    ]
    await resume_calls(records, profile_id)
    return resumed


async def resume_calls(records: Records, profile_id: str) -> None:
    """Those whose consolidation a held deletion had stopped."""
    for call in await records.calls.of_profile(profile_id):
        if (
            call.failure == LEGAL_HOLD
            and (call := await records.calls.lock(call.ref)).status is CallStatus.FAILED
        ):
            await records.calls.save(replace(call, status=CallStatus.CONSOLIDATING), send_at=now())


async def _record(
    records: Records, actor: Actor, profile_id: str, state: str, at: datetime
) -> None:
    await records.ledger_queue.add(
        StandingChange(
            tenant_id=actor.tenant.id, profile_id=profile_id, name=HOLD, state=state, at=at
        )
    )
    await records.audit.record(actor, f"hold.{state}", profile_id)
