"""Reading a few of a caller's memories by id, with every check that a whole snapshot has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from callmemory.deletion.erasure import Erasure
from callmemory.memories.cache import servable
from callmemory.profiles.profile import Profile, ProfileDetails
from callmemory.records.database import Database, Records
from callmemory.records.memories import StoredEntry
from callmemory.search.embedding import Embedder
from callmemory.tenants.tenant import Tenant
from callmemory.values import now


@dataclass(frozen=True)
class Version:
    """A profile whose caller allows memory, and its fences. A change to either ends the version."""

    profile: Profile
    fences: Sequence[Erasure]

    @property
    def id(self) -> str:
        return self.profile.version


class Excerpts:
    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder

    async def version_of(
        self, records: Records, tenant: Tenant, profile: Profile
    ) -> Version | None:
        if profile.tenant_id != tenant.id or (await records.consents.of(profile.id)).refuses_memory:
            return None
        bare = replace(profile, details=ProfileDetails())
        return Version(bare, await records.deletions.fences(profile.id))

    async def read(
        self, tenant: Tenant, version: Version, ids: Sequence[str]
    ) -> dict[str, StoredEntry] | None:
        """Those that can be recalled, in one statement. None if it takes a snapshot to tell.

        That is when the version has ended, or the vectors are another model's, which a snapshot
        makes again only once.
        """
        async with self._database.read() as records:
            stored = await records.memories.among(version.profile, ids)
        if stored is None or version.profile.has_expired(now()):
            return None
        if any(entry.model != self._embedder.name for entry in stored):
            return None
        retention = tenant.policy.retention_days
        entries, _ = await servable(self._embedder, stored, version.fences, retention)
        return {i: entry for i, entry in entries.items() if not entry.memory.retired_by}

    async def read_at(
        self, tenant: Tenant, profile_id: str, version_id: str, ids: Sequence[str]
    ) -> dict[str, StoredEntry] | None:
        """The same, for ids that were chosen from a snapshot of that version."""
        async with self._database.read() as records:
            profile = await records.profiles.get(profile_id)
            if profile is None or profile.version != version_id:
                return None
            version = await self.version_of(records, tenant, profile)
        return await self.read(tenant, version, ids) if version else None
