"""The deletion saga: fence, hold or grace period, destroy, verify, receipt."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from typing import TypeVar

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from activities.deletion import DeletionActivities
    from activities.messages import DeletionInput, DeletionRef, Destruction
    from callmemory.deletion.state import DESTROY_STEPS, DeletionStatus
    from workflows.names import TENANT, show_phase
    from workflows.timing import HEARTBEAT, SLOW_STEP, UNTIL_IT_WORKS

_FIRST_RECHECK = timedelta(seconds=1)
_LONGEST_RECHECK = timedelta(minutes=5)

Given = TypeVar("Given")
Result = TypeVar("Result")


@workflow.defn
class DeletionWorkflow:
    def __init__(self) -> None:
        self._woken = False
        self._cancel_asked = False

    @workflow.run
    async def run(self, request: DeletionInput) -> str:
        # A cancel from Temporal must not stop a step half way, so the saga runs beside it.
        saga = asyncio.create_task(self._saga(request))
        while True:
            try:
                return await asyncio.shield(saga)
            except asyncio.CancelledError:
                if saga.cancelled():
                    raise
                self._cancel_asked = True

    @workflow.signal
    def wake(self) -> None:
        """Look at the records again: the hold was released, or the deletion cancelled."""
        self._woken = True

    async def _saga(self, request: DeletionInput) -> str:
        deletion = await self._fence(request)
        status = await self._wait_until_allowed(deletion)
        if status == DeletionStatus.RUNNING:
            await self._destroy_until_gone(deletion)
            await _step(DeletionActivities.issue_receipt, deletion, "Sign the receipt")
            status = DeletionStatus.DONE
        show_phase(status)
        return status

    async def _fence(self, request: DeletionInput) -> DeletionRef:
        fenced = await _step(DeletionActivities.raise_fence, request, "Fence what is to go")
        workflow.upsert_search_attributes([TENANT.value_set(fenced.tenant)])
        return DeletionRef(fenced.deletion_id)

    async def _wait_until_allowed(self, deletion: DeletionRef) -> str:
        while True:
            self._woken = False
            if self._cancel_asked:
                await _step(DeletionActivities.lift_fence, deletion, "Cancelled: lift the fence")
            status = await _step(DeletionActivities.pass_hold, deletion, "Check for a legal hold")
            if status == DeletionStatus.HELD:
                show_phase(
                    status, "On legal hold. Nothing in scope is recalled, and nothing is destroyed."
                )
                await workflow.wait_condition(self._has_news)
            elif status == DeletionStatus.WAITING and workflow.patched("grace-period"):
                await self._wait_out_grace(deletion)
            else:
                return status
            self._renew_if_long(deletion)

    async def _wait_out_grace(self, deletion: DeletionRef) -> None:
        show_phase(DeletionStatus.WAITING, "Heard in speech, and fenced. It can be cancelled.")
        left = await _step(DeletionActivities.grace_seconds_left, deletion, "Read the grace period")
        with suppress(TimeoutError):
            await workflow.wait_condition(
                self._has_news,
                timeout=max(timedelta(seconds=left), _FIRST_RECHECK),
                timeout_summary="Grace period",
            )

    def _has_news(self) -> bool:
        return self._woken or self._cancel_asked

    async def _destroy_until_gone(self, deletion: DeletionRef) -> None:
        pause = _FIRST_RECHECK
        show_phase("destroy")
        while True:
            for store in DESTROY_STEPS:
                await _step(
                    DeletionActivities.destroy,
                    Destruction(deletion.deletion_id, store),
                    f"Destroy {store}",
                )
            left = await _step(
                DeletionActivities.verify_gone, deletion, "Recount, and try to recall"
            )
            if not left:
                return
            show_phase("unverified", f"Still found: {left}. Destroying again.")
            await workflow.sleep(pause, summary="Pause before destroying again")
            pause = min(2 * pause, _LONGEST_RECHECK)
            self._renew_if_long(deletion)

    def _renew_if_long(self, deletion: DeletionRef) -> None:
        if workflow.info().is_continue_as_new_suggested() and not self._cancel_asked:
            workflow.continue_as_new(DeletionInput(deletion.deletion_id))


async def _step(
    activity: Callable[[DeletionActivities, Given], Awaitable[Result]], given: Given, summary: str
) -> Result:
    return await workflow.execute_activity_method(
        activity,
        given,
        summary=summary,
        start_to_close_timeout=SLOW_STEP,
        heartbeat_timeout=HEARTBEAT,
        retry_policy=UNTIL_IT_WORKS,
    )
