"""One call: prepare, converse, consolidate."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from typing import TypeVar

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError

with workflow.unsafe.imports_passed_through():
    from activities.consolidation import ConsolidationActivities
    from activities.identity import IdentityActivities
    from activities.messages import (
        CallInput,
        CallRef,
        ConsentChange,
        Failure,
        Reconciled,
        Retrieval,
    )
    from activities.retrieval import RetrievalActivities
    from callmemory.calls import waiting
    from callmemory.recall.serving import Selection
    from workflows import timing
    from workflows.names import Phase, long_queue, show_phase

# About a minute and a half of trying. After that the failure is shown, and tried again by timer.
_MODEL_RETRIES = RetryPolicy(maximum_interval=timedelta(seconds=30), maximum_attempts=8)
# Search builds a missing shard by itself, so indexing is worth little insistence.
_INDEX_RETRIES = RetryPolicy(maximum_attempts=3)
_AFTER_1_0_0 = "after-1.0.0"
"""That release began in a phase of its own, checked no shard after the greeting, and gave every
call two model steps. One patch serves for all, since each changes a search attribute."""

Owner = TypeVar("Owner")
Given = TypeVar("Given")
Result = TypeVar("Result")


@workflow.defn
class CallWorkflow:
    @workflow.init
    def __init__(self, call: CallInput) -> None:
        self._input = call
        self._call = CallRef(call.call_ref)
        self._selection: Selection | None = None
        self._ended = False
        self._retry_asked = False

    @workflow.run
    async def run(self, call: CallInput) -> Reconciled:
        await self._prepare()
        await self._converse()
        return await self._consolidate()

    @workflow.update
    async def prepare(self) -> Selection:
        """The memories to greet the caller with."""
        await workflow.wait_condition(lambda: self._selection is not None)
        return self._selection or Selection()

    @workflow.update
    async def verify(self) -> Selection:
        """Check the credential that was left with the call, and choose memories again."""
        return await self._identify_and_retrieve()

    @verify.validator
    def _only_while_live(self) -> None:
        """A rejected update leaves nothing in the history, and cannot hold up the call's end."""
        if self._ended:
            raise ApplicationError("The call has already ended.", type="call_ended")

    @workflow.signal
    def consent_changed(self, change: ConsentChange) -> None:
        """For people to read. Consolidation takes consent from the records."""
        workflow.set_current_details(
            f"Consent granted: {change.granted}, withdrawn: {change.withdrawn}"
        )

    @workflow.signal
    def end(self) -> None:
        self._ended = True

    @workflow.signal
    def retry(self) -> None:
        """Try a failed consolidation again."""
        self._ended = self._retry_asked = True

    async def _prepare(self) -> None:
        # A call that was over before its workflow began has nobody to greet.
        self._selection = Selection() if self._ended else await self._identify_and_retrieve()

    async def _identify_and_retrieve(self) -> Selection:
        await _quick_step(IdentityActivities.verify_identity, self._call, "Verify who is calling")
        selection = await _quick_step(
            RetrievalActivities.retrieve_context,
            Retrieval(self._call.call_ref, self._input.retrieval_seconds),
            "Retrieve a small context",
        )
        if selection.needs_shard and workflow.patched(_AFTER_1_0_0):
            self._shard_check = asyncio.create_task(self._check_shard())
        return selection

    async def _check_shard(self) -> None:
        """Not a local activity, which would hold back the greeting. Nothing waits for it."""
        with suppress(ActivityError):
            await workflow.execute_activity_method(
                RetrievalActivities.index_memories,
                self._call,
                summary="Build or check the caller's shard",
                schedule_to_close_timeout=timing.QUICK_STEP,
                retry_policy=_INDEX_RETRIES,
            )

    async def _converse(self) -> None:
        """Turns go straight to the records, so only they can say whether the call is idle."""
        seconds_left = self._input.idle_seconds
        if not self._ended and not workflow.patched(_AFTER_1_0_0):
            show_phase(Phase.CONVERSE)
        while seconds_left > 0 and not self._ended:
            try:
                await workflow.wait_condition(
                    lambda: self._ended, timeout=seconds_left, timeout_summary="Idle timer"
                )
            except TimeoutError:
                seconds_left = await _quick_step(
                    IdentityActivities.end_if_idle, self._call, "End the call if it is idle"
                )
        self._ended = True

    async def _consolidate(self) -> Reconciled:
        began, waits = workflow.now(), iter(timing.RETRY_AFTER)
        while True:
            show_phase(Phase.CONSOLIDATE)
            try:
                outcome = await self._learn()
                break
            except ActivityError as error:
                if (code := _code(error)) in waiting.PROVIDER_FAULTS:
                    await self._wait_for_provider(code, workflow.now() - began)
                else:
                    await self._wait_after_failure(code, next(waits, None))
        await self._index()
        show_phase(Phase.DONE)
        await workflow.wait_condition(workflow.all_handlers_finished)
        return outcome

    async def _learn(self) -> Reconciled:
        if self._retry_asked:
            self._retry_asked = False
            await _quick_step(ConsolidationActivities.reopen_call, self._call, "Try again")
        steps, queue = ConsolidationActivities, self._input.model_queue
        if workflow.patched(_AFTER_1_0_0):
            summary = "Redact, extract facts, reconcile and commit"
            if outcome := await self._model_step(steps.consolidate_call, summary, queue):
                return outcome
            queue = long_queue(queue)
        await self._model_step(
            steps.extract_facts, "Redact, extract facts and check their evidence", queue
        )
        return await self._model_step(
            steps.reconcile_facts, "Reconcile with what is known, and commit", queue
        )

    async def _model_step(
        self,
        activity: Callable[[ConsolidationActivities, CallRef], Awaitable[Result]],
        summary: str,
        queue: str,
    ) -> Result:
        return await workflow.execute_activity_method(
            activity,
            self._call,
            summary=summary,
            task_queue=queue,
            start_to_close_timeout=timing.SLOW_STEP,
            heartbeat_timeout=timing.HEARTBEAT,
            retry_policy=_MODEL_RETRIES,
        )

    async def _index(self) -> None:
        with suppress(ActivityError, ApplicationError):
            await _quick_step(
                RetrievalActivities.index_memories, self._call, "Index", _INDEX_RETRIES
            )

    async def _wait_for_provider(self, code: str, waited: timedelta) -> None:
        """A quarter as long as it has already, so that a short outage is a short delay."""
        show_phase(Phase.WAITING, f"Waiting out `{code}`. Signal `retry` to try again now.")
        wait = min(max(waited / 4, timing.SHORTEST_PROVIDER_WAIT), timing.LONGEST_PROVIDER_WAIT)
        await self._wait_for_retry(code, wait, is_last=waited + wait >= waiting.LONGEST_WAIT)

    async def _wait_after_failure(self, code: str, wait: timedelta | None) -> None:
        show_phase(
            Phase.FAILED, f"Consolidation failed with `{code}`. Signal `retry` to try again."
        )
        await self._wait_for_retry(code, wait or timing.ABANDON_AFTER, is_last=wait is None)

    async def _wait_for_retry(self, code: str, wait: timedelta, *, is_last: bool) -> None:
        """Until someone asks, or for `wait`. After the last, the call is given up."""
        self._retry_asked = False
        await _quick_step(
            ConsolidationActivities.record_failure,
            Failure(self._call.call_ref, code),
            "Show the failure",
        )
        with suppress(TimeoutError):
            await workflow.wait_condition(
                lambda: self._retry_asked,
                timeout=wait,
                timeout_summary="Wait to retry",
            )
        if is_last and not self._retry_asked:
            await _quick_step(ConsolidationActivities.abandon_call, self._call, "Destroy the turns")
            raise ApplicationError("The call could not be consolidated.", type=code)
        self._retry_asked = True


async def _quick_step(
    activity: Callable[[Owner, Given], Awaitable[Result]],
    given: Given,
    summary: str,
    retries: RetryPolicy = timing.UNTIL_IT_WORKS,
) -> Result:
    """A local activity, which saves the round trips to the server."""
    return await workflow.execute_local_activity_method(
        activity,
        given,
        summary=summary,
        start_to_close_timeout=timing.QUICK_STEP,
        retry_policy=retries,
        local_retry_threshold=timing.LONGEST_LOCAL_BACKOFF,
    )


def _code(error: ActivityError) -> str:
    return (
        (error.cause.type or "failed") if isinstance(error.cause, ApplicationError) else "timed_out"
    )
