"""What a measure of quality is given."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from benchmarks.datasets.call import Call, Json
from benchmarks.harness.api import Api
from benchmarks.harness.lab import PATIENT, Index, Lab
from callmemory.policy import Policy

Item = TypeVar("Item")

CALLS_AT_ONCE = 4
_QUICK_SAMPLE = 8


@dataclass(frozen=True)
class Trial:
    lab: Lab
    data: Path
    quick: bool
    claude_model: str
    remembered: Path
    """Where to write what was remembered, for people to read."""

    def folder(self, name: str) -> Path:
        return self.data / name

    def some(self, items: Sequence[Item], most: int = _QUICK_SAMPLE) -> Sequence[Item]:
        """All of them, unless the run is quick."""
        return items[:most] if self.quick else items

    @asynccontextmanager
    async def api(
        self, index: Index = "local", *, worker: bool = True, policy: Policy | None = None
    ) -> AsyncIterator[Api]:
        store = await self.lab.store(policy)
        async with self.lab.deploy(store, index, worker=worker, settings=PATIENT) as deployment:
            yield deployment.api


async def replay(api: Api, user: str, call: Call) -> Json:
    """Hold the call as a backend would, and give its state once it is done or has failed."""
    await api.start(user, call_id=call.id, started_at=call.started_at.isoformat())
    await api.say(call.id, call.turns)
    await api.end(call.id)
    return await api.settled(call.id)
