"""Memories written or corrected directly, by a backend that answers for their truth."""

import asyncio
from collections.abc import Collection, Sequence
from datetime import datetime
from functools import partial

from callmemory.calls.call import Decision
from callmemory.consolidation.reconciler import Changes, Proposal, Reconciler
from callmemory.consolidation.reconciliation import PROFILE_FULL
from callmemory.consolidation.rulings import Incoming
from callmemory.errors import ConflictError, ForbiddenError, InvalidError, StaleError
from callmemory.extraction.evidence import Rejection
from callmemory.extraction.port import Action
from callmemory.identity import standing_consent
from callmemory.memories.cache import MemoryCache, embedded
from callmemory.memories.history import trimmed
from callmemory.memories.memory import Memory, unknown_memory
from callmemory.memories.notes import Note, corrected, incoming, is_hollow, require_metadata_fits
from callmemory.profiles.profile import ProfileDetails
from callmemory.records.database import Database, Records
from callmemory.search.embedding import Embedder
from callmemory.tenants.policy import Policy
from callmemory.tenants.tenant import Actor
from callmemory.values import now


class _RepeatedError(Exception):
    """The same request was committed meanwhile."""


class Editor:
    def __init__(
        self, database: Database, cache: MemoryCache, reconciler: Reconciler, embedder: Embedder
    ) -> None:
        self._database = database
        self._cache = cache
        self._reconciler = reconciler
        self._embedder = embedder

    async def ensure_user(self, actor: Actor, user_id: str) -> str:
        """The user's profile id. The profile is made if it is missing."""
        profile_id = self._database.keyring.user_profile(actor.tenant.id, user_id)
        async with self._database.write(lock=profile_id) as records:
            profile_id = await records.merges.follow(profile_id)
            await standing_consent.require_memory(records, profile_id)
            if await records.profiles.get(profile_id) is None:
                await records.profiles.create(
                    profile_id, actor.tenant.id, ProfileDetails(user_id=user_id)
                )
        return profile_id

    async def add(
        self,
        actor: Actor,
        profile_id: str,
        notes: Sequence[Note],
        *,
        reconcile: bool,
        idempotency_key: str | None = None,
        began: datetime | None = None,
    ) -> tuple[list[Memory], list[Decision]]:
        """The memories that now hold the notes, and what became of each note."""
        began, policy = began or now(), actor.tenant.policy
        _require_declared_fields(notes, policy)
        notes = [await self._linked(actor, profile_id, note) for note in notes]
        fingerprint = self._database.keyring.fingerprint
        request_id = idempotency_key and fingerprint("write", actor.tenant.id, idempotency_key)
        content = fingerprint(
            "notes", profile_id, str(reconcile), *(note.as_sent for note in notes)
        )
        if (
            request_id
            and (earlier := await self._replayed(actor, profile_id, request_id, content))
            is not None
        ):
            return earlier, []

        async def finish(records: Records, changes: Changes) -> None:
            await standing_consent.require_memory(records, profile_id)
            await _refuse_if_deleted_since(records, profile_id, began)
            if any(decision.reason == PROFILE_FULL for decision in changes.decisions):
                raise InvalidError("too_many_memories", PROFILE_FULL, field="memories")
            for memory_id in changes.before.entries.keys() & _ids(changes):
                before = changes.before.entries[memory_id].memory
                require_metadata_fits(changes.entries[memory_id].memory, before)
            if request_id:
                if await records.requests.result(request_id, content) is not None:
                    raise _RepeatedError
                await records.requests.add(request_id, content, _ids(changes))
            await records.audit.record(actor, "memories.added", profile_id)

        tag = partial(fingerprint, "key", profile_id)
        written = await asyncio.to_thread(lambda: [incoming(n, policy, began, tag) for n in notes])
        facts = [fact for fact in written if not is_hollow(fact.statement, policy)]
        proposal = Proposal(facts=facts) if reconcile else Proposal(additions=facts)
        try:
            changes = await self._reconciler.commit(actor.tenant, profile_id, proposal, finish)
        except _RepeatedError:
            return await self.add(
                actor, profile_id, notes, reconcile=reconcile, idempotency_key=idempotency_key
            )
        memories = [changes.entries[memory_id].memory for memory_id in _ids(changes)]
        return memories, _with_the_hollow(policy, written, changes.decisions)

    async def correct(
        self,
        actor: Actor,
        profile_id: str,
        memory_id: str,
        note: Note,
        *,
        versions: Collection[str] | None = None,
    ) -> Memory:
        """Change what the note gives. With `versions`, only if the memory is at one of them."""
        policy = actor.tenant.policy
        while True:
            profile_id = await self._database.resolve(profile_id)
            snapshot = await self._cache.get(actor.tenant, profile_id)
            if snapshot is None or memory_id not in snapshot.entries:
                raise unknown_memory()
            if memory_id in snapshot.fenced:
                raise ConflictError(
                    "deletion_open", "An unfinished deletion covers part of this memory."
                )
            memory = snapshot.entries[memory_id].memory
            if versions is not None and memory.version not in versions:
                raise StaleError("memory_changed", "The memory has changed since it was read.")
            memory = await asyncio.to_thread(
                corrected, memory, note, policy, now(), is_held=snapshot.is_held
            )
            memory = memory if snapshot.is_held else trimmed(memory)
            entries = await embedded(self._embedder, [memory])
            async with self._database.write(lock=profile_id) as records:
                if await records.profiles.advance(profile_id, only_from=snapshot.profile.version):
                    await standing_consent.require_memory(records, profile_id)
                    await records.memories.save(snapshot.profile, entries)
                    await records.events.add_memories(actor.tenant, profile_id, [memory_id])
                    await records.audit.record(actor, "memory.corrected", profile_id, memory_id)
                    return memory

    async def amend(self, actor: Actor, profile_id: str, memory: Memory, note: Note) -> Memory:
        """As `correct`, but the source, time and calls that the note leaves out stay the same."""
        note, latest = await self._linked(actor, profile_id, note), memory.evidence[-1]
        kept: dict[str, object] = {
            "source": note.source or latest.source,
            "occurred_at": note.occurred_at or latest.said_at,
        }
        if latest.call_id and not note.call_ids:
            kept["call_ids"] = (latest.call_id, *memory.other_call_ids)
            kept["call_ref"] = latest.call_ref
        return await self.correct(actor, profile_id, memory.id, note.model_copy(update=kept))

    async def _linked(self, actor: Actor, profile_id: str, note: Note) -> Note:
        """A note that cites a known call needs that call's consent, and is deleted with it."""
        if not note.call_ids:
            return note
        refs = [self._database.keyring.call_ref(actor.tenant.id, one) for one in note.call_ids]
        async with self._database.read() as records:
            calls = [await records.calls.get(ref) for ref in refs]
        if any(call and not call.consent.memory for call in calls):
            message = "The conversation is a call that has no consent to memory, or was deleted."
            raise ForbiddenError("no_consent", message)
        is_own = calls[0] and calls[0].profile_id == profile_id
        return note.model_copy(update={"call_ref": refs[0] if is_own else None})

    async def _replayed(
        self, actor: Actor, profile_id: str, request_id: str, content: str
    ) -> list[Memory] | None:
        async with self._database.read() as records:
            ids = await records.requests.result(request_id, content)
        if ids is None:
            return None
        snapshot = await self._cache.get(actor.tenant, await self._database.resolve(profile_id))
        entries = snapshot.entries if snapshot else {}
        return [entries[memory_id].memory for memory_id in ids if memory_id in entries]


async def _refuse_if_deleted_since(records: Records, profile_id: str, began: datetime) -> None:
    if any(erasure.cutoff >= began for erasure in await records.deletions.in_force(profile_id)):
        raise ConflictError("deleted_meanwhile", "A deletion for this user overtook the write.")


def _ids(changes: Changes) -> list[str]:
    return [decision.memory_id for decision in changes.decisions if decision.memory_id]


def _require_declared_fields(notes: Sequence[Note], policy: Policy) -> None:
    for position, note in enumerate(notes):
        if note.field and note.field not in policy.memory.fields:
            declared = ", ".join(policy.memory.fields) or "none"
            message = f"The policy's memory.fields has no such field. It has: {declared}."
            raise InvalidError("unknown_field", message, field=f"memories[{position}].field")


def _with_the_hollow(
    policy: Policy, written: Sequence[Incoming], decisions: Sequence[Decision]
) -> list[Decision]:
    """One decision for each note, in order."""
    made = iter(decisions)
    return [
        Decision(action=Action.DISCARD, reason=Rejection.REDACTED, text=fact.statement.text)
        if is_hollow(fact.statement, policy)
        else next(made)
        for fact in written
    ]
