"""Delivers the core's outbox to Temporal, starting each workflow if need be."""

import asyncio
import logging
from collections.abc import Awaitable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from temporalio.client import (
    Client,
    WithStartWorkflowOperation,
    WorkflowFailureError,
    WorkflowQueryFailedError,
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

from activities.messages import (
    CallInput,
    ConsentChange,
    DeletionInput,
    MergeRef,
    TenantRef,
    WriteRef,
)
from callmemory.background import Background
from callmemory.calls.call import Call, CallStatus
from callmemory.calls.consent import Answers
from callmemory.calls.outbox import SEND_TIMEOUT
from callmemory.deletion.state import Deletion
from callmemory.memories.large_writes import LONGEST_WAIT
from callmemory.merging.merge import Merge
from callmemory.recall.serving import Selection
from callmemory.settings import Settings
from callmemory.tenants.tenant import Tenant
from workers.connection import setup_fault
from workers.namespace import pollers
from workflows.call import CallWorkflow
from workflows.deletion import DeletionWorkflow
from workflows.events import EventsWorkflow
from workflows.merge import MergeWorkflow
from workflows.names import (
    PHASE,
    TENANT,
    Phase,
    Queues,
    call_workflow_id,
    deletion_workflow_id,
    events_workflow_id,
    merge_workflow_id,
)
from workflows.write import WriteWorkflow

logger = logging.getLogger(__name__)

_LIVE_PRIORITY, _IMPORT_PRIORITY = 2, 4
_CHECK_WORKER_SECONDS = 5
# The client raises RuntimeError when its first connection fails.
_UNREACHED = (RPCError, RuntimeError, TimeoutError, WorkflowUpdateRPCTimeoutOrCancelledError)


class TemporalWorkflows:
    def __init__(self, settings: Settings, client: Client) -> None:
        self._settings = settings
        self._client = client
        self._queues = Queues(settings.task_queue)
        self._background = Background()

    async def aclose(self) -> None:
        await self._background.close()

    async def prepare(
        self, tenant: Tenant, call: Call, *, first: bool, seconds: float
    ) -> Selection | None:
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
            self._background.start(self._reached(start.workflow_handle()))
            return None

    async def send_consent(self, call: Call, answers: Answers) -> bool:
        granted = [name for name, agreed in answers.given.items() if agreed]
        change = ConsentChange(granted, sorted(answers.given.keys() - granted))
        handle = self._client.get_workflow_handle(call_workflow_id(call.ref))
        return await self._reached(handle.signal(CallWorkflow.consent_changed, change))

    async def send_call(self, tenant: Tenant, call: Call) -> bool:
        signal = None if call.status is CallStatus.LIVE else "retry" if call.failure else "end"
        seconds = self._settings.prepare_deadline_ms / 1000
        return await self._reached(
            self._client.start_workflow(
                CallWorkflow.run,
                self._input(tenant, call, seconds),
                start_signal=signal,
                **self._call_options(tenant, call),
            )
        )

    async def send_merge(self, tenant: Tenant, merge: Merge) -> bool:
        return await self._reached(
            self._client.start_workflow(
                MergeWorkflow.run,
                MergeRef(merge.id),
                id=merge_workflow_id(merge.id),
                task_queue=self._queues.model,
                static_summary="Merge of two users",
                **_common_options(tenant, "reconcile", _IMPORT_PRIORITY),
            )
        )

    async def send_deletion(self, tenant: Tenant, deletion: Deletion) -> bool:
        return await self._reached(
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

    async def carry_out_write(self, tenant: Tenant, write_id: str) -> None:
        with suppress(*_UNREACHED, WorkflowFailureError, WorkflowQueryFailedError):
            async with asyncio.timeout(SEND_TIMEOUT.total_seconds()):
                if not await pollers(self._client, self._queues.long):
                    return None
                handle = await self._client.start_workflow(
                    WriteWorkflow.run,
                    WriteRef(write_id),
                    id=f"write-{write_id}",
                    task_queue=self._queues.long,
                    execution_timeout=LONGEST_WAIT,
                    static_summary="Large write",
                    **_common_options(tenant, Phase.CONSOLIDATE, _LIVE_PRIORITY),
                )
            while True:
                with suppress(TimeoutError):
                    return await asyncio.wait_for(handle.result(), _CHECK_WORKER_SECONDS)
                await asyncio.wait_for(
                    handle.query(WriteWorkflow.has_worker), _CHECK_WORKER_SECONDS
                )

    async def send_events(self, tenant: Tenant) -> bool:
        return await self._reached(
            self._client.start_workflow(
                EventsWorkflow.run,
                TenantRef(tenant.id),
                id=events_workflow_id(tenant.id),
                task_queue=self._queues.events,
                static_summary="Events",
                **_common_options(tenant, "deliver", _LIVE_PRIORITY),
            )
        )

    def _input(self, tenant: Tenant, call: Call, seconds: float) -> CallInput:
        # The rest of the time is for the way there and back.
        retrieval = min(0.6 * seconds, self._settings.recall_deadline_ms / 1000)
        return CallInput(call.ref, self._queues.model, tenant.policy.idle_minutes * 60, retrieval)

    def _call_options(self, tenant: Tenant, call: Call) -> dict[str, Any]:
        phase = Phase.CONVERSE if call.status is CallStatus.LIVE else Phase.CONSOLIDATE
        return {
            "id": call_workflow_id(call.ref),
            "task_queue": self._queues.model if call.imported else self._queues.calls,
            "static_summary": "Imported call" if call.imported else "Call",
            **_common_options(tenant, phase, _IMPORT_PRIORITY if call.imported else _LIVE_PRIORITY),
        }

    async def _reached(self, request: Awaitable[object]) -> bool:
        try:
            await asyncio.wait_for(request, SEND_TIMEOUT.total_seconds())
        except _UNREACHED as error:
            if fault := setup_fault(error, self._settings):
                logger.error("Temporal refuses this gateway", exc_info=fault)
            return False
        return True


def _common_options(tenant: Tenant, phase: str, priority: int) -> dict[str, Any]:
    attributes = [SearchAttributePair(TENANT, tenant.name), SearchAttributePair(PHASE, phase)]
    return {
        "id_conflict_policy": WorkflowIDConflictPolicy.USE_EXISTING,
        "search_attributes": TypedSearchAttributes(attributes),
        "priority": Priority(priority_key=priority, fairness_key=tenant.id),
    }
