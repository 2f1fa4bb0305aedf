"""Taking in a user's memories from another installation, or from another product."""

import asyncio
from collections.abc import Sequence

from callmemory.errors import changed_meanwhile
from callmemory.memories.cache import MemoryCache, Snapshot, embedded
from callmemory.memories.editing import Editor
from callmemory.memories.history import trimmed
from callmemory.memories.import_plan import Destination, Foreign, Outcome, Plan
from callmemory.memories.memory import Memory
from callmemory.records.database import Database
from callmemory.search.embedding import Embedder
from callmemory.tenants.tenant import Actor
from callmemory.values import now

_ATTEMPTS = 8


class MemoryImports:
    def __init__(
        self, database: Database, cache: MemoryCache, editor: Editor, embedder: Embedder
    ) -> None:
        self._database = database
        self._cache = cache
        self._editor = editor
        self._embedder = embedder

    async def take(
        self, actor: Actor, user_id: str, memories: Sequence[Memory], *, dry_run: bool
    ) -> list[Outcome]:
        """Each memory's `id` is its source's. The same memories again change nothing."""
        keyring, policy = self._database.keyring, actor.tenant.policy
        named_id = keyring.user_profile(actor.tenant.id, user_id)

        def fingerprint(purpose: str, value: str) -> str:
            return keyring.fingerprint(purpose, named_id, value)

        foreign = await asyncio.to_thread(
            list, (Foreign.of(memory, policy, fingerprint) for memory in memories)
        )
        for _ in range(_ATTEMPTS):
            profile_id = await self._database.resolve(named_id)
            # Read first: any later deletion or refusal changes its version, and fails the commit.
            snapshot = await self._cache.get(actor.tenant, profile_id)
            destination = await self._destination(actor, profile_id, snapshot, memories)
            plan = await asyncio.to_thread(Plan, destination, policy, now())
            outcomes = await asyncio.to_thread(list, map(plan.take, foreign))
            if dry_run or not plan.changed:
                async with self._database.write() as records:
                    await records.audit.record(actor, "memories.compared", profile_id)
                return outcomes
            if snapshot is None:
                await self._editor.ensure_user(actor, user_id)
            elif await self._commit(actor, snapshot, plan):
                return outcomes
        raise changed_meanwhile()

    async def _destination(
        self, actor: Actor, profile_id: str, snapshot: Snapshot | None, given: Sequence[Memory]
    ) -> Destination:
        entries, frozen = (snapshot.entries, snapshot.fenced) if snapshot else ({}, frozenset())
        async with self._database.read() as records:
            erasures = await records.deletions.in_force(profile_id)
            consent = await records.consents.of(profile_id)
            calls = await records.calls.of_profile(profile_id)
            if snapshot and snapshot.is_held:
                stored = await records.memories.of(profile_id)
                frozen |= {entry.memory.id for entry in stored} - entries.keys()
        own = {call.ref for call in calls}.union(*(erasure.call_refs for erasure in erasures))
        cited = {e.call_id for m in given for said in (m, *m.revisions) for e in said.evidence}
        refs = {i: self._database.keyring.call_ref(actor.tenant.id, i) for i in cited if i}
        return Destination(
            memories=[entry.memory for entry in entries.values()],
            frozen_ids=frozen,
            erasures=erasures,
            refuses_memory=consent.refuses_memory,
            calls={call_id: ref for call_id, ref in refs.items() if ref in own},
            refs_without_consent={call.ref for call in calls if not call.consent.memory},
        )

    async def _commit(self, actor: Actor, snapshot: Snapshot, plan: Plan) -> bool:
        profile = snapshot.profile
        changed = [m if snapshot.is_held else trimmed(m) for m in plan.changed.values()]
        entries = await embedded(self._embedder, changed)
        async with self._database.write(lock=profile.id) as records:
            if not await records.profiles.advance(profile.id, only_from=profile.version):
                return False
            await records.memories.save(profile, entries)
            await records.events.add_memories(actor.tenant, profile.id, (m.id for m in changed))
            await records.audit.record(actor, "memories.imported", profile.id)
        return True
