"""What a measure of quality is given."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from benchmarks.datasets.call import Call, Json
from benchmarks.harness.api import Api
from benchmarks.harness.lab import PATIENT, Deployment, Index, Lab, Store
from callmemory.tenants.policy import Policy
from callmemory.values import new_id

Item = TypeVar("Item")

CALLS_AT_ONCE = 4
_QUICK_SAMPLE = 8


@dataclass(frozen=True)
class Trial:
    lab: Lab
    data: Path
    quick: bool
    model_name: str
    remembered: Path
    """Where to write what was remembered, for people to read."""
    _deployments: dict[Index, Deployment] = field(default_factory=dict)
    _running: AsyncExitStack = field(default_factory=AsyncExitStack)

    def folder(self, name: str) -> Path:
        return self.data / name

    def some(self, items: Sequence[Item], most: int = _QUICK_SAMPLE) -> Sequence[Item]:
        """All of them, unless the run is quick."""
        return items[:most] if self.quick else items

    @asynccontextmanager
    async def api(self, index: Index = "local", policy: Policy | None = None) -> AsyncIterator[Api]:
        """A new tenant of that index's deployment, which is started when it is first wanted."""
        if index not in self._deployments:
            deploying = self.lab.deploy(self.lab.store(), index, settings=PATIENT)
            self._deployments[index] = await self._running.enter_async_context(deploying)
        deployment = self._deployments[index]
        key = await deployment.store.new_key(new_id(), policy)
        async with aclosing(Api(deployment.url, key)) as api:
            yield api

    def store(self, index: Index) -> Store:
        return self._deployments[index].store

    async def aclose(self) -> None:
        await self._running.aclose()


async def replay(api: Api, user: str, call: Call) -> Json:
    """Hold the call as a backend would, and give its state once it is done or has failed."""
    await api.start(user, call_id=call.id, started_at=call.started_at.isoformat())
    await api.say(call.id, call.turns)
    await api.end(call.id)
    return await api.settled(call.id)
