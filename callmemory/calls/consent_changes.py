"""Consent that is given or withdrawn: in a call that has begun, or for all of a caller's calls."""

from collections.abc import Awaitable, Callable, Mapping, Sequence

from callmemory.calls.call import Call, CallerStatus
from callmemory.calls.consent import Answers, Stance, StandingAnswer, StandingConsent
from callmemory.calls.lifecycle import Lifecycle
from callmemory.calls.outbox import Outbox
from callmemory.deletion.erasure import Scope
from callmemory.deletion.ledger_writer import LedgerWriter
from callmemory.deletion.planning import DeletionRequest
from callmemory.deletion.requests import DeletionRequests
from callmemory.deletion.state import Deletion, DeletionStatus
from callmemory.errors import InvalidError, changed_meanwhile
from callmemory.events.event import EventType
from callmemory.identity import standing_consent
from callmemory.identity.verifier import Verifier
from callmemory.memories.import_plan import Outcome, Result
from callmemory.memories.memory import DataClass
from callmemory.recall.read_audit import ReadAudit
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
        ledger: LedgerWriter,
        audit: ReadAudit,
    ) -> None:
        self._database = database
        self._calls = calls
        self._verifier = verifier
        self._deletions = deletions
        self._outbox = outbox
        self._ledger = ledger
        self._audit = audit

    async def standing(self, actor: Actor, profile_id: str) -> StandingConsent:
        profile_id = await self._database.resolve(profile_id)
        await self._audit.record(actor, "consent.read", profile_id)
        async with self._database.read() as records:
            return await records.consents.of(profile_id)

    async def set_standing(
        self, actor: Actor, profile_id: str, answers: Answers
    ) -> tuple[StandingConsent, Deletion | None]:
        """A refusal starts the deletion of that class, unless it only repeats one that did."""
        if not answers.given:
            raise InvalidError("no_answer", "Give a yes or a no for memory, transcript or audio.")
        profile_id, consent = await self._database.resolve(profile_id), StandingConsent({})

        async def record(records: Records) -> None:
            nonlocal consent
            await standing_consent.record_posted(records, actor, profile_id, answers)
            consent = await records.consents.of(profile_id)

        deletion = await self._make_stand(actor, profile_id, answers, record)
        return consent, deletion

    async def import_refusals(
        self,
        actor: Actor,
        profile_id: str,
        refusals: Mapping[str, StandingAnswer],
        *,
        dry_run: bool,
    ) -> dict[str, Outcome]:
        """Each is as good as one made here, unless the user has answered here since."""
        if not refusals:
            return {}
        async with self._database.read() as records:
            profile_id = await records.merges.resolve(profile_id)
            standing = await records.consents.of(profile_id)
            calls = await records.calls.of_profile(profile_id)
        outcomes = {n: _imported(n, refusal, standing, calls) for n, refusal in refusals.items()}
        new = {n: r for n, r in refusals.items() if outcomes[n].result is Result.IMPORTED}
        if new and not dry_run:
            await self._make_stand(
                actor,
                profile_id,
                Answers(**dict.fromkeys(new, False)),
                lambda records: standing_consent.record_imported(records, actor, profile_id, new),
            )
        return outcomes

    async def _make_stand(
        self,
        actor: Actor,
        profile_id: str,
        answers: Answers,
        record: Callable[[Records], Awaitable[None]],
    ) -> Deletion | None:
        async with self._database.read() as records:
            withdrawn = answers.refused - await _refused_and_deleted(records, profile_id)
        deletion = None
        if withdrawn:
            request = DeletionRequest(profile_id=profile_id, scope=Scope.USER, classes=withdrawn)
            deletion = await self._deletions.begin(actor, request, alongside=record)
        else:
            async with self._database.write(lock=profile_id) as records:
                if await records.merges.resolve(profile_id) != profile_id:
                    raise changed_meanwhile()
                await record(records)
        await self._ledger.catch_up(profile_id)
        return deletion

    async def withdraw(self, actor: Actor, call: Call, answers: Answers) -> Call:
        """Honour the refusals of a start or an import that is sent again. A yes changes nothing."""
        known = call.details.answers.refused if call.details else answers.refused
        if answers.refused - known:
            call, _ = await self.change(actor, call.ref, answers.refusals)
        return call

    async def refuse_for_speaker(
        self, actor: Actor, ref: str, answers: Answers, named: str | None = None
    ) -> tuple[Call, Deletion | None, bool]:
        """The holder's refusal is the user's. Anyone else's takes this call, and what is
        remembered about them. Also gives whether it was the holder's."""
        if any(answers.given.values()):
            message = "The scope `speaker` takes only refusals."
            raise InvalidError("only_refusals", message, field="consent")
        call = await self._verifier.settle(ref)
        call.require_unshared_id()
        ids = None
        if profile_id := call.profile_id:
            ids = await self._deletions.part_of_another(profile_id, ref, named=named)
        if profile_id is None or ids is None:
            return *await self.change(actor, ref, answers, Scope.USER), True
        # First, so that a repeat is not taken for the holder's once the deletions have run.
        async with self._database.write(lock=profile_id) as records:
            call = await records.calls.lock(ref)
            await records.calls.save(call.with_details(refused_by_another=True))
        of_memories = None
        if ids and answers.memory is False:
            request = DeletionRequest(profile_id=profile_id, scope=Scope.MEMORIES, memory_ids=ids)
            of_memories = await self._deletions.begin(actor, request)
        call, of_call = await self.change(actor, ref, answers)
        return call, of_memories or of_call, False

    async def change(
        self, actor: Actor, ref: str, answers: Answers, scope: Scope = Scope.CALL
    ) -> tuple[Call, Deletion | None]:
        """A withdrawal starts the deletion of that class, from this call or from the whole user."""
        before = await self._verifier.settle(ref)
        before.require_unshared_id()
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
            await records.events.add_call(actor.tenant, EventType.CONSENT_CHANGED, call)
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
        if call.profile_id:
            await self._ledger.catch_up(call.profile_id)
        return call, deletion


def _imported(
    name: str, refusal: StandingAnswer, standing: StandingConsent, calls: Sequence[Call]
) -> Outcome:
    own = standing.by_name.get(name)
    is_answered_since = own is not None and own.since >= refusal.since
    if own and own.stance.answer is False:
        adds_nothing = is_answered_since or own.stance in {refusal.stance, Stance.REFUSED_IN_SPEECH}
        return Outcome(Result.UNCHANGED if adds_nothing else Result.IMPORTED)
    later = (call.details for call in calls if call.details and call.began_at > refusal.since)
    is_lifted = refusal.stance is Stance.REFUSED and any(d.answers.given.get(name) for d in later)
    if is_answered_since or is_lifted:
        return Outcome(Result.SKIPPED, "The user has agreed here since.")
    return Outcome(Result.IMPORTED, "Whatever is kept here of that class is deleted.")


async def _refused_and_deleted(records: Records, profile_id: str) -> frozenset[DataClass]:
    names = (await records.consents.of(profile_id)).named(Stance.REFUSED)
    deleted = (
        d.plan.erasure.classes
        for d in await records.deletions.of_profile(profile_id)
        if d.plan.erasure.scope is Scope.USER and d.status is not DeletionStatus.CANCELLED
    )
    return Answers(**dict.fromkeys(names, False)).refused & frozenset().union(*deleted)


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
