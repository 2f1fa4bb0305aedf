"""Checks of Temporal, and of what workers set up in it."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode

from callmemory.errors import SetupError, UnavailableError
from callmemory.settings import Settings
from workers.connection import connect, setup_fault
from workers.namespace import pollers
from workflows.names import SEARCH_ATTRIBUTES, Queues

_START_A_WORKER = "Start `callmemory worker`"


async def namespace(settings: Settings) -> str:
    async with _client(settings):
        return f"{settings.temporal_address}, namespace {settings.temporal_namespace}."


async def search_attributes(settings: Settings) -> str:
    names = " and ".join(SEARCH_ATTRIBUTES)
    missing = f"{names} are missing. {_START_A_WORKER}, or add them as Keyword attributes."
    async with _client(settings, {RPCStatusCode.INVALID_ARGUMENT: missing}) as client:
        await client.count_workflows(" AND ".join(f"{n} = 'none'" for n in SEARCH_ATTRIBUTES))
    return f"{names} can be searched."


async def workers(settings: Settings) -> str:
    queues = Queues(settings.task_queue)
    async with _client(settings) as client:
        polling = {
            queue: len(set(await pollers(client, queue)))
            for queue in (queues.calls, queues.model, queues.long, queues.deletions, queues.events)
        }
    if idle := [queue for queue, count in polling.items() if not count]:
        raise SetupError(
            "no_worker",
            f"None polls {', '.join(idle)}. {_START_A_WORKER} with the same CALLMEMORY_TASK_QUEUE.",
        )
    return f"Lately polling: {', '.join(f'{n} on {queue}' for queue, n in polling.items())}."


async def retention(settings: Settings) -> str:
    name = Queues(settings.task_queue).retention_schedule
    missing = f"There is no schedule {name}. {_START_A_WORKER}, which makes it."
    async with _client(settings, {RPCStatusCode.NOT_FOUND: missing}) as client:
        described = await client.get_schedule_handle(name).describe()
    if described.schedule.state.paused:
        raise SetupError("schedule_paused", f"{name} is paused. Unpause it in the Temporal UI.")
    return f"The schedule {name} is active."


@asynccontextmanager
async def _client(
    settings: Settings, meanings: Mapping[RPCStatusCode, str] | None = None
) -> AsyncIterator[Client]:
    """A client whose namespace exists. `meanings` words the failures of what is done with it."""
    try:
        client = await connect(settings)
        request = DescribeNamespaceRequest(namespace=settings.temporal_namespace)
        await client.workflow_service.describe_namespace(request)
        yield client
    except (RPCError, RuntimeError) as error:
        raise setup_fault(error, settings) or _meaning_of(error, settings, meanings or {}) from None


def _meaning_of(
    error: Exception, settings: Settings, meanings: Mapping[RPCStatusCode, str]
) -> SetupError | UnavailableError:
    if not isinstance(error, RPCError):
        message = f"No connection could be made to {settings.temporal_address}."
        return UnavailableError("temporal_unreachable", message)
    if error.status in meanings:
        return SetupError("temporal_not_set_up", meanings[error.status])
    return UnavailableError("temporal_failed", f"Temporal answered {error.status.name}.")
