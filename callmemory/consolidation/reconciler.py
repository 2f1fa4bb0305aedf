"""Reconciling facts with a profile and committing them, against the version that was read."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from weakref import WeakValueDictionary

import numpy as np

from callmemory import limits
from callmemory.background import note_progress
from callmemory.calls.call import Decision
from callmemory.consolidation.checking import CallReview
from callmemory.consolidation.known import Known
from callmemory.consolidation.reconciliation import reconcile
from callmemory.consolidation.rulings import Incoming
from callmemory.errors import changed_meanwhile
from callmemory.extraction.port import Action, Claim, Extractor, Judgement, Usage, Verdict
from callmemory.memories.cache import MemoryCache, Snapshot, embedded
from callmemory.memories.history import trimmed, without_call
from callmemory.memories.memory import Kind, Memory, Statement
from callmemory.memories.people import People
from callmemory.records.database import Database, Records
from callmemory.records.memories import StoredEntry
from callmemory.search.embedding import Embedder, embedding_each_text_once
from callmemory.telemetry import metrics
from callmemory.tenants.tenant import Tenant
from callmemory.values import now

_ATTEMPTS = 8
JUDGED_AT_ONCE = 25
MOST_CANDIDATES = 50


def count_usage(usage: Usage) -> None:
    metrics.model_requests.inc(usage.requests)
    metrics.model_tokens.labels("input").inc(usage.input_tokens)
    metrics.model_tokens.labels("output").inc(usage.output_tokens)


@dataclass(frozen=True)
class Proposal:
    facts: Sequence[Incoming] = ()
    """To be reconciled with what is known."""
    additions: Sequence[Incoming] = ()
    """To be added with no verdict. Only a key or a field gives one to a memory."""
    replaces_call: str | None = None
    """A call whose earlier transcript is to be taken back first."""
    speaker: str | None = None
    review: CallReview | None = None
    """For what a model worded: it judges the facts, may reword them, and gives the summary."""


@dataclass
class Changes:
    before: Snapshot
    entries: dict[str, StoredEntry]
    at: datetime = field(default_factory=now)
    decisions: list[Decision] = field(default_factory=list)
    """For the facts, and then for the additions."""
    usage: Usage = field(default_factory=Usage)

    def altered_ids(self) -> Iterator[str]:
        before, after = self.before.entries, self.entries
        yield from before.keys() - after.keys()
        yield from (i for i, e in after.items() if i not in before or e.memory != before[i].memory)


class Reconciler:
    def __init__(
        self, database: Database, cache: MemoryCache, embedder: Embedder, extractor: Extractor
    ) -> None:
        self._database = database
        self._cache = cache
        self._embedder = embedder
        self._extractor = extractor
        # Only spares the model some work; the version check is what keeps writers apart.
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def commit(
        self,
        tenant: Tenant,
        profile_id: str,
        proposal: Proposal,
        finish: Callable[[Records, Changes], Awaitable[None]],
    ) -> Changes:
        """`finish` runs in the commit's transaction, and may refuse it by raising."""
        async with self._queues.setdefault(profile_id, asyncio.Lock()):
            for _ in range(_ATTEMPTS):
                snapshot = await self._cache.get(tenant, profile_id)
                if snapshot is None:
                    break
                with embedding_each_text_once():
                    changes = await self._work_out(snapshot, proposal)
                async with self._database.write(lock=profile_id) as records:
                    if await records.profiles.advance(
                        profile_id, only_from=snapshot.profile.version
                    ):
                        await _save(records, changes)
                        await records.events.add_memories(tenant, profile_id, changes.altered_ids())
                        await finish(records, changes)
                        return changes
        raise changed_meanwhile()

    async def _work_out(self, snapshot: Snapshot, proposal: Proposal) -> Changes:
        changes = Changes(snapshot, dict(snapshot.entries))
        if proposal.replaces_call:
            await self._take_back(changes, proposal.replaces_call)
        known, incoming = await asyncio.to_thread(_prepared, changes, proposal)
        judged, additions = incoming[: len(proposal.facts)], incoming[len(proposal.facts) :]
        review = proposal.review
        # A review has a summary to check, even where there are no facts.
        for start in range(0, len(judged) or bool(review), JUDGED_AT_ONCE):
            facts: Sequence[Incoming] = judged[start : start + JUDGED_AT_ONCE]
            if not review and all(_needs_no_verdict(fact, known) for fact in facts):
                await self._carry_out(changes, known, facts)
                continue
            shown = await self._candidates(changes, facts) if facts else []
            judge = review.judge if review else self._judge
            facts, judgement = await judge(facts, [claim_of(memory) for memory in shown])
            note_progress()
            count_usage(judgement.usage)
            changes.usage += judgement.usage
            await self._carry_out(changes, known, facts, shown, judgement.verdicts)
        await self._carry_out(changes, known, review.summary if review else additions)
        return changes

    async def _judge(
        self, facts: Sequence[Incoming], known: Sequence[Claim]
    ) -> tuple[Sequence[Incoming], Judgement]:
        return facts, await self._extractor.judge([claim_of(f.statement) for f in facts], known)

    async def _take_back(self, changes: Changes, call_ref: str) -> None:
        changed = []
        for memory in _writable(changes):
            if memory.pinned:
                continue
            if (left := without_call(memory, {call_ref})) is None:
                del changes.entries[memory.id]
            elif left != memory:
                changed.append(left)
        await self._put(changes, changed)

    async def _candidates(self, changes: Changes, facts: Sequence[Incoming]) -> list[Memory]:
        """The memories nearest to any of the facts, among those that held when they were said."""
        earliest = min(fact.statement.said_at for fact in facts)
        known = [
            memory
            for memory in _writable(changes)
            if memory.kind is not Kind.SUMMARY and not memory.had_ended(earliest)
        ]
        if len(known) > MOST_CANDIDATES:
            known = await asyncio.to_thread(self._nearest, changes, known, facts)
        return sorted(known, key=lambda memory: memory.confirmed_at)

    def _nearest(
        self, changes: Changes, known: list[Memory], facts: Sequence[Incoming]
    ) -> list[Memory]:
        vectors = np.stack([changes.entries[memory.id].vector for memory in known])
        similarity = vectors @ self._embedder.embed([fact.statement.text for fact in facts]).T
        # Every fact's nearest first, then every fact's second nearest, and so on.
        by_rank = np.argsort(-similarity, axis=0)[:MOST_CANDIDATES].ravel().tolist()
        return [known[row] for row in list(dict.fromkeys(by_rank))[:MOST_CANDIDATES]]

    async def _carry_out(
        self,
        changes: Changes,
        known: Known,
        facts: Sequence[Incoming],
        shown: Sequence[Memory] = (),
        verdicts: Sequence[Verdict] = (),
    ) -> None:
        verdicts = verdicts or [Verdict(action=Action.ADD)] * len(facts)
        outcome = await asyncio.to_thread(reconcile, shown, facts, verdicts, changes.at, known)
        changes.decisions += outcome.decisions
        await self._put(changes, list(outcome.changed.values()))

    async def _put(self, changes: Changes, memories: Sequence[Memory]) -> None:
        memories = memories if changes.before.is_held else [trimmed(m) for m in memories]
        changes.entries |= {e.memory.id: e for e in await embedded(self._embedder, memories)}


def _prepared(changes: Changes, proposal: Proposal) -> tuple[Known, list[Incoming]]:
    """What is known, and the facts and then the additions, each with its person."""
    memories = _writable(changes)
    known = Known(memories, limits.MEMORIES_PER_USER - len(changes.before.fenced))
    people = People(memories)
    heard = [fact.statement for fact in proposal.facts if not fact.is_direct]
    attributed = iter(people.in_call(heard, proposal.speaker))
    facts = [
        replace(f, statement=people.in_write(f.statement) if f.is_direct else next(attributed))
        for f in proposal.facts
    ]
    additions = [replace(f, statement=people.in_write(f.statement)) for f in proposal.additions]
    return known, [*facts, *additions]


def _needs_no_verdict(fact: Incoming, known: Known) -> bool:
    return fact.is_direct and (not fact.statement.text or bool(known.holders(fact.statement)))


def _writable(changes: Changes) -> list[Memory]:
    return [e.memory for i, e in changes.entries.items() if i not in changes.before.fenced]


def claim_of(statement: Statement) -> Claim:
    return Claim(
        text=statement.text or statement.key or "",
        **statement.model_dump(include={"kind", "status", "key", "field", "value", "about"}),
        quote=statement.evidence[-1].quote,
        said_on=statement.confirmed_at.astimezone(UTC).date(),
    )


async def _save(records: Records, changes: Changes) -> None:
    before, profile = changes.before.entries, changes.before.profile
    if removed := before.keys() - changes.entries.keys():
        await records.memories.remove(removed)
        await records.shards.retire_all(profile.id)
    changed = (entry for i, entry in changes.entries.items() if entry is not before.get(i))
    await records.memories.save(profile, changed)
