"""The worker: three task queues, served from one process."""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta
from functools import partial

from temporalio.client import Client
from temporalio.service import RPCError
from temporalio.worker import Worker
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions
from tenacity import AsyncRetrying, retry_if_exception_type, wait_exponential

from activities.consolidation import ConsolidationActivities
from activities.deletion import DeletionActivities
from activities.identity import IdentityActivities
from activities.retrieval import RetrievalActivities
from callmemory.service import Service
from callmemory.settings import Settings
from workers.connection import connect
from workers.heartbeats import Heartbeats
from workers.namespace import ensure_retention_schedule, ensure_search_attributes
from workflows.call import CallWorkflow
from workflows.deletion import DeletionWorkflow
from workflows.names import Queues
from workflows.retention import RetentionWorkflow

logger = logging.getLogger(__name__)

_FINISH_WITHIN = timedelta(seconds=10)
# How long a live call's next message waits for the worker that had it, should that one have died.
_STICKY_WAIT = timedelta(seconds=1)
_CONSOLIDATIONS_AT_ONCE = {"claude": 32, "builtin": 4}


async def connect_when_up(settings: Settings) -> Client:
    """Wait for Temporal, and set the namespace up."""

    async def attempt() -> Client:
        client = await connect(settings)
        await ensure_search_attributes(client)
        await ensure_retention_schedule(client, settings)
        return client

    client: Client = await AsyncRetrying(
        retry=retry_if_exception_type((RPCError, RuntimeError)),  # RuntimeError: no connection
        wait=wait_exponential(0.2, max=5),
        before_sleep=lambda _: logger.warning(
            "Waiting for Temporal", extra={"address": settings.temporal_address}
        ),
    )(attempt)
    return client


@asynccontextmanager
async def serving_queues(service: Service, client: Client) -> AsyncIterator[None]:
    """On the way out, running activities get a few seconds to finish."""
    async with AsyncExitStack() as stack:
        for worker in _workers(service, client):
            await stack.enter_async_context(worker)
        yield


def _workers(service: Service, client: Client) -> list[Worker]:
    settings, queues = service.settings, Queues(service.settings.task_queue)
    identity, retrieval = IdentityActivities(service), RetrievalActivities(service)
    consolidation, deletion = ConsolidationActivities(service), DeletionActivities(service)
    local_steps: list[Callable[..., object]] = [
        identity.verify_identity,
        identity.end_if_idle,
        retrieval.retrieve_context,
        retrieval.index_memories,
        consolidation.record_failure,
        consolidation.reopen_call,
        consolidation.abandon_call,
    ]
    worker = partial(
        Worker,
        client,
        interceptors=[Heartbeats()],
        graceful_shutdown_timeout=_FINISH_WITHIN,
        sticky_queue_schedule_to_start_timeout=_STICKY_WAIT,
        # The workflow modules keep no state, so importing them afresh for each call buys nothing.
        workflow_runner=SandboxedWorkflowRunner(
            restrictions=SandboxRestrictions.default.with_passthrough_modules("workflows")
        ),
    )
    return [
        worker(
            task_queue=queues.calls,
            workflows=[CallWorkflow],
            activities=local_steps,
            no_remote_activities=True,
        ),
        worker(
            task_queue=queues.model,
            workflows=[CallWorkflow],  # for calls that arrive whole
            activities=[*local_steps, consolidation.extract_facts, consolidation.reconcile_facts],
            max_concurrent_activities=_CONSOLIDATIONS_AT_ONCE[
                "claude" if settings.uses_claude else "builtin"
            ],
            max_task_queue_activities_per_second=(
                settings.claude_requests_per_minute / 60 if settings.uses_claude else None
            ),
            disable_eager_activity_execution=True,  # which would slip past the rate limit
        ),
        worker(
            task_queue=queues.deletions,
            workflows=[DeletionWorkflow, RetentionWorkflow],
            activities=[
                deletion.raise_fence,
                deletion.pass_hold,
                deletion.lift_fence,
                deletion.destroy,
                deletion.verify_gone,
                deletion.issue_receipt,
                deletion.sweep_records,
                deletion.sweep_shards,
            ],
            max_concurrent_activities=16,
        ),
    ]
