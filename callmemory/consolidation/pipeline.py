"""Turning an ended call into what is kept of it. Every step is safe to repeat."""

from dataclasses import replace

from callmemory.calls.call import (
    LEGAL_HOLD,
    Call,
    CallDetails,
    CallStatus,
    Draft,
    Metadata,
    Recording,
    Report,
    Transcript,
)
from callmemory.consolidation.checking import CallReview, fit_to_keep
from callmemory.consolidation.drafting import Allowance, make_draft
from callmemory.consolidation.measures import count_measures, measure
from callmemory.consolidation.reconciler import Changes, Proposal, Reconciler
from callmemory.consolidation.statements import CallStatements
from callmemory.consolidation.waiting import redacted_on_failure
from callmemory.deletion.erasure import metadata_left
from callmemory.deletion.spoken import SpokenDeletions
from callmemory.errors import ConflictError, changed_meanwhile
from callmemory.events.event import EventType
from callmemory.extraction.port import Extractor, Reviewer
from callmemory.identity.verifier import Verifier
from callmemory.memories.memory import DataClass
from callmemory.objects.audio import AudioStore
from callmemory.records.database import Database, Records
from callmemory.telemetry import metrics
from callmemory.tenants.access import Access
from callmemory.tenants.policy import Policy
from callmemory.values import now


class Consolidation:
    def __init__(
        self,
        database: Database,
        access: Access,
        verifier: Verifier,
        extractor: Extractor,
        reconciler: Reconciler,
        audio: AudioStore,
        spoken: SpokenDeletions,
    ) -> None:
        self._database = database
        self._access = access
        self._verifier = verifier
        self._extractor = extractor
        self._reconciler = reconciler
        self._audio = audio
        self._spoken = spoken

    async def extract(self, ref: str) -> tuple[Allowance, Draft | None]:
        """Honour what the caller asked to have forgotten, and draft the rest. None: no draft."""
        async with redacted_on_failure(self._database, self._access, ref):
            return await self._extract(ref)

    async def _extract(self, ref: str) -> tuple[Allowance, Draft | None]:
        call = await self._verifier.settle(ref)
        tenant = await self._access.tenant(call.tenant_id)
        if call.status is CallStatus.CONSOLIDATING and call.profile_id:
            await self._spoken.honour_recognised(tenant, call)
        allowance, draft = await self._draft(call, tenant.policy)
        proposed = draft.requests if draft else ()
        if proposed and await self._spoken.honour_proposed(tenant, call, proposed):
            return await self._draft(call, tenant.policy)
        return allowance, draft

    async def _draft(self, call: Call, policy: Policy) -> tuple[Allowance, Draft | None]:
        """Make the call's draft, unless one is stored that still holds."""
        async with self._database.read() as records:
            allowance = await Allowance.of(records, call)
            if allowance.is_held and call.status is CallStatus.CONSOLIDATING:
                raise ConflictError(LEGAL_HOLD, "A deletion that covers the call is on legal hold.")
            if (
                call.status is not CallStatus.CONSOLIDATING
                or not allowance.allowed
                or not call.details
            ):
                return allowance, None
            draft = await records.parts.get(call, Draft)
            can_review = isinstance(self._extractor, Reviewer)
            if draft and draft.basis == allowance.basis and (can_review or not draft.paraphrase):
                return allowance, draft
            turns = list((await records.turns.of(call)).values())
        draft = await make_draft(allowance, call.details, turns, policy, self._extractor)
        async with self._database.write(lock=call.profile_id) as records:
            await records.parts.put(await _lock_unchanged(records, allowance), draft)
        return allowance, draft

    async def commit(self, ref: str) -> Report:
        """Reconcile the draft, and store all that the call leaves in one transaction."""
        allowance, draft = await self.extract(ref)
        async with redacted_on_failure(self._database, self._access, ref):
            return await self._commit(allowance, draft)

    async def _commit(self, allowance: Allowance, draft: Draft | None) -> Report:
        call = allowance.call
        if call.status is not CallStatus.CONSOLIDATING:
            return Report()
        await self._drop_barred_audio(call, draft)
        tenant = await self._access.tenant(call.tenant_id)
        if draft is None or call.details is None or call.profile_id is None:
            async with self._database.write(lock=call.profile_id) as records:
                call = await _lock_unchanged(records, allowance)
                await _trim_metadata(records, allowance)
                await _finish(records, call)
                await records.events.add_call(tenant, EventType.CALL_CONSOLIDATED, call)
            return Report()

        async def keep(records: Records, changes: Changes) -> None:
            await _keep(records, allowance, draft, changes)
            await records.events.add_call(tenant, EventType.CALL_CONSOLIDATED, call)

        proposal = self._proposal(allowance, call.details, draft, tenant.policy)
        changes = await self._reconciler.commit(tenant, call.profile_id, proposal, keep)
        report = _report(draft, changes)
        for decision in report.decisions:
            metrics.facts.labels(decision.action).inc()
        return report

    async def fail(self, ref: str, code: str) -> None:
        async with self._database.read() as records:
            profile_id = (await records.calls.require(ref)).profile_id
        async with self._database.write(lock=profile_id) as records:
            call = replace(await records.calls.lock(ref), failure=code)
            if call.status is not CallStatus.CONSOLIDATING:
                return
            if code == LEGAL_HOLD and not (await Allowance.of(records, call)).is_held:
                # The hold ended a moment ago, before there was a failed call for it to resume.
                await records.calls.save(call, send_at=now())
            else:
                failed = replace(call, status=CallStatus.FAILED)
                if failed.waiting_until:
                    # Should it go on to fail otherwise, retention counts from here.
                    failed = replace(failed, active_at=now())
                await records.calls.save(failed, send_at=None)
                tenant = await self._access.tenant(call.tenant_id)
                await records.events.add_call(tenant, EventType.CALL_FAILED, call, cause=code)
                metrics.calls_finished.labels(CallStatus.FAILED).inc()

    def _proposal(
        self, allowance: Allowance, details: CallDetails, draft: Draft, policy: Policy
    ) -> Proposal:
        call = allowance.call
        statements = CallStatements(call, details, draft.resolved)
        proposal = Proposal(
            facts=[statements.of_fact(fact) for fact in draft.facts],
            replaces_call=call.ref if call.revision else None,
            speaker=details.speaker,
        )
        if not draft.paraphrase or not isinstance(self._extractor, Reviewer):
            return replace(proposal, additions=statements.of_summary(draft.summary))
        forgotten = [e.trace for e in allowance.erasures if e.trace and call.began_at <= e.cutoff]
        review = CallReview(
            self._extractor, draft.paraphrase, draft.summary, statements, policy, forgotten
        )
        return replace(proposal, review=review)

    async def _drop_barred_audio(self, call: Call, draft: Draft | None) -> None:
        if call.private is None or (draft and draft.mentions_forgotten and call.consent.audio):
            await self._audio.delete(call.ref)


async def _lock_unchanged(records: Records, allowance: Allowance) -> Call:
    """Refuses a write that began before a deletion, a withdrawal, or another worker's commit."""
    call = await records.calls.lock(allowance.call.ref)
    is_ours = (
        call.status is CallStatus.CONSOLIDATING and call.profile_id == allowance.call.profile_id
    )
    if not is_ours or (await Allowance.of(records, call)).basis != allowance.basis:
        raise changed_meanwhile()
    return call


async def _keep(records: Records, allowance: Allowance, draft: Draft, changes: Changes) -> None:
    call = await _lock_unchanged(records, allowance)
    if draft.transcript:
        await records.parts.put(call, draft.transcript)
    elif call.revision:
        await records.parts.remove(call.ref, Transcript)
    if DataClass.MEMORY in allowance.allowed:
        await records.parts.put(call, _report(draft, changes))
    await _trim_metadata(records, allowance)
    if draft.mentions_forgotten:
        # Audio cannot be edited, so a call that spoke of a forgotten fact keeps none.
        await records.parts.remove(call.ref, Recording)
        call = call.with_details(consent=call.consent.model_copy(update={"audio": False}))
    measures = measure(await records.servings.of(call.ref), draft.questions, changes)
    await records.servings.save_measures(call.ref, measures)
    await _finish(records, call)
    count_measures(measures)


async def _trim_metadata(records: Records, allowance: Allowance) -> None:
    """It came before anyone knew whose call it was, or what they would agree to."""
    call = allowance.call
    if (stored := await records.parts.get(call, Metadata)) is None:
        return
    left = metadata_left(call, stored, allowance.erasures)
    if left is None or DataClass.MEMORY not in allowance.allowed:
        await records.parts.remove(call.ref, Metadata)
    elif left != stored:
        await records.parts.rewrite(call, left)


async def _finish(records: Records, call: Call) -> None:
    await records.calls.finish(replace(call, status=CallStatus.DONE, failure=None))
    metrics.calls_finished.labels(CallStatus.DONE).inc()
    metrics.consolidation_seconds.observe((now() - (call.ended_at or now())).total_seconds())


def _report(draft: Draft, changes: Changes) -> Report:
    decisions = (
        *map(fit_to_keep, changes.decisions[: len(draft.facts)]),
        *draft.rejected.decisions,
    )
    return Report(decisions=decisions, usage=draft.rejected.usage + changes.usage)
