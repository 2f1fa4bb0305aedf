"""The steps of the deletion saga, and of the retention sweep."""

from pydantic import ValidationError
from temporalio import activity

from activities.messages import DeletionInput, DeletionRef, Destruction, Fenced
from callmemory.deletion.erasure import ALL_CLASSES
from callmemory.deletion.planning import DeletionRequest
from callmemory.deletion.state import Deletion, Step
from callmemory.errors import ConflictError, InvalidError
from callmemory.service import Service
from callmemory.tenants.tenant import Actor

_TEMPORAL = "temporal"


class DeletionActivities:
    def __init__(self, service: Service) -> None:
        self._service = service

    @activity.defn
    async def raise_fence(self, request: DeletionInput) -> Fenced:
        """The gateway raises it before it answers; an operator's workflow has yet to."""
        if request.deletion_id:
            deletion = await self._service.deletions.get(request.deletion_id)
        else:
            deletion = await self._begin(request)
        return Fenced(deletion.id, (await self._service.access.tenant(deletion.tenant_id)).name)

    @activity.defn
    async def pass_hold(self, deletion: DeletionRef) -> str:
        return await self._service.saga.pass_hold(deletion.deletion_id)

    @activity.defn
    async def grace_seconds_left(self, request: DeletionRef) -> float:
        deletion = await self._service.deletions.get(request.deletion_id)
        return deletion.grace_left.total_seconds()

    @activity.defn
    async def lift_fence(self, request: DeletionRef) -> bool:
        """False if it is too late."""
        deletion = await self._service.deletions.get(request.deletion_id)
        actor = Actor(await self._service.access.tenant(deletion.tenant_id), _TEMPORAL)
        try:
            await self._service.deletions.cancel(actor, deletion.id)
        except ConflictError:
            return False
        return True

    @activity.defn
    async def destroy(self, destruction: Destruction) -> None:
        await self._service.saga.destroy(destruction.deletion_id, Step(destruction.store))

    @activity.defn
    async def verify_gone(self, deletion: DeletionRef) -> dict[str, int]:
        """What is left, by store. Empty when nothing is."""
        left = await self._service.saga.verify(deletion.deletion_id)
        counts = {**left.stored.model_dump(), "retrieved": left.retrieved}
        return {store: count for store, count in counts.items() if count}

    @activity.defn
    async def issue_receipt(self, deletion: DeletionRef) -> None:
        await self._service.saga.issue_receipt(deletion.deletion_id)

    @activity.defn
    async def sweep_records(self) -> int:
        return await self._service.retention.sweep_records()

    @activity.defn
    async def sweep_shards(self) -> int:
        return await self._service.retention.sweep_shards()

    async def _begin(self, request: DeletionInput) -> Deletion:
        profile = await self._service.finder.for_operator(request.profile_id, request.call_ref)
        asked = {
            "scope": request.scope,
            "call_ref": request.call_ref,
            "memory_ids": request.memory_ids,
        }
        try:
            asked_for = DeletionRequest.model_validate(
                {**asked, "profile_id": profile.id, "classes": request.classes or ALL_CLASSES}
            )
        except ValidationError:
            message = (
                "scope is user, call or memories; classes are audio, transcript, summary, memory."
            )
            raise InvalidError("bad_input", message) from None
        info = activity.info()
        return await self._service.deletions.begin(
            Actor(await self._service.access.tenant(profile.tenant_id), _TEMPORAL),
            asked_for,
            idempotency_key=info.workflow_run_id,
            workflow_id=info.workflow_id,
        )
