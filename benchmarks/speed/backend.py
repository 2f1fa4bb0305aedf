"""A voice backend that uses the Python client, on an installation of either shape."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Literal

from benchmarks.harness.lab import TENANT, Deployment
from benchmarks.harness.model import serving_model
from benchmarks.speed.bench import USUAL_MEMORIES, Bench
from benchmarks.speed.model_replies import reply_to
from callmemory.tenants.access import Access
from callmemory_client import Call, CallMemory
from workflows.names import call_workflow_id

Shape = Literal["production", "embedded"]
SHAPES: tuple[Shape, ...] = ("production", "embedded")

_FINISH_SECONDS = 120
_NO_MODEL_LIMIT = {"claude_requests_per_minute": 1_000_000}


class Backend:
    def __init__(
        self, bench: Bench, deployment: Deployment, client: CallMemory, ref: Callable[[str], str]
    ) -> None:
        self.deployment = deployment
        self._bench = bench
        self._client = client
        self._ref = ref

    def ring(self, user: str) -> Call:
        return self._client.call(
            identity={"user_id": user, "method": "login"},
            consent={"memory": True, "transcript": True},
        )

    async def is_greeted(self, call: Call) -> bool:
        context = await call.context()
        return bool(context.memories) and not context.degraded

    async def converse(self, call: Call) -> bool:
        """Twenty turns and the end. Whether anything was learned from them."""
        for turn in self._bench.workload.call():
            if turn["role"] == "tool":
                call.tool_returned(turn["name"], turn["arguments"], turn["result"])
            else:
                (call.agent_said if turn["role"] == "agent" else call.caller_said)(turn["text"])
            await asyncio.sleep(0)
        return await self.finish(call)

    async def finish(self, call: Call) -> bool:
        """Waits on the call's workflow, as the floor does: polling would load the gateway."""
        await call.end()
        workflow = self._bench.lab.temporal.get_workflow_handle(
            call_workflow_id(self._ref(call.id))
        )
        outcome = await asyncio.wait_for(workflow.result(), _FINISH_SECONDS)
        return bool(outcome["actions"].keys() - {"discard"})

    async def whole_call(self, user: str) -> bool:
        is_greeted = await self.is_greeted(call := self.ring(user))
        return await self.converse(call) and is_greeted


@asynccontextmanager
async def open_backend(bench: Bench, shape: Shape, users: Sequence[str]) -> AsyncIterator[Backend]:
    """Production is PostgreSQL, Weaviate and Claude. Embedded is SQLite and what is built in."""
    async with AsyncExitStack() as stack:
        if shape == "production":
            store = await stack.enter_async_context(bench.lab.postgres_store())
            model = await stack.enter_async_context(serving_model(reply_to))
            deploying = bench.deploy(store, "weaviate", settings=_NO_MODEL_LIMIT, variables=model)
        else:
            store = bench.lab.store()
            deploying = bench.deploy(store, "local")
        await bench.seeder.seed(store, users, USUAL_MEMORIES)
        async with store.opened() as database:
            tenant = await Access(database).tenant_named(TENANT)
        deployment = await stack.enter_async_context(deploying)
        client = CallMemory(deployment.url, await store.new_key(TENANT))
        await stack.enter_async_context(client)
        yield Backend(bench, deployment, client, partial(database.keyring.call_ref, tenant.id))
