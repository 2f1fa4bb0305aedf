"""What a compliance team asks for: previews, deletions and cancellations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from callmemory.calls.outbox import RESEND_AFTER, Outbox
from callmemory.deletion.destroyer import Destroyer, Target
from callmemory.deletion.holds import resume_calls
from callmemory.deletion.planning import DeletionRequest, plan
from callmemory.deletion.receipt import public_key_pem
from callmemory.deletion.state import Counts, Deletion, DeletionStatus, Plan, Step
from callmemory.errors import ConflictError, NotFoundError
from callmemory.memories.cache import MemoryCache
from callmemory.memories.memory import Memory
from callmemory.records.database import Database, Records
from callmemory.records.requests import key_reused
from callmemory.search.embedding import Embedder
from callmemory.tenants.tenant import Actor
from callmemory.values import new_id, now


@dataclass(frozen=True)
class Preview:
    memories: Sequence[Memory]
    """The memories and summaries that would go whole."""
    counts: Counts
    held: bool


async def raise_fence(records: Records, deletion: Deletion) -> Deletion:
    """Store an open deletion. When this commits, caches and commits in the making are outdated."""
    await records.profiles.advance(deletion.profile_id)
    shards = await records.shards.retire_all(deletion.profile_id)
    fenced = replace(
        deletion,
        status=DeletionStatus.HELD
        if await records.holds.since(deletion.profile_id)
        else DeletionStatus.RUNNING,
        step=Step.HOLD,
        plan=deletion.plan.model_copy(update={"shards": (*deletion.plan.shards, *shards)}),
    )
    return await records.deletions.save(fenced, send_at=now() + RESEND_AFTER)


async def set_probe(records: Records, deletion: Deletion, query: str | None) -> None:
    """Probes are content, so they are kept under the caller's own key."""
    if profile := await records.profiles.get(deletion.profile_id):
        probes = {
            i: text for i, text in (profile.details.probes | {deletion.id: query}).items() if text
        }
        await records.profiles.save_details(
            profile, profile.details.model_copy(update={"probes": probes})
        )


class DeletionRequests:
    def __init__(
        self,
        database: Database,
        cache: MemoryCache,
        destroyer: Destroyer,
        embedder: Embedder,
        outbox: Outbox,
    ) -> None:
        self._database = database
        self._cache = cache
        self._destroyer = destroyer
        self._embedder = embedder
        self._outbox = outbox

    async def preview(self, actor: Actor, request: DeletionRequest) -> Preview:
        async with self._database.read() as records:
            planned = await plan(records, request, self._embedder)
            held = bool(await records.holds.since(request.profile_id))
        counts = await self._destroyer.survey(Target(request.profile_id, planned.erasure))
        snapshot = await self._cache.get(actor.tenant, request.profile_id)
        visible = snapshot.entries if snapshot else {}
        async with self._database.write() as records:
            await records.audit.record(actor, "deletion.previewed", request.profile_id)
        return Preview(
            [visible[m.id].memory for m in planned.affected if m.id in visible], counts, held
        )

    async def begin(
        self,
        actor: Actor,
        request: DeletionRequest,
        idempotency_key: str | None = None,
        *,
        workflow_id: str | None = None,
    ) -> Deletion:
        """The saga's first step, the fence. It is up when this returns."""
        async with self._database.write(lock=request.profile_id) as records:
            deletion = await self.begin_in(records, actor, request, idempotency_key, workflow_id)
        if deletion.is_open:
            self._outbox.send_deletion(actor.tenant, deletion)
        return deletion

    async def begin_in(
        self,
        records: Records,
        actor: Actor,
        request: DeletionRequest,
        idempotency_key: str | None = None,
        workflow_id: str | None = None,
    ) -> Deletion:
        """As `begin`, in a transaction that already holds the profile's lock."""
        if earlier := await self._earlier(records, actor, idempotency_key, request.as_asked):
            return earlier
        deletion_id = self._id_for(actor, idempotency_key) if idempotency_key else new_id()
        asked = self._database.keyring.fingerprint("wish", request.as_asked)
        planned = await plan(records, request, self._embedder)
        deletion = Deletion(
            id=deletion_id,
            tenant_id=actor.tenant.id,
            profile_id=request.profile_id,
            status=DeletionStatus.RUNNING,
            step=Step.FENCE,
            plan=Plan(
                erasure=planned.erasure,
                request_fingerprint=asked,
                workflow_id=workflow_id,
                reference=request.reference,
            ),
            created_at=now(),
        )
        await set_probe(records, deletion, planned.probe)
        deletion = await raise_fence(records, deletion)
        await records.audit.record(actor, "deletion.requested", request.profile_id, deletion_id)
        return deletion

    async def repeated(self, actor: Actor, key: str | None, as_sent: str) -> Deletion | None:
        """What a request began before. Asked first where the deletion changes what it refers to."""
        async with self._database.read() as records:
            return await self._earlier(records, actor, key, as_sent)

    async def get(self, deletion_id: str, actor: Actor | None = None) -> Deletion:
        async with self._database.read() as records:
            deletion = await records.deletions.get(deletion_id) if deletion_id.isalnum() else None
        if deletion is None or (actor and deletion.tenant_id != actor.tenant.id):
            raise NotFoundError(
                "unknown_deletion", "There is no such deletion.", field="deletion_id"
            )
        return deletion

    async def newest(self, actor: Actor, limit: int) -> list[Deletion]:
        async with self._database.read() as records:
            return await records.deletions.of_tenant(actor.tenant.id, limit)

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
            await records.profiles.advance(deletion.profile_id)
            await set_probe(records, deletion, None)
            await resume_calls(records, deletion.profile_id)
            cancelled = replace(deletion, status=DeletionStatus.CANCELLED)
            await records.deletions.save(cancelled, send_at=now() + RESEND_AFTER)
            await records.audit.record(
                actor, "deletion.cancelled", deletion.profile_id, deletion_id
            )
        self._outbox.send_deletion(actor.tenant, cancelled)
        return cancelled

    async def _earlier(
        self, records: Records, actor: Actor, key: str | None, as_sent: str
    ) -> Deletion | None:
        earlier = await records.deletions.get(self._id_for(actor, key)) if key else None
        asked = self._database.keyring.fingerprint("wish", as_sent)
        if earlier and earlier.plan.request_fingerprint != asked:
            raise key_reused()
        return earlier

    def _id_for(self, actor: Actor, idempotency_key: str) -> str:
        return self._database.keyring.fingerprint("deletion", actor.tenant.id, idempotency_key)
