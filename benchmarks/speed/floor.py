"""Bare Temporal: the steps of workflows/call.py, with nothing in them.

As a program, it is the worker that runs them.
"""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from uuid import uuid4

import uvloop
from temporalio import activity, workflow
from temporalio.client import Client, WithStartWorkflowOperation, WorkflowHandle
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.worker import Worker

from benchmarks.harness.lab import Lab

_TIMEOUT = timedelta(seconds=30)


@activity.defn
async def nothing() -> None:
    pass


@workflow.defn(sandboxed=False)
class BareCall:
    def __init__(self) -> None:
        self._prepared = self._ended = False

    @workflow.run
    async def run(self) -> None:
        for _ in ("verify", "retrieve"):
            await workflow.execute_local_activity(nothing, start_to_close_timeout=_TIMEOUT)
        self._prepared = True
        await workflow.wait_condition(lambda: self._ended)
        for _ in ("extract", "reconcile"):
            await workflow.execute_activity(nothing, start_to_close_timeout=_TIMEOUT)
        await workflow.execute_local_activity(nothing, start_to_close_timeout=_TIMEOUT)  # index

    @workflow.update
    async def prepare(self) -> None:
        await workflow.wait_condition(lambda: self._prepared)

    @workflow.signal
    def end(self) -> None:
        self._ended = True


Handle = WorkflowHandle[BareCall, None]


class Floor:
    def __init__(self, client: Client, queue: str) -> None:
        self._client = client
        self._queue = queue

    async def prepare(self) -> Handle:
        start = WithStartWorkflowOperation(
            BareCall.run,
            id=f"floor-{uuid4()}",
            task_queue=self._queue,
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
        )
        await self._client.execute_update_with_start_workflow(
            BareCall.prepare, start_workflow_operation=start
        )
        return await start.workflow_handle()

    async def finish(self, call: Handle) -> None:
        await call.signal(BareCall.end)
        await call.result()


@asynccontextmanager
async def open_floor(lab: Lab) -> AsyncIterator[Floor]:
    queue = f"floor-{uuid4()}"
    async with lab.python(queue, __name__, lab.temporal_address, queue) as worker:
        await lab.wait_for_worker(worker, queue)
        yield Floor(lab.temporal, queue)


async def _work(address: str, queue: str) -> None:
    client = await Client.connect(address)
    await Worker(client, task_queue=queue, workflows=[BareCall], activities=[nothing]).run()


if __name__ == "__main__":
    uvloop.run(_work(*sys.argv[1:]))
