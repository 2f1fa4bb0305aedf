"""A stand-in for Claude's Messages API on loopback, which answers at once."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web

from benchmarks.datasets.call import Json
from workers.embedded.ports import LOOPBACK


def document_in(body: Json) -> Json:
    """What the product sent: `turns` in a call's first request, and `incoming` in its second."""
    document: Json = json.loads(body["messages"][0]["content"])
    return document


@asynccontextmanager
async def serving_model(reply_to: Callable[[Json], Json]) -> AsyncIterator[dict[str, str]]:
    """`reply_to` is given each request's body. Yields the variables that lead a process here."""

    async def serve(request: web.Request) -> web.Response:
        reply = reply_to(await request.json())
        return web.json_response(
            {
                "content": [{"type": "text", "text": json.dumps(reply)}],
                "stop_reason": "end_turn",
                "usage": {"input_tokens": 0, "output_tokens": 0},
            }
        )

    app = web.Application()
    app.router.add_post("/v1/messages", serve)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, LOOPBACK, 0).start()
        yield {
            "CALLMEMORY_EXTRACTOR": "claude",
            "CALLMEMORY_CLAUDE_PROVIDER": "anthropic",
            "ANTHROPIC_API_KEY": "made-up",
            "ANTHROPIC_BASE_URL": f"http://{LOOPBACK}:{runner.addresses[0][1]}",
        }
    finally:
        await runner.cleanup()
