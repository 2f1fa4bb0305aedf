"""Delivers a tenant's events until none is due. A gateway starts it again when one is.

A tenant has one at a time, so a receiver that hangs takes one of a worker's slots and no more.
"""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from activities.events import EventActivities
    from activities.messages import TenantRef
    from workflows.timing import HEARTBEAT, SLOW_STEP, UNTIL_IT_WORKS


@workflow.defn
class EventsWorkflow:
    @workflow.run
    async def run(self, tenant: TenantRef) -> None:
        while await workflow.execute_activity_method(
            EventActivities.deliver_events,
            tenant,
            summary="Post the events that are due",
            start_to_close_timeout=SLOW_STEP,
            heartbeat_timeout=HEARTBEAT,
            retry_policy=UNTIL_IT_WORKS,
        ):
            if workflow.info().is_continue_as_new_suggested():
                workflow.continue_as_new(tenant)
