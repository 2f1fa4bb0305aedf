"""The step that delivers events."""

from temporalio import activity

from activities.messages import TenantRef
from callmemory.service import Service


class EventActivities:
    def __init__(self, service: Service) -> None:
        self._service = service

    @activity.defn
    async def deliver_events(self, tenant: TenantRef) -> bool:
        """Whether more may be due."""
        return await self._service.delivery.take_turn(tenant.tenant_id)
