"""A stand-in for Claude's Messages API, through which a call's replies are scripted."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from benchmarks.datasets.call import Json
from benchmarks.harness.api import Api
from benchmarks.harness.lab import PATIENT, TENANT, Lab
from benchmarks.harness.model import document_in, serving_model
from callmemory.tenants.policy import Policy
from callmemory.values import new_id

Answer = Callable[[Json], Json]
"""From the document that the product sent to the reply."""


@dataclass
class ScriptedModel:
    """A real gateway and worker, which take one call at a time."""

    api: Api = field(init=False)
    exchanges: list[tuple[Json, Json]] = field(default_factory=list)
    """Each request's body, with its reply."""
    _answers: dict[str, Answer] = field(default_factory=dict)

    async def consolidate(
        self, call: Json, first: Json, second: Answer, known: Sequence[str] = ()
    ) -> tuple[Json, list[Json]]:
        """The call's state, and the memories that a new caller has after it."""
        self._answers = {"turns": lambda _: first, "incoming": second}
        user = new_id()
        await self.api.store(user, [{"text": text} for text in known])
        state = await self.api.submit(
            user, call["turns"], call_id=user, started_at=call["started_at"]
        )
        return state, await self.api.memories(user)

    def reply_to(self, body: Json) -> Json:
        document = document_in(body)
        reply = self._answers["incoming" if "incoming" in document else "turns"](document)
        self.exchanges.append((body, reply))
        return reply


@asynccontextmanager
async def scripted_model(lab: Lab) -> AsyncIterator[ScriptedModel]:
    model, store = ScriptedModel(), lab.store()
    async with (
        serving_model(model.reply_to) as variables,
        lab.deploy(store, "local", settings=PATIENT, variables=variables) as deployment,
    ):
        # Redacting a health detail would change a fact, and with it the right verdict.
        await store.new_key(TENANT, Policy(keep_health_details=True))
        model.api = deployment.api
        yield model
