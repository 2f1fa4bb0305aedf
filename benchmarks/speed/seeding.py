"""Callers written straight to the records, from a pool of memories that are embedded once."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from random import Random

from benchmarks.harness.lab import TENANT, Store
from benchmarks.speed.workload import Workload
from callmemory.memories.cache import embedded
from callmemory.memories.memory import Evidence, Kind, Memory
from callmemory.profiles.profile import ProfileDetails
from callmemory.records.memories import StoredEntry
from callmemory.search.embedding import Embedder
from callmemory.settings import Settings
from callmemory.tenants.access import Access
from callmemory.values import new_id, now

_SMALLEST_POOL = 300
_CALLERS_PER_COMMIT = 200


def callers(count: int, prefix: str = "caller") -> list[str]:
    return [f"{prefix}-{number}" for number in range(count)]


class Seeder:
    def __init__(self) -> None:
        self._embedder = Embedder.load(Settings.load().embedding_model)
        self._workload = Workload()
        self._random = Random(0)
        self._pool: list[StoredEntry] = []

    async def seed(self, store: Store, users: Sequence[str], memories: int) -> None:
        lacking = max(memories, _SMALLEST_POOL) - len(self._pool)
        self._pool += await embedded(self._embedder, [self._memory() for _ in range(lacking)])
        waiting = iter(users)
        await store.new_key(TENANT)
        async with store.opened() as database:
            tenant = await Access(database).tenant_named(TENANT)
            while batch := list(islice(waiting, _CALLERS_PER_COMMIT)):
                async with database.write() as records:
                    for user in batch:
                        profile = await records.profiles.create(
                            database.keyring.user_profile(tenant.id, user),
                            tenant.id,
                            ProfileDetails(user_id=user),
                        )
                        chosen = self._random.sample(self._pool, memories)
                        await records.memories.save(profile, map(_with_new_id, chosen))

    def _memory(self) -> Memory:
        note = self._workload.memory()
        source = Evidence(said_at=note["occurred_at"], source="voice", quote=note["quote"])
        return Memory(
            id=new_id(), stored_at=now(), text=note["text"], kind=Kind.FACT, evidence=(source,)
        )


def _with_new_id(entry: StoredEntry) -> StoredEntry:
    return replace(entry, memory=entry.memory.model_copy(update={"id": new_id()}))
