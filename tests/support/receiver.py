"""A tenant's receiver on loopback, which takes only what the Standard Webhooks library verifies."""

import base64
import secrets
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.test_utils import TestServer
from standardwebhooks import Webhook

from tests.support.stack import eventually


def new_secret():
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


class Receiver:
    """Set `answer` to an async function of the request, to answer other than with 204."""

    def __init__(self, **tls):
        self.secret, self.answer = new_secret(), None
        self.events, self.wire = [], []
        self._tls = tls
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._receive)
        self._server = TestServer(app)

    async def __aenter__(self):
        await self._server.start_server(**self._tls)
        self.policy = {"url": str(self._server.make_url("/events")), "secret": self.secret}
        return self

    async def __aexit__(self, *_):
        await self._server.close()

    async def got(self, kind, count=1):
        """The `data` of the events of this type, once there are that many."""

        async def enough():
            found = [event["data"] for event in self.events if event["type"] == kind]
            return len(found) >= count and found

        return await eventually(enough)

    async def _receive(self, request):
        body = await request.text()
        self.wire.append(f"{request.path_qs} {dict(request.headers)} {body}")
        event = Webhook(self.secret).verify(body, dict(request.headers))
        assert event["data"]["event_id"] == request.headers["webhook-id"]
        self.events.append(event)
        return await self.answer(request) if self.answer else web.Response(status=204)


@asynccontextmanager
async def subscribed(stack, api, policy=None, **events):
    async with Receiver() as receiver:
        await stack.apply_policy(api, {"events": receiver.policy | events, **(policy or {})})
        try:
            yield receiver
        finally:
            await stack.apply_policy(api, {})  # No retry may go to a port that we have given up.
