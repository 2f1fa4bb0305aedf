"""A stand-in for Claude's Messages API, through which a call's replies are scripted."""

import json
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aiohttp import web

from benchmarks.datasets.call import Json
from benchmarks.harness.api import Api
from benchmarks.harness.lab import PATIENT, TENANT, Lab
from callmemory.tenants.policy import Policy
from callmemory.values import new_id
from workers.embedded.ports import LOOPBACK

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

    async def serve(self, request: web.Request) -> web.Response:
        body = await request.json()
        document = json.loads(body["messages"][0]["content"])
        reply = self._answers["incoming" if "incoming" in document else "turns"](document)
        self.exchanges.append((body, reply))
        return web.json_response(
            {
                "content": [{"type": "text", "text": json.dumps(reply)}],
                "stop_reason": "end_turn",
                "usage": {"input_tokens": 0, "output_tokens": 0},
            }
        )


@asynccontextmanager
async def scripted_model(lab: Lab) -> AsyncIterator[ScriptedModel]:
    model, app = ScriptedModel(), web.Application()
    app.router.add_post("/v1/messages", model.serve)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, LOOPBACK, 0).start()
        variables = {
            "ANTHROPIC_API_KEY": "made-up",
            "ANTHROPIC_BASE_URL": f"http://{LOOPBACK}:{runner.addresses[0][1]}",
        }
        settings = {**PATIENT, "extractor": "claude", "claude_provider": "anthropic"}
        store = lab.store()
        async with lab.deploy(store, "local", settings=settings, variables=variables) as deployment:
            # Redacting a health detail would change a fact, and with it the right verdict.
            await store.new_key(TENANT, Policy(keep_health_details=True))
            model.api = deployment.api
            yield model
    finally:
        await runner.cleanup()
