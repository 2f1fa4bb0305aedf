"""Choosing a context. Every way in has a deadline, and past it gives less, marked degraded."""

import asyncio
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from callmemory.calls.call import Budget, Call, CallDetails
from callmemory.errors import UnavailableError
from callmemory.memories.cache import MemoryCache, Snapshot
from callmemory.memories.memory import Kind
from callmemory.memories.people import People, Person
from callmemory.recall.block import Block, render
from callmemory.recall.brief import BRIEF_ITEMS, Brief, newest_first
from callmemory.recall.read_audit import ReadAudit
from callmemory.recall.read_log import ReadLog
from callmemory.recall.serving import Serving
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
        searcher: Searcher,
        read_log: ReadLog,
        audit: ReadAudit,
    ) -> None:
        self._database = database
        self._cache = cache
        self._searcher = searcher
        self._read_log = read_log
        self._audit = audit

    async def index(self, tenant: Tenant, call: Call) -> None:
        """Check the caller's shard against the records, and build it if need be."""
        if snapshot := await self._snapshot_for(tenant, call):
            await self._searcher.sync(snapshot.corpus)

    async def for_greeting(self, tenant: Tenant, call: Call, deadline: float) -> Context:
        """What a call opens with."""
        return await _by(deadline, self._greet(tenant, call, deadline - _RENDER_SECONDS))

    async def of_ids(
        self, tenant: Tenant, call: Call, ids: Sequence[str], deadline: float
    ) -> Context:
        """What a worker chose, checked against the records again."""

        async def load() -> Context:
            snapshot = await self._snapshot_for(tenant, call)
            if snapshot is None or call.details is None:
                return Context()
            current = {memory.id: memory for memory in snapshot.memories}
            hits = [Hit(current[memory_id]) for memory_id in ids if memory_id in current]
            at = call.started_at.astimezone(call.details.zone)
            return _rendered(
                Found(hits), call.details.budget, BRIEF_ITEMS, at, _speaker(call, snapshot)
            )

        return await _by(deadline, load())

    async def in_call(self, actor: Actor, ref: str, request: RecallRequest) -> Context:
        async def recall() -> Context:
            vector = self._expect(request)
            async with self._database.read() as records:
                call = await records.calls.require(ref)
            call.require_live(or_idle=actor.is_platform)
            snapshot = await self._snapshot_for(actor.tenant, call)
            return await self._answer(actor.tenant, snapshot, request, call, vector)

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

        async def recall() -> Context:
            nonlocal call
            vector = self._expect(request)
            if ref:
                async with self._database.read() as records:
                    named = await records.calls.get(ref)
                if named and _refuses_memory(named):
                    return Context()
                call = named if named and named.profile_id == profile_id else None
                if call is None and must_know_call:
                    raise unknown_call()
            snapshot = await self._snapshot(actor.tenant, profile_id)
            return await self._answer(actor.tenant, snapshot, request, call, vector)

        async def audited() -> Context:
            entry = self._audit.record(actor, "memories.recalled", profile_id)
            _, context = await asyncio.gather(entry, recall())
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

    async def _snapshot(self, tenant: Tenant, profile_id: str | None) -> Snapshot | None:
        snapshot = await self._cache.get(tenant, profile_id)
        return None if snapshot is None or snapshot.consent.refuses_memory else snapshot

    async def _snapshot_for(self, tenant: Tenant, call: Call) -> Snapshot | None:
        return None if _refuses_memory(call) else await self._snapshot(tenant, call.profile_id)

    async def _greet(self, tenant: Tenant, call: Call, deadline: float) -> Context:
        snapshot = await self._snapshot_for(tenant, call)
        if snapshot is None or call.details is None:
            return Context()
        found = await self._for_intent(snapshot, call.details, deadline)
        at = call.started_at.astimezone(call.details.zone)
        speaker = _speaker(call, snapshot)
        chosen = Brief(snapshot.memories, found.hits, at, speaker)
        found = Found(chosen.by_importance(), found.degraded)
        context = _rendered(found, call.details.budget, BRIEF_ITEMS, at, speaker)
        return Context(context.block.sorted_by(chosen.place), context.degraded)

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
        snapshot: Snapshot | None,
        request: RecallRequest,
        call: Call | None,
        vector: asyncio.Future[Vector] | None,
    ) -> Context:
        if snapshot is None:
            return Context()
        zone = call.details.zone if call and call.details else tenant.policy.timezone
        at, limit = now().astimezone(zone), request.budget.limit
        if query := await self._query(request, call, at):
            deadline = request.deadline - _RENDER_SECONDS
            found = await self._searcher.search(
                snapshot.corpus,
                query,
                request.where,
                USUAL_ITEMS if limit is None else limit,
                deadline=deadline,
                expected=vector,
            )
        else:
            newest = newest_first(filter(request.where.admits, snapshot.memories))
            found = Found([Hit(memory) for memory in newest])
        speaker = _speaker(call, snapshot)
        if not request.essentials:
            return _rendered(found, request.budget, USUAL_ITEMS, at, speaker)
        hits = Brief(snapshot.memories, [], at, speaker).around(found.hits)
        return _rendered(Found(hits, found.degraded), request.budget, BRIEF_ITEMS, at, speaker)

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


def _speaker(call: Call | None, snapshot: Snapshot) -> Person:
    named = call.details.speaker if call and call.details else None
    return named and People(snapshot.memories).on_the_line(named)


async def _by(deadline: float, work: Awaitable[Context]) -> Context:
    try:
        async with asyncio.timeout_at(deadline):
            return await work
    except (TimeoutError, UnavailableError):
        return Context(degraded=True)


def _rendered(
    found: Found, budget: Budget, usual_limit: int, at: datetime, speaker: Person
) -> Context:
    limit = usual_limit if budget.limit is None else budget.limit
    block = render(
        found.hits, limit=limit, token_budget=budget.tokens, at=at, to_another=bool(speaker)
    )
    return Context(block, found.degraded)
