"""What callmemory needs in its Temporal namespace: two search attributes and a schedule."""

from datetime import timedelta

from temporalio.api.enums.v1 import IndexedValueType, TaskQueueType
from temporalio.api.operatorservice.v1 import AddSearchAttributesRequest
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import (
    Client,
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    ScheduleIntervalSpec,
    ScheduleSpec,
    ScheduleUpdate,
    ScheduleUpdateInput,
)
from temporalio.service import RPCError, RPCStatusCode

from callmemory.errors import SetupError
from callmemory.settings import Settings
from workflows.names import SEARCH_ATTRIBUTES, Queues
from workflows.retention import RetentionWorkflow


async def ensure_search_attributes(client: Client) -> None:
    # Asked by a query, since Temporal Cloud closes the operator service to its users.
    missing = [name for name in SEARCH_ATTRIBUTES if not await _is_searchable(client, name)]
    if not missing:
        return
    keywords = dict.fromkeys(missing, IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD)
    try:
        await client.operator_service.add_search_attributes(
            AddSearchAttributesRequest(namespace=client.namespace, search_attributes=keywords)
        )
    except RPCError as error:
        if error.status in {RPCStatusCode.PERMISSION_DENIED, RPCStatusCode.UNIMPLEMENTED}:
            remedy = f"Add the Keyword search attributes {' and '.join(missing)} to the namespace."
            raise SetupError("search_attributes_missing", remedy) from None
        if error.status is not RPCStatusCode.ALREADY_EXISTS:
            raise


async def _is_searchable(client: Client, name: str) -> bool:
    try:
        await client.count_workflows(f"{name} = 'none'")
    except RPCError as error:
        if error.status is RPCStatusCode.INVALID_ARGUMENT:
            return False
        raise
    return True


async def ensure_retention_schedule(client: Client, settings: Settings) -> None:
    queues = Queues(settings.task_queue)
    name = queues.retention_schedule
    spec = ScheduleSpec(intervals=[ScheduleIntervalSpec(timedelta(minutes=settings.sweep_minutes))])
    sweep = ScheduleActionStartWorkflow(
        RetentionWorkflow.run,
        id=name,
        task_queue=queues.deletions,
        static_summary="Retention sweep",
    )

    def with_our_interval(current: ScheduleUpdateInput) -> ScheduleUpdate | None:
        schedule = current.description.schedule
        if [i.every for i in schedule.spec.intervals] == [i.every for i in spec.intervals]:
            return None
        return ScheduleUpdate(Schedule(sweep, spec, state=schedule.state))

    try:
        await client.create_schedule(name, Schedule(sweep, spec))
    except ScheduleAlreadyRunningError:
        await client.get_schedule_handle(name).update(with_our_interval)


async def pollers(client: Client, queue: str) -> list[str]:
    """The workers that have lately asked for this queue's workflow tasks, as PID@HOST."""
    request = DescribeTaskQueueRequest(
        namespace=client.namespace,
        task_queue=TaskQueue(name=queue),
        task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
    )
    return [
        poller.identity
        for poller in (await client.workflow_service.describe_task_queue(request)).pollers
    ]
