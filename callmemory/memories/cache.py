"""One caller's memories that may be served now: those stored, less the fenced and the expired."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass
from datetime import datetime, timedelta

from cachetools import TLRUCache

from callmemory.background import Background, in_thread_if
from callmemory.calls.consent import StandingConsent
from callmemory.deletion.erasure import Erasure, remaining
from callmemory.errors import UnavailableError
from callmemory.memories.memory import Memory
from callmemory.memories.summaries import outdated_summaries
from callmemory.profiles.profile import Profile
from callmemory.records.database import Database
from callmemory.records.memories import StoredEntry
from callmemory.search.embedding import Embedder
from callmemory.search.port import Corpus
from callmemory.tenants.policy import RetentionPolicy
from callmemory.tenants.tenant import Tenant
from callmemory.values import now

_KEPT_FOR = timedelta(minutes=10)
_COMPARED_INLINE = 50
_CHECK_SECONDS = 20
_MOST_ENTRIES = 20_000
_ENTRIES_PER_PROFILE = 20
"""Added to the size of each snapshot, so that the number of empty ones is bounded too."""


@dataclass(frozen=True)
class Snapshot:
    profile: Profile
    entries: Mapping[str, StoredEntry]
    """Retired memories too."""
    corpus: Corpus
    fenced: frozenset[str]
    """Entries that a held deletion has altered. Writing one back would destroy what is held."""
    is_held: bool
    call_times: Sequence[datetime]
    """When the last calls began, whether or not they left a memory."""
    outdated: frozenset[str]
    """Summaries that a memory contradicts. They are kept, but are not in the corpus."""
    consent: StandingConsent
    retention: RetentionPolicy
    first_due: datetime | None
    """When the first of its entries expires."""

    @property
    def memories(self) -> list[Memory]:
        """Those that can be recalled."""
        return [entry.memory for entry in self.corpus.entries]


def due_at(memory: Memory, retention: RetentionPolicy) -> datetime:
    end = memory.stored_at + retention.of(memory.data_class)
    return min(end, memory.expires_at or end)


async def embedded(embedder: Embedder, memories: Sequence[Memory]) -> list[StoredEntry]:
    if not memories:
        return []
    vectors = await asyncio.to_thread(embedder.embed_statements, memories)
    return [
        StoredEntry(m, vector, embedder.name) for m, vector in zip(memories, vectors, strict=True)
    ]


async def servable(
    embedder: Embedder,
    stored: Sequence[StoredEntry],
    fences: Sequence[Erasure],
    retention: RetentionPolicy,
) -> tuple[dict[str, StoredEntry], Collection[str]]:
    """What is neither fenced nor expired, by id; and the ids of those that a fence alters."""
    at = now()
    entries = {e.memory.id: e for e in stored if due_at(e.memory, retention) > at}
    altered = await asyncio.to_thread(_apply_fences, fences, entries) if fences else {}
    of_old_model = {i: e.memory for i, e in entries.items() if e.model != embedder.name}
    for entry in await embedded(embedder, list((of_old_model | altered).values())):
        entries[entry.memory.id] = entry
    return entries, altered.keys()


def keyword_key(profile: Profile) -> bytes:
    return profile.key.derive("keywords").secret


class MemoryCache:
    """A bounded cache. Every use first reads the profile's version, so nothing stale is served."""

    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder
        self._cached: TLRUCache[str, Snapshot, datetime] = TLRUCache(
            _MOST_ENTRIES, ttu=_good_until, timer=now, getsizeof=_size
        )
        self._loading: dict[str, asyncio.Task[Snapshot]] = {}
        self._background = Background()
        self._checker: asyncio.Task[None] | None = None

    async def get(self, tenant: Tenant, profile_id: str | None) -> Snapshot | None:
        """None for a caller who is unknown, erased or an expired guest."""
        if profile_id is None:
            return None
        async with self._database.read() as records:
            profile = await records.profiles.get(profile_id)
        if profile is None or profile.tenant_id != tenant.id or profile.has_expired(now()):
            self._cached.pop(profile_id, None)
            return None
        known = self._cached.get(profile_id)
        if (
            known
            and known.profile.version == profile.version
            and known.retention == tenant.policy.retention_days
        ):
            return known
        if profile.version not in self._loading:
            self._loading[profile.version] = self._background.start(self._load(tenant, profile))
        # Shielded, so that a load which misses one deadline is there for the next request.
        return await asyncio.shield(self._loading[profile.version])

    async def build(self, tenant: Tenant, profile: Profile, fences: Sequence[Erasure]) -> Snapshot:
        async with self._database.read() as records:
            stored = await records.memories.of(profile.id)
            consent = await records.consents.of(profile.id)
            is_held, call_times = await records.profiles.hold_and_last_calls(profile.id)
        retention = tenant.policy.retention_days
        entries, altered = await servable(self._embedder, stored, fences, retention)
        memories = [entry.memory for entry in entries.values()]
        outdated = await in_thread_if(
            len(memories) > _COMPARED_INLINE, lambda: outdated_summaries(memories)
        )
        current = [e for i, e in entries.items() if not e.memory.retired_by and i not in outdated]
        return Snapshot(
            profile=profile,
            entries=entries,
            corpus=Corpus(profile.id, profile.version, keyword_key(profile), current),
            fenced=frozenset(altered if is_held else ()),
            is_held=is_held,
            call_times=call_times,
            outdated=outdated,
            consent=consent,
            retention=retention,
            first_due=min((due_at(m, retention) for m in memories), default=None),
        )

    async def aclose(self) -> None:
        await self._background.close()

    async def _load(self, tenant: Tenant, profile: Profile) -> Snapshot:
        try:
            # Before the memories, or a deletion could end between the two reads and be missed.
            async with self._database.read() as records:
                fences = await records.deletions.fences(profile.id)
            snapshot = await self.build(tenant, profile, fences)
        finally:
            del self._loading[profile.version]
        self._cached[profile.id] = snapshot
        if self._checker is None or self._checker.done():
            # In a context of its own, or its reads would count as this request's progress.
            self._checker = Context().run(self._background.start, self._keep_checking())
        return snapshot

    async def _keep_checking(self) -> None:
        """So that deleted words leave an idle process too."""
        while self._cached:
            await asyncio.sleep(_CHECK_SECONDS)
            self._cached.expire()
            with suppress(UnavailableError):
                await self._drop_outdated()

    async def _drop_outdated(self) -> None:
        cached = {one.profile.id: one.profile.version for one in list(self._cached.values())}
        async with self._database.read() as records:
            current = await records.profiles.versions(cached)
        for profile_id, _ in cached.items() - current.items():
            self._cached.pop(profile_id, None)


def _good_until(_profile_id: str, snapshot: Snapshot, at: datetime) -> datetime:
    return min(at + _KEPT_FOR, snapshot.first_due or at + _KEPT_FOR)


def _size(snapshot: Snapshot) -> int:
    """Capped, since the cache refuses a value that is larger than itself."""
    return min(_ENTRIES_PER_PROFILE + len(snapshot.entries), _MOST_ENTRIES)


def _apply_fences(fences: Sequence[Erasure], entries: dict[str, StoredEntry]) -> dict[str, Memory]:
    """Take out what the fences hide, and return what they alter."""
    altered = {}
    for memory_id, entry in list(entries.items()):
        if (left := remaining(entry.memory, fences)) is None:
            del entries[memory_id]
        elif left != entry.memory:
            altered[memory_id] = left
    return altered
