"""Who is calling, and whether they are still there."""

from temporalio import activity

from activities.messages import Caller, CallRef
from callmemory.service import Service


class IdentityActivities:
    def __init__(self, service: Service) -> None:
        self._service = service

    @activity.defn
    async def verify_identity(self, call: CallRef) -> Caller:
        settled = await self._service.verifier.settle(call.call_ref)
        return Caller(settled.caller, settled.profile_id)

    @activity.defn
    async def end_if_idle(self, call: CallRef) -> float:
        """Seconds until the call would be idle, or zero if it has ended."""
        return (await self._service.calls.end_if_idle(call.call_ref)).total_seconds()
