"""What a compliance team asks for: previews, deletions and cancellations."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from weakref import WeakValueDictionary

from callmemory.calls.outbox import RESEND_AFTER, Outbox
from callmemory.deletion.destroyer import Destroyer, Target
from callmemory.deletion.effects import Holdings
from callmemory.deletion.erasure import Scope
from callmemory.deletion.holds import resume_calls
from callmemory.deletion.ledger_writer import LedgerWriter
from callmemory.deletion.planning import DeletionRequest, Planned, erasure_as_of_now, plan
from callmemory.deletion.preview import Listing, Preview, listing_of, preview_outdated
from callmemory.deletion.receipt import public_key_pem
from callmemory.deletion.speakers import speaker_in
from callmemory.deletion.spoken_refusal import undo_refusal
from callmemory.deletion.state import Deletion, DeletionStatus, Plan, Step
from callmemory.errors import ConflictError, NotFoundError, changed_meanwhile
from callmemory.events.event import EventType
from callmemory.memories.cache import MemoryCache
from callmemory.memories.memory import Memory
from callmemory.records.database import Database, Records
from callmemory.records.requests import key_reused
from callmemory.search.embedding import Embedder
from callmemory.tenants.tenant import Actor
from callmemory.values import new_id, now

_ATTEMPTS = 8

Alongside = Callable[[Records], Awaitable[None]]


async def raise_fence(records: Records, deletion: Deletion) -> Deletion:
    """Store an open deletion. When this commits, caches and commits in the making are outdated."""
    await records.profiles.advance(deletion.profile_id)
    shards = await records.shards.retire_all(deletion.profile_id)
    is_held = bool(await records.holds.since(deletion.profile_id))
    fenced = replace(
        deletion,
        status=deletion.status_before_destruction(is_held=is_held),
        step=Step.HOLD,
        plan=deletion.plan.model_copy(update={"shards": (*deletion.plan.shards, *shards)}),
    )
    return await records.deletions.save(fenced, send_at=now() + RESEND_AFTER)


async def lower_fence(records: Records, deletion: Deletion) -> Deletion:
    """Store a deletion as cancelled, which brings back what it hid."""
    await records.profiles.advance(deletion.profile_id)
    await set_probe(records, deletion, None)
    await resume_calls(records, deletion.profile_id)
    cancelled = replace(deletion, status=DeletionStatus.CANCELLED)
    return await records.deletions.save(cancelled, send_at=now() + RESEND_AFTER)


async def set_probe(records: Records, deletion: Deletion, query: str | None) -> None:
    """Probes are content, so they are kept under the caller's own key."""
    if profile := await records.profiles.get(deletion.profile_id):
        probes = {
            i: text for i, text in (profile.details.probes | {deletion.id: query}).items() if text
        }
        await records.profiles.save_details(
            profile, profile.details.model_copy(update={"probes": probes})
        )


async def _is_current(records: Records, planned: Planned) -> bool:
    then, profile = planned.holdings.profile, await records.profiles.get(planned.profile_id)
    return (then and then.version) == (profile and profile.version)


async def open_deletion(
    records: Records,
    actor: Actor,
    deletion_id: str,
    profile_id: str,
    stored: Plan,
    probe: str | None = None,
) -> Deletion:
    deletion = Deletion(
        id=deletion_id,
        tenant_id=actor.tenant.id,
        profile_id=profile_id,
        status=DeletionStatus.RUNNING,
        step=Step.FENCE,
        plan=stored,
        created_at=now(),
    )
    await set_probe(records, deletion, probe)
    deletion = await raise_fence(records, deletion)
    await records.ledger_queue.add_deletion(deletion)
    if stored.spoken:
        await records.events.add(
            actor.tenant, EventType.DELETION_SPOKEN, profile_id, deletion_id=deletion_id
        )
    await records.audit.record(actor, "deletion.requested", profile_id, deletion_id)
    return deletion


class DeletionRequests:
    def __init__(
        self,
        database: Database,
        cache: MemoryCache,
        destroyer: Destroyer,
        embedder: Embedder,
        outbox: Outbox,
        ledger: LedgerWriter,
    ) -> None:
        self._database = database
        self._cache = cache
        self._destroyer = destroyer
        self._embedder = embedder
        self._outbox = outbox
        self._ledger = ledger
        # Only spares requests for one caller from outdating each other's plans.
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def preview(self, actor: Actor, request: DeletionRequest) -> Preview:
        planned = await plan(self._database, request, self._embedder)
        listing = await self._listing(actor, planned)
        counts = await self._destroyer.survey(Target(request.profile_id, planned.erasure))
        async with self._database.write() as records:
            held = bool(await records.holds.since(request.profile_id))
            await records.audit.record(actor, "deletion.previewed", request.profile_id)
        return Preview(listing, planned.matched, counts, held)

    async def begin(
        self,
        actor: Actor,
        request: DeletionRequest,
        idempotency_key: str | None = None,
        *,
        workflow_id: str | None = None,
        alongside: Alongside | None = None,
    ) -> Deletion:
        """The saga's first step, the fence. It is up when this returns.

        `alongside` runs just before it in the same transaction, and may refuse it by raising.
        """
        async with self._queues.setdefault(request.profile_id, asyncio.Lock()):
            deletion = await self.repeated(actor, idempotency_key, request.as_asked)
            deletion = deletion or await self._plan_and_commit(
                actor, request, idempotency_key, workflow_id, alongside
            )
        if deletion.is_open:
            self._outbox.send_deletion(actor.tenant, deletion)
            await self._ledger.catch_up(deletion.profile_id)
        return deletion

    async def candidates(self, actor: Actor, deletion: Deletion) -> list[Memory]:
        """What its topic may also have meant, and it did not take."""
        ids = deletion.plan.candidate_ids
        snapshot = await self._cache.get(actor.tenant, deletion.profile_id) if ids else None
        return [snapshot.entries[i].memory for i in ids if snapshot and i in snapshot.entries]

    async def part_of_another(
        self, profile_id: str, ref: str, turn: int | None = None, named: str | None = None
    ) -> tuple[str, ...] | None:
        """The ids of the memories about whoever is speaking. None if that is the account holder."""
        async with self._database.read() as records:
            holdings = await Holdings.of(records, profile_id, only_call=ref)
        person = await asyncio.to_thread(speaker_in, holdings, ref, self._embedder, turn, named)
        return tuple(m.id for m in holdings.memories if m.about == person) if person else None

    async def repeated(self, actor: Actor, key: str | None, as_sent: str) -> Deletion | None:
        """What a request began before. Asked first where the deletion changes what it refers to."""
        async with self._database.read() as records:
            return await self._earlier(records, actor, key, as_sent)

    async def begun_under(self, actor: Actor, idempotency_key: str) -> Deletion | None:
        async with self._database.read() as records:
            return await records.deletions.get(self._id_for(actor, idempotency_key))

    async def get(self, deletion_id: str, actor: Actor | None = None) -> Deletion:
        async with self._database.read() as records:
            deletion = await records.deletions.get(deletion_id) if deletion_id.isalnum() else None
        if deletion is None or (actor and deletion.tenant_id != actor.tenant.id):
            raise NotFoundError(
                "unknown_deletion", "There is no such deletion.", field="deletion_id"
            )
        return deletion

    @property
    def receipt_key(self) -> str:
        """The public key that checks receipts, in PEM form."""
        return public_key_pem(self._database.keyring.receipts.public_key())

    async def cancel(self, actor: Actor, deletion_id: str) -> Deletion:
        """The saga's compensation: lift the fence, if nothing has been destroyed yet."""
        deletion = await self.get(deletion_id, actor)
        async with self._database.write(lock=deletion.profile_id) as records:
            deletion = await records.deletions.get(deletion_id) or deletion
            if deletion.status is DeletionStatus.CANCELLED:
                return deletion
            if not deletion.can_be_cancelled:
                raise ConflictError(
                    "too_late_to_cancel", "Destruction has begun, and cannot be undone."
                )
            await undo_refusal(records, actor, deletion)
            cancelled = await lower_fence(records, deletion)
            await records.ledger_queue.add_deletion(cancelled)
            await records.audit.record(
                actor, "deletion.cancelled", deletion.profile_id, deletion_id
            )
        self._outbox.send_deletion(actor.tenant, cancelled)
        await self._ledger.catch_up(cancelled.profile_id)
        return cancelled

    async def _plan_and_commit(
        self,
        actor: Actor,
        request: DeletionRequest,
        key: str | None,
        workflow_id: str | None,
        alongside: Alongside | None,
    ) -> Deletion:
        # This takes all that came before it, so a stream of writes must not keep it waiting.
        needs_no_plan = request.scope is Scope.USER and request.preview_id is None
        for attempt in range(1, _ATTEMPTS + 1):
            planned, is_as_previewed = await self._plan(actor, request)
            async with self._database.write(lock=request.profile_id) as records:
                if earlier := await self._earlier(records, actor, key, request.as_asked):
                    return earlier
                if await records.merges.resolve(request.profile_id) != request.profile_id:
                    break  # Merged away a moment ago. Sent again, the request finds both.
                if not await _is_current(records, planned) and not (needs_no_plan and attempt > 1):
                    continue
                if not is_as_previewed:
                    raise preview_outdated()
                if alongside:
                    await alongside(records)
                # The transcript and the recording that a caller refuses aloud are stored later.
                is_too_soon = request.spoken and request.scope is Scope.CALL
                stored = Plan(
                    erasure=await erasure_as_of_now(records, planned.profile_id, planned.erasure),
                    request_fingerprint=self._fingerprint(request.as_asked),
                    workflow_id=workflow_id,
                    reference=request.reference,
                    spoken=request.spoken,
                    matched=None if is_too_soon else planned.matched,
                    candidate_ids=tuple(memory.id for memory in planned.candidates),
                )
                deletion_id = self._id_for(actor, key) if key else new_id()
                return await open_deletion(
                    records, actor, deletion_id, planned.profile_id, stored, planned.probe
                )
        raise changed_meanwhile()

    async def _plan(self, actor: Actor, request: DeletionRequest) -> tuple[Planned, bool]:
        """The plan, and whether it agrees with the request's preview, if it has one."""
        if request.preview_id is None:
            return await plan(self._database, request, self._embedder), True
        try:
            planned = await plan(self._database, request, self._embedder)
        except NotFoundError:
            raise preview_outdated() from None
        return planned, (await self._listing(actor, planned)).id == request.preview_id

    async def _listing(self, actor: Actor, planned: Planned) -> Listing:
        retention = actor.tenant.policy.retention_days
        return await asyncio.to_thread(listing_of, planned, retention, self._database.keyring)

    def _fingerprint(self, as_sent: str) -> str:
        return self._database.keyring.fingerprint("wish", as_sent)

    async def _earlier(
        self, records: Records, actor: Actor, key: str | None, as_sent: str
    ) -> Deletion | None:
        earlier = await records.deletions.get(self._id_for(actor, key)) if key else None
        if earlier and earlier.plan.request_fingerprint != self._fingerprint(as_sent):
            raise key_reused()
        return earlier

    def _id_for(self, actor: Actor, idempotency_key: str) -> str:
        return self._database.keyring.fingerprint("deletion", actor.tenant.id, idempotency_key)
