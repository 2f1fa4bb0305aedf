"""A large direct write, for which a gateway is waiting."""

from temporalio import workflow
from temporalio.common import RetryPolicy

with workflow.unsafe.imports_passed_through():
    from activities.consolidation import ConsolidationActivities
    from activities.messages import WriteRef
    from workflows import timing

# For a worker that dies. What the write itself fails with goes back to its sender.
_RETRIES = RetryPolicy(maximum_attempts=3)


@workflow.defn
class WriteWorkflow:
    @workflow.run
    async def run(self, write: WriteRef) -> None:
        await workflow.execute_activity_method(
            ConsolidationActivities.write_memories,
            write,
            summary="Redact, reconcile and commit",
            start_to_close_timeout=timing.SLOW_STEP,
            heartbeat_timeout=timing.HEARTBEAT,
            retry_policy=_RETRIES,
        )

    @workflow.query
    def has_worker(self) -> bool:
        """Only a live worker can answer."""
        return True
