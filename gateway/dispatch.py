"""Telling Temporal what the records already know.

Every change is in SQL first, with a time at which to nudge its workflow. A message that Temporal
misses is therefore only late: the nudge sends it again, starting the workflow if need be.
"""

import asyncio
import logging
from collections.abc import Awaitable
from datetime import timedelta
from typing import Any

from temporalio.client import (
    Client,
    WithStartWorkflowOperation,
    WorkflowUpdateFailedError,
    WorkflowUpdateRPCTimeoutOrCancelledError,
)
from temporalio.common import (
    Priority,
    SearchAttributePair,
    TypedSearchAttributes,
    WorkflowIDConflictPolicy,
)
from temporalio.service import RPCError

from activities.messages import DeletionInput, Selection
from callmemory.background import Background
from callmemory.calls.call import Call, CallStatus
from callmemory.calls.consent import Answers
from callmemory.calls.lifecycle import RESEND_AFTER, RESEND_HEARD_AFTER
from callmemory.deletion.state import Deletion
from callmemory.errors import CallMemoryError
from callmemory.service import Service
from callmemory.tenants.tenant import Tenant
from callmemory.values import now
from workflows.call import CallInput, CallWorkflow, ConsentChange, Phase
from workflows.deletion import DeletionWorkflow
from workflows.names import PHASE, TENANT, Queues, call_workflow_id, deletion_workflow_id

logger = logging.getLogger(__name__)

_RPC_TIMEOUT = timedelta(seconds=3)
_NUDGE_EVERY_SECONDS = 1
_NUDGES_AT_ONCE = 50
_LIVE_PRIORITY, _IMPORT_PRIORITY = 2, 4
# The client raises RuntimeError when its first connection fails.
_UNREACHED = (RPCError, RuntimeError, TimeoutError, WorkflowUpdateRPCTimeoutOrCancelledError)


class Dispatch:
    def __init__(self, service: Service, client: Client) -> None:
        self._service = service
        self._client = client
        self._queues = Queues(service.settings.task_queue)
        self._background = Background()

    def start(self) -> None:
        self._background.start(self._keep_nudging())

    async def aclose(self) -> None:
        await self._background.close()

    async def select(
        self, tenant: Tenant, call: Call, *, first: bool, seconds: float
    ) -> Selection | None:
        """Have the call's workflow verify the caller and choose memories. None if it is late."""
        start = WithStartWorkflowOperation(
            CallWorkflow.run, self._input(tenant, call, seconds), **self._call_options(tenant, call)
        )
        update = CallWorkflow.prepare if first else CallWorkflow.verify
        try:
            async with asyncio.timeout(seconds):
                return await self._client.execute_update_with_start_workflow(
                    update, start_workflow_operation=start, rpc_timeout=timedelta(seconds=seconds)
                )
        except (*_UNREACHED, WorkflowUpdateFailedError):
            # The SDK leaves the same error here too, and asyncio logs one that nobody takes.
            self._background.start(_reached(start.workflow_handle()))
            return None

    def tell_call(self, tenant: Tenant, call: Call) -> None:
        if call.status is CallStatus.CONSOLIDATING:
            self._background.start(self._send_call(tenant, call))

    def tell_consent(self, call: Call, answers: Answers) -> None:
        granted = [name for name, agreed in answers.given.items() if agreed]
        change = ConsentChange(granted, sorted(answers.given.keys() - granted))
        handle = self._client.get_workflow_handle(call_workflow_id(call.ref))
        self._background.start(_reached(handle.signal(CallWorkflow.consent_changed, change)))

    def tell_deletion(self, tenant: Tenant, deletion: Deletion) -> None:
        self._background.start(self._send_deletion(tenant, deletion))

    async def _send_call(self, tenant: Tenant, call: Call) -> bool:
        signal = None if call.status is CallStatus.LIVE else "retry" if call.failure else "end"
        seconds = self._service.settings.prepare_deadline_ms / 1000
        return await _reached(
            self._client.start_workflow(
                CallWorkflow.run,
                self._input(tenant, call, seconds),
                start_signal=signal,
                **self._call_options(tenant, call),
            )
        )

    async def _send_deletion(self, tenant: Tenant, deletion: Deletion) -> bool:
        return await _reached(
            self._client.start_workflow(
                DeletionWorkflow.run,
                DeletionInput(deletion.id),
                id=deletion.plan.workflow_id or deletion_workflow_id(deletion.id),
                task_queue=self._queues.deletions,
                start_signal="wake",
                static_summary=f"Deletion, scope: {deletion.plan.erasure.scope}",
                **_common_options(tenant, "fence", _LIVE_PRIORITY),
            )
        )

    def _input(self, tenant: Tenant, call: Call, seconds: float) -> CallInput:
        # The rest of the time is for the way there and back.
        retrieval = min(0.6 * seconds, self._service.settings.recall_deadline_ms / 1000)
        return CallInput(call.ref, self._queues.model, tenant.policy.idle_minutes * 60, retrieval)

    def _call_options(self, tenant: Tenant, call: Call) -> dict[str, Any]:
        return {
            "id": call_workflow_id(call.ref),
            "task_queue": self._queues.model if call.imported else self._queues.calls,
            "static_summary": "Imported call" if call.imported else "Call",
            **_common_options(
                tenant, Phase.PREPARE, _IMPORT_PRIORITY if call.imported else _LIVE_PRIORITY
            ),
        }

    async def _keep_nudging(self) -> None:
        while True:
            busy = False
            try:
                busy = await self._nudge()
            except CallMemoryError as error:
                logger.warning("Unsent work cannot be read", exc_info=error)
            await asyncio.sleep(0 if busy else _NUDGE_EVERY_SECONDS)

    async def _nudge(self) -> bool:
        """Whether there may be more to do at once."""
        async with self._service.database.write() as records:
            again_at = now() + RESEND_AFTER + _RPC_TIMEOUT
            calls = await records.calls.take_due(again_at, _NUDGES_AT_ONCE)
            deletions = await records.deletions.take_due(again_at, _NUDGES_AT_ONCE)
        if not calls and not deletions:
            return False
        tenant = self._service.access.tenant
        sends = [self._send_call(await tenant(call.tenant_id), call) for call in calls]
        sends += [self._send_deletion(await tenant(d.tenant_id), d) for d in deletions]
        reached = await asyncio.gather(*sends)
        if not all(reached):
            logger.warning("Temporal is not answering", extra={"count": reached.count(False)})
            return False
        async with self._service.database.write() as records:
            await records.calls.postpone(calls, again_at, now() + RESEND_HEARD_AFTER)
            await records.deletions.postpone(deletions, again_at, now() + RESEND_HEARD_AFTER)
        return True


def _common_options(tenant: Tenant, phase: str, priority: int) -> dict[str, Any]:
    attributes = [SearchAttributePair(TENANT, tenant.name), SearchAttributePair(PHASE, phase)]
    return {
        "id_conflict_policy": WorkflowIDConflictPolicy.USE_EXISTING,
        "search_attributes": TypedSearchAttributes(attributes),
        "priority": Priority(priority_key=priority, fairness_key=tenant.id),
    }


async def _reached(request: Awaitable[object]) -> bool:
    try:
        await asyncio.wait_for(request, _RPC_TIMEOUT.total_seconds())
    except _UNREACHED:
        return False
    return True
