"""Reading what is kept, as people may see it: nothing fenced, nothing past due, and audited."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from callmemory.calls.call import (
    Call,
    CallStatus,
    Decision,
    Metadata,
    Recording,
    Report,
    Transcript,
)
from callmemory.calls.consent import StandingConsent
from callmemory.calls.conversation import Turn
from callmemory.deletion.erasure import ALL_CLASSES, Erasure, metadata_left, taken_from
from callmemory.deletion.state import Deletion
from callmemory.extraction.port import Usage
from callmemory.memories.cache import MemoryCache, Snapshot
from callmemory.memories.memory import DataClass, Kind, Memory, unknown_memory
from callmemory.profiles.expiry import expiries
from callmemory.profiles.hidden import Hidden
from callmemory.profiles.profile import Profile
from callmemory.profiles.situation import Situation
from callmemory.recall.past import PastContext, past_context
from callmemory.recall.read_audit import ReadAudit
from callmemory.recall.read_log import ReadLog
from callmemory.recall.serving import Serving
from callmemory.records.calls import unknown_call
from callmemory.records.database import Database, Records
from callmemory.tenants.tenant import Actor, Tenant
from callmemory.values import now


@dataclass(frozen=True)
class CallView:
    call: Call
    """Without its details if it has been erased, or is about to be."""
    decisions: Sequence[Decision] = ()
    """Each with its text."""
    usage: Usage = Usage()  # noqa: RUF009 - immutable
    transcript: Sequence[Turn] | None = None
    recording: Recording | None = None
    metadata: Metadata | None = None
    user_id: str | None = None
    summary: str | None = None
    """Like `user_id`, left out of an export, which has them elsewhere."""


@dataclass(frozen=True)
class CallerExport:
    """Everything held on one caller."""

    profile_id: str
    profile: Profile | None
    consent: StandingConsent
    memories: Sequence[Memory]
    """Summaries and retired memories too, newest first."""
    outdated: frozenset[str]
    """The summaries that a memory contradicts, which are not served."""
    calls: Sequence[CallView]
    contexts: Mapping[str, Sequence[PastContext]]
    """By call ref."""
    held_since: datetime | None
    deletions: Sequence[Deletion]
    expiries: Mapping[DataClass, Mapping[str, datetime]]
    """For each class, by memory id or by call ref."""
    hidden: Hidden


class CallerData:
    def __init__(
        self, database: Database, cache: MemoryCache, read_log: ReadLog, audit: ReadAudit
    ) -> None:
        self._database = database
        self._cache = cache
        self._read_log = read_log
        self._audit = audit

    async def memories(self, actor: Actor, profile_id: str) -> list[Memory]:
        """Summaries and retired memories too, newest first."""
        profile_id = await self._database.resolve(profile_id)
        snapshot = await self._cache.get(actor.tenant, profile_id)
        await self._audit.record(actor, "memories.read", profile_id)
        return _newest_first(snapshot)

    async def current(self, actor: Actor, profile_id: str, data_class: DataClass) -> list[Memory]:
        """The memories, or the summaries, that still hold. Newest first."""
        profile_id = await self._database.resolve(profile_id)
        snapshot = await self._cache.get(actor.tenant, profile_id)
        await self._audit.record(actor, "memories.read", profile_id)
        held = (m for m in (snapshot.memories if snapshot else ()) if m.data_class is data_class)
        return sorted(held, key=newest_first_key, reverse=True)

    async def situation(self, actor: Actor, profile_id: str) -> Situation:
        return Situation.of(await self.memories(actor, profile_id), now())

    async def one(
        self, actor: Actor, profile_id: str, data_class: DataClass, memory_id: str | None
    ) -> Memory:
        """An outdated summary too, so that it can be put right or deleted."""
        for memory in await self.memories(actor, profile_id):
            if memory.id == memory_id and memory.data_class is data_class and not memory.retired_by:
                return memory
        raise unknown_memory()

    async def contexts(self, actor: Actor, call: Call) -> list[PastContext]:
        """What the call was given, oldest first."""
        if call.details is None or call.profile_id is None:
            return []
        await self._read_log.flush_for(call.ref)
        async with self._database.read() as records:
            servings = await records.servings.of(call.ref)
        if not servings:
            return []
        memories = await self.memories(actor, call.profile_id)
        async with self._database.read() as records:
            return (await _contexts(records, call.profile_id, servings, memories))[call.ref]

    async def call(
        self, actor: Actor, ref: str, *, audited_as: str | None = "call.read"
    ) -> CallView:
        async with self._database.read() as records:
            call = await records.calls.require(ref)
        if call.tenant_id != actor.tenant.id:
            raise unknown_call()
        # A call's status is polled, and it has nothing more to show until it is done.
        # Under an id that was used again, whoever polls may be serving another caller.
        is_shared = call.details and call.details.id_reused
        if (call.status is not CallStatus.DONE or is_shared) and audited_as is None:
            return CallView(call)
        snapshot = await self._cache.get(actor.tenant, call.profile_id)
        if snapshot is None:
            return CallView(replace(call, private=None) if call.profile_id else call)
        async with self._database.read() as records:
            fences = await records.deletions.fences(call.profile_id)
            view = await _view(records, actor.tenant, call, snapshot, fences)
        if audited_as:
            await self._audit.record(actor, audited_as, call.profile_id, ref)
        if view.call.details is None:
            return view
        summaries = (e.memory for e in snapshot.entries.values() if e.memory.kind is Kind.SUMMARY)
        summary = next((one.text for one in summaries if one.evidence[0].call_ref == ref), None)
        return replace(view, user_id=snapshot.profile.details.user_id, summary=summary)

    async def export(self, actor: Actor, profile_id: str, *, audited_as: str) -> CallerExport:
        await self._read_log.flush()
        profile_id = await self._database.resolve(profile_id)
        snapshot = await self._cache.get(actor.tenant, profile_id)
        async with self._database.read() as records:
            fences = await records.deletions.fences(profile_id)
            views = [
                await _view(records, actor.tenant, call, snapshot, fences)
                for call in await records.calls.of_profile(profile_id)
                if snapshot
            ]
            deletions = await records.deletions.of_profile(profile_id)
            held_since = await records.holds.since(profile_id)
            profile = _unfenced(snapshot.profile, fences) if snapshot else None
            memories = _newest_first(snapshot)
            consent = await records.consents.of(profile_id)
            servings = await records.servings.of_profile(profile_id)
            contexts = await _contexts(records, profile_id, servings, memories)
            visible = {
                DataClass.TRANSCRIPT: {v.call.ref for v in views if v.transcript is not None},
                DataClass.AUDIO: {v.call.ref for v in views if v.recording},
            }
            keep = actor.tenant.policy.retention_days
            due = await expiries(records, profile, memories, visible, keep)
            calls, hidden = [view for view in views if view.call.details], Hidden()
            if fences or held_since:
                hidden = await Hidden.of(records, profile_id, due, len(calls))
        await self._audit.record(actor, audited_as, profile_id)
        return CallerExport(
            profile_id=profile_id,
            profile=profile,
            consent=consent,
            contexts=contexts,
            memories=memories,
            outdated=snapshot.outdated if snapshot else frozenset(),
            expiries=due,
            calls=calls,
            hidden=hidden,
            held_since=held_since,
            deletions=[deletion for deletion in deletions if deletion.tenant_id == actor.tenant.id],
        )


def newest_first_key(memory: Memory) -> tuple[datetime, str]:
    return memory.confirmed_at, memory.id


def _newest_first(snapshot: Snapshot | None) -> list[Memory]:
    entries = snapshot.entries.values() if snapshot else ()
    return sorted((entry.memory for entry in entries), key=newest_first_key, reverse=True)


async def _contexts(
    records: Records, profile_id: str, servings: Sequence[Serving], memories: Sequence[Memory]
) -> dict[str, list[PastContext]]:
    committed_at = await records.overview.stored_at(profile_id, Report)
    erasures = await records.deletions.in_force(profile_id)
    by_id = {memory_id: memory for memory in memories for memory_id in memory.ids}
    by_call: dict[str, list[PastContext]] = {}
    for serving in servings:
        context = past_context(serving, by_id, committed_at, erasures)
        by_call.setdefault(serving.call_ref, []).append(context)
    return by_call


def _unfenced(profile: Profile, fences: Sequence[Erasure]) -> Profile:
    if any(fence.takes_profile(profile) for fence in fences):
        return replace(profile, details=profile.details.bare())
    return profile


async def _view(
    records: Records, tenant: Tenant, call: Call, snapshot: Snapshot, fences: Sequence[Erasure]
) -> CallView:
    taken = taken_from(call, fences)
    if taken == ALL_CLASSES:
        return CallView(replace(call, private=None))

    def since(data_class: DataClass) -> datetime:
        return now() - tenant.policy.retention_days.of(data_class)

    transcript = await records.parts.get(call, Transcript, since(DataClass.TRANSCRIPT))
    turns = transcript.turns if transcript else None
    report = await records.parts.get(call, Report, since(DataClass.MEMORY))
    for fence in fences:
        turns = None if turns is None else fence.transcript(call, turns)
        report = report and fence.report(call, report)
    recording = await records.parts.get(call, Recording, since(DataClass.AUDIO))
    metadata = await records.parts.get(call, Metadata, since(DataClass.MEMORY))
    report = report or Report()
    return CallView(
        call=call,
        decisions=[told for d in report.decisions if (told := _with_text(d, call, snapshot))],
        usage=report.usage,
        transcript=turns,
        recording=None if DataClass.AUDIO in taken else recording,
        metadata=metadata_left(call, metadata, fences),
    )


def _with_text(decision: Decision, call: Call, snapshot: Snapshot) -> Decision | None:
    """None if its memory has gone."""
    if decision.memory_id is None:
        return decision
    merged = (e for e in snapshot.entries.values() if decision.memory_id in e.memory.merged_ids)
    if (entry := snapshot.entries.get(decision.memory_id) or next(merged, None)) is None:
        return None
    wordings = (entry.memory, *reversed(entry.memory.revisions))
    ours = (w for w in wordings if any(source.call_ref == call.ref for source in w.evidence))
    told = {"text": next(ours, entry.memory).text, "memory_id": entry.memory.id}
    return decision.model_copy(update=told)
