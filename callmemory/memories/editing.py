"""Memories written or corrected directly, by a backend that answers for their truth."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from pydantic import Field, JsonValue

from callmemory.calls.call import Decision
from callmemory.consolidation.reconciler import Changes, Proposal, Reconciler
from callmemory.consolidation.reconciliation import PROFILE_FULL
from callmemory.consolidation.rulings import Incoming
from callmemory.errors import ConflictError, ForbiddenError, InvalidError
from callmemory.identity import standing_consent
from callmemory.memories.cache import MemoryCache, embedded
from callmemory.memories.history import revised, trimmed
from callmemory.memories.memory import (
    OTHER_CALL_IDS,
    Evidence,
    Kind,
    Memory,
    Statement,
    unknown_memory,
)
from callmemory.profiles.profile import ProfileDetails
from callmemory.records.database import Database, Records
from callmemory.redaction import redact_json, redact_text
from callmemory.search.embedding import Embedder
from callmemory.tenants.tenant import Actor
from callmemory.values import Value, now


class Note(Value):
    text: str
    kind: Kind | None = None
    quote: str = ""
    occurred_at: datetime | None = None
    expires_at: datetime | None = None
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
    source: str | None = None
    agent_id: str | None = None
    call_ids: tuple[str, ...] = ()
    """The backend's ids of the conversations that it came from."""
    call_ref: str | None = None
    """Filled in by the editor, if the first of them is a call of this caller."""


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
    ) -> tuple[list[Memory], list[Decision]]:
        """The memories that now hold the notes, and what became of each note."""
        began = now()
        notes = [await self._linked(actor, profile_id, note) for note in notes]
        fingerprint = self._database.keyring.fingerprint
        request_id = idempotency_key and fingerprint("write", actor.tenant.id, idempotency_key)
        content = fingerprint(
            "notes", profile_id, str(reconcile), *map(Note.model_dump_json, notes)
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
            if request_id:
                if await records.requests.result(request_id, content) is not None:
                    raise _RepeatedError
                await records.requests.add(request_id, content, _ids(changes))
            await records.audit.record(actor, "memories.added", profile_id)

        incoming = await asyncio.to_thread(
            lambda: [_incoming(actor, note, began) for note in notes]
        )
        proposal = Proposal(facts=incoming) if reconcile else Proposal(additions=incoming)
        try:
            changes = await self._reconciler.commit(actor.tenant, profile_id, proposal, finish)
        except _RepeatedError:
            return await self.add(
                actor, profile_id, notes, reconcile=reconcile, idempotency_key=idempotency_key
            )
        return [changes.entries[memory_id].memory for memory_id in _ids(changes)], changes.decisions

    async def correct(self, actor: Actor, profile_id: str, memory_id: str, note: Note) -> Memory:
        """Give a memory new text, or with empty text only new particulars, such as its kind."""
        while True:
            snapshot = await self._cache.get(actor.tenant, profile_id)
            if snapshot is None or memory_id not in snapshot.entries:
                raise unknown_memory()
            if memory_id in snapshot.fenced:
                raise ConflictError(
                    "deletion_open", "An unfinished deletion covers part of this memory."
                )
            memory = _corrected(actor, snapshot.entries[memory_id].memory, note)
            memory = memory if snapshot.is_held else trimmed(memory)
            entries = await embedded(self._embedder, [memory])
            async with self._database.write(lock=profile_id) as records:
                if await records.profiles.advance(profile_id, only_from=snapshot.profile.version):
                    await standing_consent.require_memory(records, profile_id)
                    await records.memories.save(snapshot.profile, entries)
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
        snapshot = await self._cache.get(actor.tenant, profile_id)
        entries = snapshot.entries if snapshot else {}
        return [entries[memory_id].memory for memory_id in ids if memory_id in entries]


async def _refuse_if_deleted_since(records: Records, profile_id: str, began: datetime) -> None:
    if any(erasure.cutoff >= began for erasure in await records.deletions.in_force(profile_id)):
        raise ConflictError("deleted_meanwhile", "A deletion for this user overtook the write.")


def _ids(changes: Changes) -> list[str]:
    return [decision.memory_id for decision in changes.decisions if decision.memory_id]


def _incoming(actor: Actor, note: Note, at: datetime) -> Incoming:
    policy = actor.tenant.policy
    source = Evidence(
        said_at=note.occurred_at or at,
        source=note.source or "api",
        confirmed_by="system",
        quote=redact_text(note.quote, policy),
        call_ref=note.call_ref,
        call_id=next(iter(note.call_ids), None),
        agent_id=note.agent_id,
    )
    statement = Statement(
        text=redact_text(note.text, policy),
        kind=note.kind or Kind.FACT,
        evidence=(source,),
        expires_at=note.expires_at,
    )
    metadata = redact_json(note.metadata, policy)
    metadata = metadata if isinstance(metadata, dict) else {}
    if other_calls := note.call_ids[1:]:
        metadata = metadata | {OTHER_CALL_IDS: [*other_calls]}
    return Incoming(statement, metadata, is_direct=True)


def _corrected(actor: Actor, memory: Memory, note: Note) -> Memory:
    fresh = _incoming(actor, note, now())
    changes = {"kind": note.kind or memory.kind, "expires_at": note.expires_at or memory.expires_at}
    if note.text and fresh.statement.text != memory.text:
        memory = revised(memory, fresh.statement, "corrected").model_copy(
            update={"retired_by": None}
        )
    else:
        memory = _reattributed(memory, note)
    outdated = {OTHER_CALL_IDS} if note.call_ids else set()
    metadata = {k: v for k, v in memory.metadata.items() if k not in outdated} | fresh.metadata
    return memory.model_copy(update={**changes, "metadata": metadata, "stored_at": now()})


def _reattributed(memory: Memory, note: Note) -> Memory:
    """Its latest evidence takes whatever the note says of when and where it was said."""
    *earlier, latest = memory.evidence
    told = {
        "said_at": note.occurred_at or latest.said_at,
        "source": note.source or latest.source,
        "call_id": next(iter(note.call_ids), latest.call_id),
        # A call that the words were really said in must still take them when it is deleted.
        "call_ref": latest.call_ref or note.call_ref,
    }
    evidence = sorted((*earlier, latest.model_copy(update=told)), key=lambda e: e.said_at)
    return memory.model_copy(update={"evidence": tuple(evidence)})
