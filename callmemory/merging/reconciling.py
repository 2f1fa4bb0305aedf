"""What a merge's workflow does: each memory meets the other user's earlier ones, oldest first."""

import asyncio
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

import numpy as np

from callmemory.background import note_progress
from callmemory.consolidation.known import Known
from callmemory.consolidation.reconciler import (
    JUDGED_AT_ONCE,
    MOST_CANDIDATES,
    claim_of,
    count_usage,
)
from callmemory.deletion.erasure import remaining
from callmemory.deletion.state import DeletionStatus
from callmemory.errors import UnavailableError, changed_meanwhile
from callmemory.extraction.port import Action, Extractor, Verdict
from callmemory.memories.cache import MemoryCache, embedded
from callmemory.memories.memory import Kind, Memory
from callmemory.merging.combining import combined, last_news_at
from callmemory.profiles.profile import Profile
from callmemory.records.database import Database
from callmemory.records.memories import StoredEntry
from callmemory.search.embedding import Embedder
from callmemory.tenants.access import Access
from callmemory.tenants.tenant import Actor, Tenant

_ACTOR = "merge"
_ADD = Verdict(action=Action.ADD)


class _Timeline:
    """Both users' facts in time order. Each user's own were reconciled as they came."""

    def __init__(self, entries: Sequence[StoredEntry], moved_ids: Collection[str]) -> None:
        entries = sorted(entries, key=lambda entry: (last_news_at(entry.memory), entry.memory.id))
        self._memories = [entry.memory for entry in entries]
        self._rows = {memory.id: row for row, memory in enumerate(self._memories)}
        self._vectors = np.array([entry.vector for entry in entries])
        self._has_moved = [any(i in moved_ids for i in m.ids) for m in self._memories]
        self._is_rival_for = {side: np.zeros(len(entries), bool) for side in (False, True)}
        self._passed = Known(())
        self.changed: dict[str, Memory] = {}
        self.absorbed: set[str] = set()

    def batches(self) -> Iterator[list[Memory]]:
        """Memories of one user, between which the other said nothing."""
        for _, run in groupby(self._memories, self._side_of):
            memories = list(run)
            for start in range(0, len(memories), JUDGED_AT_ONCE):
                yield memories[start : start + JUDGED_AT_ONCE]

    def rivals(self, batch: Sequence[Memory]) -> list[Memory]:
        """The other user's earlier memories that are nearest to any of these."""
        rows = np.flatnonzero(self._is_rival_for[self._side_of(batch[0])])
        similarity = (self._vectors @ self._vectors[[self._rows[m.id] for m in batch]].T)[rows]
        by_rank = rows[np.argsort(-similarity, axis=0)[:MOST_CANDIDATES]].ravel().tolist()
        nearest = sorted(list(dict.fromkeys(by_rank))[:MOST_CANDIDATES])
        return [self._passed[self._memories[row].id] for row in nearest]

    def advance(
        self, batch: Sequence[Memory], shown: Sequence[Memory], verdicts: Sequence[Verdict]
    ) -> None:
        for newer, verdict in zip(batch, verdicts, strict=True):
            side = self._side_of(newer)
            older, verdict = self._concerned(newer, shown, verdict)
            changed = combined(newer, older, verdict) if older else []
            self.changed |= {memory.id: memory for memory in changed}
            for memory in changed:
                # One that has taken the newer one in now speaks for that one's user.
                self._pass(memory, side if newer.id in memory.ids else not side)
            if any(newer.id in memory.ids for memory in changed):
                self.absorbed.add(newer.id)
            else:
                self._pass(newer, side)

    def _concerned(
        self, newer: Memory, shown: Sequence[Memory], verdict: Verdict
    ) -> tuple[list[Memory], Verdict]:
        """The rivals with its key or field, or that the verdict names, and the verdict on those."""
        is_rival = self._is_rival_for[self._side_of(newer)]
        named = [self._passed[shown[i].id] for i in verdict.targets if i < len(shown)]
        holders = self._passed.holders(newer)
        older = {m.id: m for m in (*holders, *named) if is_rival[self._rows[m.id]]}
        targets = tuple(list(older).index(m.id) for m in named if m.id in older)
        if verdict.action is Action.DISCARD or not targets:
            return list(older.values()), _ADD
        text = verdict.text if len(targets) == len(verdict.targets) else None
        return list(older.values()), verdict.model_copy(update={"targets": targets, "text": text})

    def _pass(self, memory: Memory, side: bool) -> None:
        self._passed.put(memory)
        self._is_rival_for[side][self._rows[memory.id]] = False
        self._is_rival_for[not side][self._rows[memory.id]] = memory.retired_by is None

    def _side_of(self, memory: Memory) -> bool:
        return self._has_moved[self._rows[memory.id]]


class MergeReconciler:
    def __init__(
        self,
        database: Database,
        access: Access,
        cache: MemoryCache,
        embedder: Embedder,
        extractor: Extractor,
    ) -> None:
        self._database = database
        self._access = access
        self._cache = cache
        self._embedder = embedder
        self._extractor = extractor

    async def finish(self, merge_id: str) -> None:
        """Commits all or nothing, against the version that it read. Safe to repeat."""
        async with self._database.read() as records:
            merge = await records.merges.get(merge_id)
            if merge is None or merge.finished_at:
                return
            profile = await records.profiles.get(merge.profile_id)
        tenant = await self._access.tenant(merge.tenant_id)
        facts = await self._unfenced_facts(tenant, profile) if profile else []
        timeline = await asyncio.to_thread(_Timeline, facts, frozenset(merge.memory_ids))
        await self._judge(timeline)
        changed = await embedded(self._embedder, list(timeline.changed.values()))
        async with self._database.write(lock=merge.profile_id) as records:
            if await records.merges.resolve(merge.profile_id) != merge.profile_id:
                raise changed_meanwhile()
            if profile and changed:
                if not await records.profiles.advance(profile.id, only_from=profile.version):
                    raise changed_meanwhile()
                await records.memories.remove(timeline.absorbed)
                await records.memories.save(profile, changed)
                await records.shards.retire_all(profile.id)
                altered = timeline.absorbed.union(timeline.changed)
                await records.events.add_memories(tenant, profile.id, altered)
            if await records.merges.finish(merge.id):
                actor = Actor(tenant, _ACTOR)
                await records.audit.record(actor, "merge.completed", merge.profile_id, merge.id)

    async def _unfenced_facts(self, tenant: Tenant, profile: Profile) -> list[StoredEntry]:
        """A deletion that is held, or in its grace period, may take days, so it is not awaited."""
        async with self._database.read() as records:
            unfinished = [d for d in await records.deletions.of_profile(profile.id) if d.is_open]
        if any(deletion.status is DeletionStatus.RUNNING for deletion in unfinished):
            raise UnavailableError("deletion_running", "A deletion of this user finishes first.")
        fences = [deletion.plan.erasure for deletion in unfinished]
        stored = (await self._cache.build(tenant, profile, [])).entries.values()
        facts = (entry for entry in stored if entry.memory.kind is not Kind.SUMMARY)
        return await asyncio.to_thread(
            lambda: [entry for entry in facts if remaining(entry.memory, fences) == entry.memory]
        )

    async def _judge(self, timeline: _Timeline) -> None:
        for batch in timeline.batches():
            verdicts: Sequence[Verdict] = [_ADD] * len(batch)
            if shown := await asyncio.to_thread(timeline.rivals, batch):
                claims = [list(map(claim_of, memories)) for memories in (batch, shown)]
                judgement = await self._extractor.judge(*claims)
                note_progress()
                count_usage(judgement.usage)
                verdicts = judgement.verdicts
            await asyncio.to_thread(timeline.advance, batch, shown, verdicts)
