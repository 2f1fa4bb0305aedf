"""A merge of two users. The gateway has joined their records; this reconciles their memories."""

from temporalio import workflow
from temporalio.exceptions import ActivityError

with workflow.unsafe.imports_passed_through():
    from activities.merging import MergeActivities
    from activities.messages import MergeRef
    from workflows.names import show_phase
    from workflows.timing import HEARTBEAT, LONGEST_PROVIDER_WAIT, SLOW_STEP, UNTIL_IT_WORKS


@workflow.defn
class MergeWorkflow:
    @workflow.run
    async def run(self, merge: MergeRef) -> None:
        try:
            await workflow.execute_activity_method(
                MergeActivities.reconcile_merged,
                merge,
                summary="Reconcile both users' memories",
                start_to_close_timeout=SLOW_STEP,
                heartbeat_timeout=HEARTBEAT,
                retry_policy=UNTIL_IT_WORKS,
            )
        except ActivityError:
            # A gateway would start a failed workflow again within minutes, and pay the model again.
            show_phase("waiting", "The model refused. Both users' memories are served meanwhile.")
            await workflow.sleep(LONGEST_PROVIDER_WAIT, summary="Pause before trying again")
            workflow.continue_as_new(merge)
        show_phase("done")
