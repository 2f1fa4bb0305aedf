"""Consent that is given or withdrawn once a call has begun."""

from callmemory.calls.call import Call
from callmemory.calls.consent import Answers
from callmemory.calls.lifecycle import Lifecycle
from callmemory.calls.outbox import Outbox
from callmemory.deletion.erasure import Scope
from callmemory.deletion.planning import DeletionRequest
from callmemory.deletion.requests import DeletionRequests
from callmemory.deletion.state import Deletion
from callmemory.identity.verifier import Verifier
from callmemory.records.database import Database
from callmemory.tenants.tenant import Actor


class ConsentChanges:
    def __init__(
        self,
        database: Database,
        calls: Lifecycle,
        verifier: Verifier,
        deletions: DeletionRequests,
        outbox: Outbox,
    ) -> None:
        self._database = database
        self._calls = calls
        self._verifier = verifier
        self._deletions = deletions
        self._outbox = outbox

    async def change(
        self, actor: Actor, ref: str, answers: Answers, scope: Scope = Scope.CALL
    ) -> tuple[Call, Deletion | None]:
        """A withdrawal starts the deletion of that class, from this call or from the whole user."""
        before = await self._verifier.settle(ref)
        withdrawn = (
            answers.refused if scope is Scope.USER else answers.refused & before.consent.classes
        )
        deletion = None
        async with self._database.write(lock=before.profile_id) as records:
            call = await self._calls.record_answers(records, ref, answers)
            if withdrawn and call.profile_id:
                request = DeletionRequest(
                    profile_id=call.profile_id, scope=scope, classes=withdrawn, call_ref=ref
                )
                deletion = await self._deletions.begin_in(records, actor, request)
            await records.audit.record(actor, "consent.changed", call.profile_id, ref)
        if call.arrival:
            call = await self._verifier.settle(ref)
        self._outbox.send_consent(call, answers)
        if deletion:
            self._outbox.send_deletion(actor.tenant, deletion)
        return call, deletion
