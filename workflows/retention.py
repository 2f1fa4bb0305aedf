"""The sweep that a Temporal Schedule starts."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from temporalio import workflow
from temporalio.common import RetryPolicy

with workflow.unsafe.imports_passed_through():
    from activities.deletion import DeletionActivities
    from workflows.timing import HEARTBEAT, SLOW_STEP

# The next run is the real retry.
_RETRIES = RetryPolicy(maximum_attempts=3)


@dataclass(frozen=True)
class Swept:
    records: int
    shards: int


@workflow.defn
class RetentionWorkflow:
    @workflow.run
    async def run(self) -> Swept:
        try:
            records = await _sweep(DeletionActivities.sweep_records, "Remove what is past due")
        finally:
            shards = await _sweep(DeletionActivities.sweep_shards, "Drop idle and orphaned shards")
        return Swept(records, shards)


async def _sweep(activity: Callable[..., Awaitable[int]], summary: str) -> int:
    return await workflow.execute_activity_method(
        activity,
        summary=summary,
        start_to_close_timeout=SLOW_STEP,
        heartbeat_timeout=HEARTBEAT,
        retry_policy=_RETRIES,
    )
