"""The steps of a deletion after its fence: hold or grace period, destroy, verify, receipt."""

from dataclasses import dataclass, replace

from callmemory import limits
from callmemory.calls.call import Draft
from callmemory.calls.outbox import RESEND_AFTER, RESEND_HEARD_AFTER
from callmemory.deletion import receipt
from callmemory.deletion.destroyer import Destroyer, Target
from callmemory.deletion.ledger import Ledger
from callmemory.deletion.requests import DeletionRequests, set_probe
from callmemory.deletion.state import Counts, Deletion, DeletionStatus, Step
from callmemory.errors import ConflictError, UnavailableError
from callmemory.events.event import EventType
from callmemory.memories.cache import MemoryCache
from callmemory.recall.brief import Brief
from callmemory.recall.retrieval import deadline_in
from callmemory.records.database import Database, Records
from callmemory.search.port import Filter
from callmemory.search.query import Query
from callmemory.search.searcher import Searcher
from callmemory.telemetry import metrics
from callmemory.tenants.access import Access
from callmemory.tenants.tenant import Actor
from callmemory.values import now

SAGA = "saga"
_ANY_QUERY = "What do we know about this caller?"
_PROBE_SECONDS = 20


@dataclass(frozen=True)
class Leftovers:
    stored: Counts
    retrieved: int

    @property
    def total(self) -> int:
        return self.stored.total + self.retrieved


class Saga:
    def __init__(
        self,
        database: Database,
        access: Access,
        requests: DeletionRequests,
        destroyer: Destroyer,
        cache: MemoryCache,
        searcher: Searcher,
        ledger: Ledger,
    ) -> None:
        self._database = database
        self._access = access
        self._requests = requests
        self._destroyer = destroyer
        self._cache = cache
        self._searcher = searcher
        self._ledger = ledger

    async def pass_hold(self, deletion_id: str) -> DeletionStatus:
        """`running` means that it has passed, and can no longer be held or cancelled."""
        deletion = await self._requests.get(deletion_id)
        found = await self._destroyer.survey(_target(deletion))
        async with self._database.write(lock=deletion.profile_id) as records:
            deletion = await records.deletions.get(deletion_id) or deletion
            if not deletion.is_open:
                await records.deletions.save(deletion, send_at=None)
            elif deletion.step is Step.HOLD:
                deletion = await _park_or_pass(records, deletion, found)
        return deletion.status

    async def destroy(self, deletion_id: str, step: Step) -> None:
        await self._destroyer.destroy(step, _target(await self._enter(deletion_id, step)))

    async def verify(self, deletion_id: str) -> Leftovers:
        """Recount every store, then try to get it back as an agent would."""
        deletion = await self._enter(deletion_id, Step.VERIFY)
        await self._searcher.check()
        stored = await self._destroyer.recount(_target(deletion), deletion.plan.shards)
        leftovers = Leftovers(stored, 0 if stored.total else await self._retrievable(deletion))
        if leftovers.total:
            metrics.deletion_rechecks.inc()
        else:
            await self._enter(deletion_id, Step.RECEIPT)
        return leftovers

    async def issue_receipt(self, deletion_id: str) -> None:
        deletion = await self._requests.get(deletion_id)
        if not deletion.is_verified:
            raise ConflictError(
                "not_verified", "A receipt follows a verification that found nothing."
            )
        tenant = await self._access.tenant(deletion.tenant_id)
        async with self._database.write(lock=deletion.profile_id) as records:
            await set_probe(records, deletion, None)
        await self._ledger.write(deletion)
        async with self._database.read() as records:
            every = await records.deletions.of_profile(deletion.profile_id)
        # An erasure from before a merge has had its turn, and leaves the other user's traces.
        every = [d for d in every if d.id == deletion.id or not d.plan.made_for]
        if erased := [
            d.plan.erasure.cutoff
            for d in every
            if d.is_verified and d.plan.erasure.is_of_whole_user
        ]:
            await self._ledger.drop_traces(deletion.profile_id, until=max(erased))
        await self._database.engine.flush_log()
        async with self._database.write(lock=deletion.profile_id) as records:
            deletion = await records.deletions.get(deletion_id) or deletion
            if not deletion.is_open:
                return
            # A receiver may have made its copies before a merge, under the caller's id of then.
            for known_as in await records.merges.all_ids(deletion.profile_id):
                await records.events.add(
                    tenant, EventType.DELETION_FINISHED, known_as, deletion_id=deletion_id
                )
            entry = await records.audit.record(
                Actor(tenant, SAGA), "deletion.completed", deletion.profile_id, deletion_id
            )
            signed = receipt.issue(deletion, tenant.name, entry, self._database.keyring.receipts)
            await records.deletions.save(
                replace(deletion, status=DeletionStatus.DONE, receipt=signed), send_at=None
            )
        spoken = deletion.plan.spoken
        due_at = spoken.destroy_after if spoken else deletion.created_at
        metrics.deletion_seconds.observe((now() - due_at).total_seconds())

    async def _enter(self, deletion_id: str, step: Step) -> Deletion:
        deletion = await self._requests.get(deletion_id)
        if deletion.step is Step.HOLD:
            raise ConflictError(
                "not_past_hold", "The deletion has not passed the check for a hold."
            )
        async with self._database.write() as records:
            await records.deletions.mark_step(deletion_id, step)
        return deletion

    async def _retrievable(self, deletion: Deletion) -> int:
        erasure = deletion.plan.erasure
        async with self._database.read() as records:
            profile = await records.profiles.get(deletion.profile_id)
            others = [
                f for f in await records.deletions.fences(deletion.profile_id) if f != erasure
            ]
        if profile is None:
            return 0
        snapshot = await self._cache.build(
            await self._access.tenant(deletion.tenant_id), profile, others
        )
        query = Query.from_text(profile.details.probes.get(deletion.id, _ANY_QUERY), now())
        by_text = await self._searcher.search(
            snapshot.corpus,
            query,
            Filter(),
            limits.RECALL_ITEMS,
            deadline=deadline_in(_PROBE_SECONDS),
        )
        if by_text.degraded:
            raise UnavailableError("index_unavailable", "The index did not answer the check.")
        by_voice = Brief(snapshot.memories, [], now()).by_importance()
        return sum(erasure.memory(hit.memory) != hit.memory for hit in (*by_text.hits, *by_voice))


async def _park_or_pass(records: Records, deletion: Deletion, found: Counts) -> Deletion:
    is_held = bool(await records.holds.since(deletion.profile_id))
    deletion = replace(deletion, status=deletion.status_before_destruction(is_held=is_held))
    if deletion.status is DeletionStatus.HELD:
        return await records.deletions.save(deletion, send_at=None)
    if deletion.status is DeletionStatus.WAITING:
        # Sent again as the grace period ends, in case the workflow and its timer are lost.
        send_at = now() + deletion.grace_left + RESEND_AFTER
        return await records.deletions.save(deletion, send_at=send_at)
    if deletion.plan.spoken:
        # A draft made in the grace period holds the transcript whole.
        await records.parts.remove(deletion.plan.spoken.call_ref, Draft)
    plan = deletion.plan.model_copy(update={"found": found})
    passed = replace(deletion, step=Step.AUDIO, plan=plan)
    return await records.deletions.save(passed, send_at=now() + RESEND_HEARD_AFTER)


def _target(deletion: Deletion) -> Target:
    return Target(deletion.profile_id, deletion.plan.erasure)
