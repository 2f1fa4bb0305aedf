"""The worker: its task queues, served from one process."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta
from importlib.metadata import version
from typing import Any

from temporalio.client import Client
from temporalio.service import RPCError
from temporalio.worker import Worker
from tenacity import AsyncRetrying, retry_if_exception_type, wait_exponential

from activities.consolidation import ConsolidationActivities
from activities.deletion import DeletionActivities
from activities.events import EventActivities
from activities.identity import IdentityActivities
from activities.merging import MergeActivities
from activities.retrieval import RetrievalActivities
from callmemory.events.sender import TENANTS_AT_ONCE
from callmemory.service import Service
from callmemory.settings import Settings
from workers.connection import connect, setup_fault
from workers.heartbeats import Heartbeats
from workers.namespace import ensure_retention_schedule, ensure_search_attributes
from workers.queues import Queue
from workflows.call import CallWorkflow
from workflows.deletion import DeletionWorkflow
from workflows.events import EventsWorkflow
from workflows.merge import MergeWorkflow
from workflows.names import Queues
from workflows.retention import RetentionWorkflow
from workflows.write import WriteWorkflow

logger = logging.getLogger(__name__)

_FINISH_WITHIN = timedelta(seconds=10)
# How long a live call's next message waits for the worker that had it, should that one have died.
_STICKY_WAIT = timedelta(seconds=1)
# Those with a model mostly wait for it. Whatever the extractor, one at a time computes.
_CONSOLIDATIONS_AT_ONCE = {"claude": 32, "openai": 8, "builtin": 2}
_LONG_STEPS_AT_ONCE = {"claude": 32, "openai": 4, "builtin": 1}
_REQUESTS_PER_CALL = 2
_SHARD_CHECKS_AT_ONCE = 4
_DELETION_STEPS_AT_ONCE = 16


async def connect_when_up(settings: Settings) -> Client:
    """Wait for Temporal, and set the namespace up. A wrong namespace or key is not waited for."""

    async def attempt() -> Client:
        try:
            client = await connect(settings)
            await ensure_search_attributes(client)
            await ensure_retention_schedule(client, settings)
        except (RPCError, RuntimeError) as error:
            raise setup_fault(error, settings) or error from None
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
async def serving_queues(
    service: Service, client: Client, queues: Collection[Queue] = tuple(Queue)
) -> AsyncIterator[None]:
    """On the way out, running activities get a few seconds to finish."""
    options = {
        Queue.CALLS: _calls_queue,
        Queue.MODEL: _model_queue,
        Queue.LONG: _long_queue,
        Queue.DELETIONS: _deletions_queue,
        Queue.EVENTS: _events_queue,
    }
    async with AsyncExitStack() as stack:
        workers = [
            await stack.enter_async_context(_worker(client, **options[queue](service)))
            for queue in set(queues)
        ]
        try:
            yield
        finally:
            await asyncio.gather(*(worker.shutdown() for worker in workers))


def _worker(client: Client, **queue: Any) -> Worker:
    return Worker(
        client,
        # Left out, it is a hash of every loaded module, which takes a second.
        build_id=f"callmemory-{version('callmemory')}",
        interceptors=[Heartbeats()],
        graceful_shutdown_timeout=_FINISH_WITHIN,
        sticky_queue_schedule_to_start_timeout=_STICKY_WAIT,
        **queue,
    )


def _calls_queue(service: Service) -> dict[str, Any]:
    return {
        "task_queue": Queues(service.settings.task_queue).calls,
        "workflows": [CallWorkflow],
        "activities": _local_steps(service),
        "max_concurrent_activities": _SHARD_CHECKS_AT_ONCE,
        "no_remote_activities": service.settings.index == "local",
    }


def _model_queue(service: Service) -> dict[str, Any]:
    settings, steps = service.settings, ConsolidationActivities(service)
    extractor = settings.chosen_extractor
    calls_per_second = settings.claude_requests_per_minute / 60 / _REQUESTS_PER_CALL
    return {
        "task_queue": Queues(settings.task_queue).model,
        "workflows": [CallWorkflow, MergeWorkflow],  # the first for calls that arrive whole
        "activities": [
            *_local_steps(service),
            steps.consolidate_call,
            steps.extract_facts,
            steps.reconcile_facts,
            MergeActivities(service).reconcile_merged,
        ],
        "max_concurrent_activities": _CONSOLIDATIONS_AT_ONCE[extractor],
        "max_task_queue_activities_per_second": calls_per_second if extractor == "claude" else None,
        "disable_eager_activity_execution": True,  # which would slip past the rate limit
    }


def _long_queue(service: Service) -> dict[str, Any]:
    steps = ConsolidationActivities(service)
    return {
        "task_queue": Queues(service.settings.task_queue).long,
        "workflows": [WriteWorkflow],
        "activities": [steps.extract_facts, steps.reconcile_facts, steps.write_memories],
        "max_concurrent_activities": _LONG_STEPS_AT_ONCE[service.settings.chosen_extractor],
        "disable_eager_activity_execution": True,  # which would go before a waiting tenant
    }


def _deletions_queue(service: Service) -> dict[str, Any]:
    steps = DeletionActivities(service)
    saga = [steps.raise_fence, steps.pass_hold, steps.grace_seconds_left, steps.lift_fence]
    destruction = [steps.destroy, steps.verify_gone, steps.issue_receipt]
    return {
        "task_queue": Queues(service.settings.task_queue).deletions,
        "workflows": [DeletionWorkflow, RetentionWorkflow],
        "activities": [*saga, *destruction, steps.sweep_records, steps.sweep_shards],
        "max_concurrent_activities": _DELETION_STEPS_AT_ONCE,
    }


def _events_queue(service: Service) -> dict[str, Any]:
    return {
        "task_queue": Queues(service.settings.task_queue).events,
        "workflows": [EventsWorkflow],
        "activities": [EventActivities(service).deliver_events],
        "max_concurrent_activities": TENANTS_AT_ONCE,
    }


def _local_steps(service: Service) -> list[Callable[..., object]]:
    identity, retrieval = IdentityActivities(service), RetrievalActivities(service)
    consolidation = ConsolidationActivities(service)
    return [
        identity.verify_identity,
        identity.end_if_idle,
        retrieval.retrieve_context,
        retrieval.index_memories,
        consolidation.record_failure,
        consolidation.reopen_call,
        consolidation.abandon_call,
    ]
