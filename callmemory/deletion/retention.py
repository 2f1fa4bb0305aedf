"""The sweep that removes what is past due. Reads never wait for it: they check dates themselves."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import product

from callmemory.calls.call import TURNS_EXPIRED, CallStatus, Metadata, Recording, Report, Transcript
from callmemory.deletion.destroyer import Destroyer, Target
from callmemory.deletion.erasure import Erasure, Scope
from callmemory.deletion.ledger import Ledger
from callmemory.deletion.state import DESTROY_STEPS, Step
from callmemory.errors import UnavailableError
from callmemory.events.event import KEPT_FOR as EVENTS_KEPT
from callmemory.memories.cache import due_at
from callmemory.memories.memory import DataClass
from callmemory.objects.audio import AudioStore
from callmemory.records.database import Database, Records
from callmemory.search.searcher import Searcher
from callmemory.tenants.tenant import Tenant
from callmemory.values import now

_REQUESTS_KEPT = timedelta(days=7)
# A failed call's workflow gives up sooner. This is for one whose workflow was lost.
_FAILED_TURNS_KEPT = timedelta(days=8)
_PART_CLASSES: dict[type, DataClass] = {
    Transcript: DataClass.TRANSCRIPT,
    Report: DataClass.MEMORY,
    Metadata: DataClass.MEMORY,
    Recording: DataClass.AUDIO,
}


class Retention:
    def __init__(
        self,
        database: Database,
        destroyer: Destroyer,
        audio: AudioStore,
        searcher: Searcher,
        ledger: Ledger,
        shard_idle: timedelta,
    ) -> None:
        self._database = database
        self._destroyer = destroyer
        self._audio = audio
        self._searcher = searcher
        self._ledger = ledger
        self._shard_idle = shard_idle

    async def sweep_records(self) -> int:
        """How many things went."""
        at, removed = now(), 0
        async with self._database.write() as records:
            await records.overdue.remove_spent_codes_and_requests(at, at - _REQUESTS_KEPT)
            await records.writes.remove_expired(at)
            tenants = await records.tenants.all()
        outage = None
        sweeps = (
            self._guests,
            self._memories,
            self._parts,
            self._failed_turns,
            self._calls,
            self._profiles,
            self._events,
        )
        for tenant, sweep in product(tenants, sweeps):
            try:
                while count := await sweep(tenant, at):
                    removed += count
            except UnavailableError as error:
                outage = error  # One store being down must not keep the others from being swept.
        if removed:
            await self._database.engine.flush_log()
        for tenant in tenants:  # So that no search has to wait for it.
            await self._database.fill_search_keys(tenant.id)
        if outage:
            raise outage
        return removed

    async def sweep_shards(self) -> int:
        """Those that are idle, that no record names, or that held something now removed."""
        return await self._searcher.sweep(now() - self._shard_idle)

    async def abandon_call(self, ref: str) -> None:
        """Destroy the turns of a failed call that was never put right."""
        async with self._database.write() as records:
            call = await records.calls.lock(ref)
            is_held = call.profile_id and await records.holds.since(call.profile_id)
            if call.status is CallStatus.FAILED and not is_held:
                expired = replace(call, failure=TURNS_EXPIRED).with_details(
                    closing_fingerprint=None
                )
                await records.calls.finish(expired)
                if not call.consent.memory:
                    await records.parts.remove(ref, Metadata)

    async def _guests(self, tenant: Tenant, at: datetime) -> int:
        async with self._database.read() as records:
            guests = await records.overdue.guests(tenant.id, at)
        for profile_id in guests:
            async with self._database.write(lock=profile_id) as records:
                if await records.holds.since(profile_id):
                    continue
                await records.profiles.advance(profile_id)
                await records.shards.retire_all(profile_id)
            target = Target(profile_id, Erasure(scope=Scope.USER, cutoff=now()))
            await self._ledger.drop_traces(profile_id, until=now())
            # The shards go in their own sweep, so that Weaviate being down holds up nothing else.
            for step in (step for step in DESTROY_STEPS if step is not Step.EMBEDDINGS):
                await self._destroyer.destroy(step, target)
        return len(guests)

    async def _memories(self, tenant: Tenant, at: datetime) -> int:
        keep, removed = tenant.policy.retention_days, 0
        async with self._database.read() as records:
            owners = await records.overdue.memory_owners(tenant.id, keep, at)
        for profile_id in owners:
            async with self._database.write(lock=profile_id) as records:
                if await records.holds.since(profile_id):
                    continue
                stored = (entry.memory for entry in await records.memories.of(profile_id))
                due = [memory.id for memory in stored if due_at(memory, keep) <= at]
                await records.memories.remove(due)
                await records.profiles.advance(profile_id)
                await records.shards.retire_all(profile_id)
                removed += len(due)
        return removed

    async def _parts(self, tenant: Tenant, at: datetime) -> int:
        removed = 0
        for kind, data_class in _PART_CLASSES.items():
            before = at - tenant.policy.retention_days.of(data_class)
            async with self._database.read() as records:
                refs = await records.overdue.parts(tenant.id, kind, before)
            for ref in refs:
                await self._remove_part(ref, kind, before)
            removed += len(refs)
        return removed

    async def _remove_part(self, ref: str, kind: type, stored_before: datetime) -> None:
        async with self._database.read() as records:
            call = await records.calls.require(ref)
        # Asked again under the lock, since a hold or a new upload may have come meanwhile.
        async with self._database.write(lock=call.profile_id) as records:
            if await records.overdue.parts(call.tenant_id, kind, stored_before, only=ref):
                if kind is Recording and (recording := await records.parts.get(call, Recording)):
                    await self._audio.objects.delete(recording.path)
                await records.parts.remove(ref, kind)

    async def _failed_turns(self, tenant: Tenant, at: datetime) -> int:
        async with self._database.read() as records:
            refs = await records.overdue.failed_calls(tenant.id, at - _FAILED_TURNS_KEPT)
        for ref in refs:
            await self.abandon_call(ref)
        return len(refs)

    async def _calls(self, tenant: Tenant, at: datetime) -> int:
        async with self._database.write() as records:
            refs = await records.overdue.spent_calls(
                tenant.id, at - tenant.policy.retention_days.longest
            )
            for ref in refs:
                await records.calls.remove(ref)
        return len(refs)

    async def _events(self, tenant: Tenant, at: datetime) -> int:
        kept = min(EVENTS_KEPT, tenant.policy.retention_days.longest)
        async with self._database.write() as records:
            return await records.events.remove_some(tenant.id, at - kept)

    async def _profiles(self, tenant: Tenant, at: datetime) -> int:
        async def empty(records: Records, only: str | None = None) -> list[str]:
            return await records.overdue.empty_profiles(
                tenant.id, at - tenant.policy.retention_days.longest, only
            )

        async with self._database.read() as records:
            profile_ids = await empty(records)
        for profile_id in profile_ids:
            async with self._database.write(lock=profile_id) as records:
                if await empty(records, profile_id):
                    await records.profiles.remove(profile_id)
        return len(profile_ids)
