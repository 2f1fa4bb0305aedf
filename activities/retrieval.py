"""The context that a call opens with, and the index behind it."""

from temporalio import activity

from activities.messages import CallRef, Retrieval
from callmemory.recall.retrieval import deadline_in
from callmemory.recall.serving import Selection
from callmemory.service import Service


class RetrievalActivities:
    def __init__(self, service: Service) -> None:
        self._service = service

    @activity.defn
    async def retrieve_context(self, request: Retrieval) -> Selection:
        deadline = deadline_in(request.seconds)
        call = await self._service.calls.get(request.call_ref)
        tenant = await self._service.access.tenant(call.tenant_id)
        return await self._service.recall.select(tenant, call, deadline)

    @activity.defn
    async def index_memories(self, request: CallRef) -> None:
        if self._service.settings.index == "local":
            return
        call = await self._service.calls.get(request.call_ref)
        tenant = await self._service.access.tenant(call.tenant_id)
        await self._service.recall.index(tenant, call)
