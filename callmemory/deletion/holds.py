"""Legal holds, which suspend a caller's deletions and retention."""

from dataclasses import replace

from callmemory.calls.call import LEGAL_HOLD, CallStatus
from callmemory.calls.outbox import RESEND_AFTER, Outbox
from callmemory.deletion.state import DeletionStatus
from callmemory.records.database import Database, Records
from callmemory.tenants.tenant import Actor
from callmemory.values import now


class LegalHolds:
    def __init__(self, database: Database, outbox: Outbox) -> None:
        self._database = database
        self._outbox = outbox

    async def place(self, actor: Actor, profile_id: str) -> None:
        async with self._database.write(lock=profile_id) as records:
            if await records.holds.place(actor.tenant.id, profile_id):
                await records.profiles.advance(profile_id)
                await records.audit.record(actor, "hold.placed", profile_id)

    async def release(self, actor: Actor, profile_id: str) -> None:
        """The deletions that it held go on."""
        async with self._database.write(lock=profile_id) as records:
            if not await records.holds.release(profile_id):
                return
            await records.profiles.advance(profile_id)
            resumed = [
                await records.deletions.save(
                    replace(d, status=DeletionStatus.RUNNING), send_at=now() + RESEND_AFTER
                )
                for d in await records.deletions.of_profile(profile_id)
                if d.status is DeletionStatus.HELD
            ]
            await resume_calls(records, profile_id)
            await records.audit.record(actor, "hold.released", profile_id)
        for deletion in resumed:
            self._outbox.send_deletion(actor.tenant, deletion)


async def resume_calls(records: Records, profile_id: str) -> None:
    """Those whose consolidation a held deletion had stopped."""
    for call in await records.calls.of_profile(profile_id):
        if (
            call.failure == LEGAL_HOLD
            and (call := await records.calls.lock(call.ref)).status is CallStatus.FAILED
        ):
            await records.calls.save(replace(call, status=CallStatus.CONSOLIDATING), send_at=now())
