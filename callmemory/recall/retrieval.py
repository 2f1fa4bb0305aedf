"""Choosing a context. Every way in has a deadline, and past it gives less, marked degraded."""

import asyncio
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from callmemory.calls.call import Budget, Call, CallDetails
from callmemory.errors import UnavailableError
from callmemory.memories.cache import MemoryCache, Snapshot
from callmemory.memories.memory import Kind, Memory
from callmemory.memories.people import People, Person
from callmemory.recall.block import Block, render
from callmemory.recall.brief import BRIEF_ITEMS, Brief
from callmemory.recall.excerpts import Excerpts
from callmemory.recall.finding import MemoryFinder, Wanted
from callmemory.recall.read_audit import ReadAudit
from callmemory.recall.read_log import ReadLog
from callmemory.recall.serving import Selection, Serving
from callmemory.recall.shards import CallerShards
from callmemory.records.calls import unknown_call
from callmemory.records.database import Database
from callmemory.search.port import Filter, Found, Hit, Vector
from callmemory.search.query import RECENT_TURNS, Query
from callmemory.search.searcher import Searcher
from callmemory.telemetry import metrics
from callmemory.tenants.tenant import Actor, Tenant
from callmemory.values import now

USUAL_ITEMS = 6
_RENDER_SECONDS = 0.01
"""Kept back from a deadline, so that what a late search falls back on can still be given."""


@dataclass(frozen=True)
class RecallRequest:
    deadline: float
    """On the event loop's clock."""
    query: str | None = None
    where: Filter = field(default_factory=Filter)
    budget: Budget = field(default_factory=Budget)
    essentials: bool = False
    """Also give the name, the pinned memories and the constraints, whatever is asked."""


@dataclass(frozen=True)
class Context:
    block: Block = Block()  # noqa: RUF009 - immutable
    degraded: bool = False
    version: str | None = None
    """For a greeting, the version of the profile that it was chosen from."""

    @property
    def memories(self) -> list[Hit]:
        return [hit for hit in self.block.hits if hit.memory.kind is not Kind.SUMMARY]

    @property
    def summaries(self) -> list[Hit]:
        return [hit for hit in self.block.hits if hit.memory.kind is Kind.SUMMARY]

    @property
    def memory_ids(self) -> list[str]:
        return [hit.memory.id for hit in self.block.hits]


def deadline_in(seconds: float) -> float:
    return asyncio.get_running_loop().time() + seconds


class Recall:
    def __init__(
        self,
        database: Database,
        cache: MemoryCache,
        excerpts: Excerpts,
        shards: CallerShards,
        searcher: Searcher,
        read_log: ReadLog,
        audit: ReadAudit,
    ) -> None:
        self._database = database
        self._cache = cache
        self._excerpts = excerpts
        self._shards = shards
        self._searcher = searcher
        self._finder = MemoryFinder(cache, excerpts, shards, searcher)
        self._read_log = read_log
        self._audit = audit

    async def index(self, tenant: Tenant, call: Call) -> None:
        """Check the caller's shard against the records, and build it if need be."""
        if self._searcher.has_shards and (profile_id := _remembered(call)):
            await self._shards.check(tenant, profile_id)

    async def select(self, tenant: Tenant, call: Call, deadline: float) -> Selection:
        """A greeting as ids, for a workflow to carry."""
        context = await self.for_greeting(tenant, call, deadline)
        may_have_memories = bool(context.version) or context.degraded
        return Selection(
            context.memory_ids,
            context.degraded,
            context.version,
            context.block.to_another,
            needs_shard=self._searcher.has_shards and may_have_memories,
        )

    async def for_greeting(self, tenant: Tenant, call: Call, deadline: float) -> Context:
        """What a call opens with."""
        return await _by(deadline, self._greet(tenant, call, deadline - _RENDER_SECONDS))

    async def of_selection(
        self, tenant: Tenant, call: Call, selection: Selection, deadline: float
    ) -> Context:
        """What a worker chose, checked against the records again."""

        async def load() -> Context:
            if call.details is None:
                return Context()
            current, to_another = await self._selected(tenant, call, selection)
            hits = [Hit(current[one]) for one in selection.memory_ids if one in current]
            at = call.started_at.astimezone(call.details.zone)
            return _rendered(Found(hits), call.details.budget, BRIEF_ITEMS, at, to_another)

        return await _by(deadline, load())

    async def in_call(self, actor: Actor, ref: str, request: RecallRequest) -> Context:
        async def recall() -> Context:
            vector = self._expect(request)
            async with self._database.read() as records:
                call = await records.calls.require(ref)
            call.require_live(or_idle=actor.is_platform)
            return await self._answer(actor.tenant, _remembered(call), request, call, vector)

        return self.served(await _by(request.deadline, recall()), "recall", ref)

    async def for_user(
        self,
        actor: Actor,
        profile_id: str,
        request: RecallRequest,
        ref: str | None = None,
        *,
        must_know_call: bool = True,
    ) -> Context:
        """`ref` names a call, whose refusal of memory counts, and its turns if it is this user's.

        Nothing is given unless the read is in the audit log by the deadline.
        """
        call = None

        async def recall(profile_id: str, vector: asyncio.Future[Vector] | None) -> Context:
            nonlocal call
            if ref:
                async with self._database.read() as records:
                    named = await records.calls.get(ref)
                if named and _refuses_memory(named):
                    return Context()
                call = named if named and named.profile_id == profile_id else None
                if call is None and must_know_call:
                    raise unknown_call()
            return await self._answer(actor.tenant, profile_id, request, call, vector)

        async def audited() -> Context:
            vector = self._expect(request)
            resolved = await self._database.resolve(profile_id)
            entry = self._audit.record(actor, "memories.recalled", resolved)
            _, context = await asyncio.gather(entry, recall(resolved, vector))
            return context

        context = await _by(request.deadline, audited())
        return self.served(context, "recall", call.ref if call else None)

    def served(self, context: Context, request: str, ref: str | None) -> Context:
        """Note what a call was given, for the console and the measures."""
        metrics.contexts.labels(request, str(context.degraded).lower()).inc()
        if ref and (context.block.hits or context.degraded):
            outline = context.block.outline()
            self._read_log.served(Serving(ref, context.memory_ids, context.degraded, outline))
        return context

    async def _snapshot_for(self, tenant: Tenant, call: Call) -> Snapshot | None:
        snapshot = await self._cache.get(tenant, _remembered(call))
        return None if snapshot is None or snapshot.consent.refuses_memory else snapshot

    async def _selected(
        self, tenant: Tenant, call: Call, selection: Selection
    ) -> tuple[dict[str, Memory], bool]:
        """Memories by id, and whether someone other than the account holder is speaking."""
        profile_id, ids = _remembered(call), selection.memory_ids
        # With the local index, the call's recalls will need the snapshot anyway.
        if self._searcher.has_shards and profile_id and selection.version:
            entries = await self._excerpts.read_at(tenant, profile_id, selection.version, ids)
            if entries is not None:
                return {i: entry.memory for i, entry in entries.items()}, selection.to_another
        snapshot = await self._snapshot_for(tenant, call)
        memories = snapshot.memories if snapshot else []
        return {memory.id: memory for memory in memories}, bool(_speaker(call, memories))

    async def _greet(self, tenant: Tenant, call: Call, deadline: float) -> Context:
        snapshot = await self._snapshot_for(tenant, call)
        if snapshot is None or call.details is None or not snapshot.corpus.entries:
            return Context()
        found = await self._for_intent(snapshot, call.details, deadline)
        at = call.started_at.astimezone(call.details.zone)
        speaker = _speaker(call, snapshot.memories)
        chosen = Brief(snapshot.memories, found.hits, at, speaker, snapshot.call_times)
        found = Found(chosen.by_importance(), found.degraded)
        block = _rendered(found, call.details.budget, BRIEF_ITEMS, at, bool(speaker)).block
        return Context(block.sorted_by(chosen.place), found.degraded, snapshot.profile.version)

    async def _for_intent(self, snapshot: Snapshot, details: CallDetails, deadline: float) -> Found:
        if not details.intent:
            return Found([])
        query = Query.from_text(details.intent, now().astimezone(details.zone))
        return await self._searcher.search(
            snapshot.corpus, query, Filter(), USUAL_ITEMS, deadline=deadline
        )

    def _expect(self, request: RecallRequest) -> asyncio.Future[Vector] | None:
        """The query's vector is the slowest step, so it is made while the records are read."""
        return (
            self._searcher.embed([request.query])
            if request.query and request.query.strip()
            else None
        )

    async def _answer(
        self,
        tenant: Tenant,
        profile_id: str | None,
        request: RecallRequest,
        call: Call | None,
        vector: asyncio.Future[Vector] | None,
    ) -> Context:
        if profile_id is None:
            return Context()
        details, budget = call.details if call else None, request.budget
        at = now().astimezone(details.zone if details else tenant.policy.timezone)
        wanted = Wanted(
            tenant,
            profile_id,
            await self._query(request, call, at),
            request.where,
            limit=USUAL_ITEMS if budget.limit is None else budget.limit,
            needs_essentials=request.essentials or bool(details and details.speaker),
            deadline=request.deadline - _RENDER_SECONDS,
            vectors=vector,
        )
        findings = await self._finder.find(wanted)
        found, speaker = findings.found, _speaker(call, findings.essentials)
        if not request.essentials:
            return _rendered(found, budget, USUAL_ITEMS, at, bool(speaker))
        hits = Brief(findings.essentials, [], at, speaker).around(found.hits)
        return _rendered(Found(hits, found.degraded), budget, BRIEF_ITEMS, at, bool(speaker))

    async def _query(self, request: RecallRequest, call: Call | None, at: datetime) -> Query | None:
        if request.query and request.query.strip():
            return Query.from_text(request.query, at)
        if call is None:
            return None
        async with self._database.read() as records:
            # Twice as many, since tool turns are among them.
            turns = await records.turns.of(call, last=2 * RECENT_TURNS)
        return Query.from_turns(list(turns.values()), at)


def _refuses_memory(call: Call) -> bool:
    """Such a caller is not told what is remembered either. Refusing everything erases the call."""
    return call.details is None or call.details.answers.memory is False


def _remembered(call: Call) -> str | None:
    """The profile that the call may be told of."""
    return None if _refuses_memory(call) else call.profile_id


def _speaker(call: Call | None, memories: Sequence[Memory]) -> Person:
    named = call.details.speaker if call and call.details else None
    return named and People(memories).on_the_line(named)


async def _by(deadline: float, work: Awaitable[Context]) -> Context:
    try:
        async with asyncio.timeout_at(deadline):
            return await work
    except (TimeoutError, UnavailableError):
        return Context(degraded=True)


def _rendered(
    found: Found, budget: Budget, usual_limit: int, at: datetime, to_another: bool
) -> Context:
    limit = usual_limit if budget.limit is None else budget.limit
    block = render(
        found.hits, limit=limit, token_budget=budget.tokens, at=at, to_another=to_another
    )
    return Context(block, found.degraded)
