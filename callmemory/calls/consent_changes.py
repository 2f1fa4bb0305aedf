"""Consent that is given or withdrawn once a call has begun."""

from callmemory.calls.call import Call, CallerStatus
from callmemory.calls.consent import Answers
from callmemory.calls.lifecycle import Lifecycle
from callmemory.calls.outbox import Outbox
from callmemory.deletion.erasure import Scope
from callmemory.deletion.planning import DeletionRequest
from callmemory.deletion.requests import DeletionRequests
from callmemory.deletion.state import Deletion
from callmemory.errors import changed_meanwhile
from callmemory.identity import standing_consent
from callmemory.identity.verifier import Verifier
from callmemory.records.database import Database, Records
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
        call, deletion = before, None

        async def record(records: Records) -> None:
            nonlocal call
            call = await self._calls.record_answers(records, ref, answers)
            if withdrawn and call.profile_id != before.profile_id:
                raise changed_meanwhile()
            call = await _carry_to_caller(records, actor, call, answers, scope)
            await records.audit.record(actor, "consent.changed", call.profile_id, ref)

        if withdrawn and before.profile_id:
            request = DeletionRequest(
                profile_id=before.profile_id, scope=scope, classes=withdrawn, call_ref=ref
            )
            deletion = await self._deletions.begin(actor, request, alongside=record)
        else:
            async with self._database.write(lock=before.profile_id) as records:
                await record(records)
        if call.arrival:
            call = await self._verifier.settle(ref)
        self._outbox.send_consent(call, answers)
        return call, deletion


async def _carry_to_caller(
    records: Records, actor: Actor, call: Call, answers: Answers, scope: Scope
) -> Call:
    """With the scope `user` the answers stand. With `call`, a yes still ends a standing refusal."""
    if call.details and call.caller is not CallerStatus.VERIFIED:
        told = {n: yes for n, yes in answers.given.items() if yes or scope is Scope.USER}
        refusals = Answers(**(call.details.answers_for_user.given | told)).refusals
        call = await records.calls.save(call.with_details(answers_for_user=refusals))
    if call.profile_id and scope is Scope.USER:
        await standing_consent.record_posted(records, actor, call.profile_id, answers)
    elif call.profile_id:
        agreed = (name for name, yes in answers.given.items() if yes)
        await standing_consent.lift(records, actor, call.profile_id, agreed)
    return call
