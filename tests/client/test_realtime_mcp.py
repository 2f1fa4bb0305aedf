"""The example, through OpenAI's SDK. The stand-in for its server is a real MCP client."""

import asyncio
import json

from openai import AsyncOpenAI
from websockets.asyncio.server import serve

from callmemory_client import FORGET_TOOL, RECALL_TOOL
from tests.client.test_realtime import CLIENT_EVENT, done, event
from tests.support.mcp import connected


class Vendor:
    def __init__(self, socket):
        self.socket, self.session = socket, {}

    async def until_asked_to_respond(self):
        while True:
            received = CLIENT_EVENT.validate_json(await self.socket.recv())
            if received.type == "response.create":
                return
            self.session |= {name: value for name, value in received.session if value}

    async def use(self, name, arguments):
        """The response is done before its tool is."""
        (tool,) = self.session["tools"]
        assert not tool.model_extra
        item = {"type": "mcp_call", "id": name, "name": name, "server_label": tool.server_label}
        item["arguments"] = json.dumps(arguments)
        place = {"response_id": "response", "output_index": 0}
        await self.send(event("response.output_item.added", item=item, **place), done(item))
        async with connected(tool.server_url, tool.headers) as client:
            item["output"] = (await client.call_tool(name, arguments)).content[0].text
        await self.send(event("response.output_item.done", item=item, **place))
        await self.until_asked_to_respond()
        return item["output"]

    async def send(self, *events):
        for given in events:
            await self.socket.send(json.dumps(given))


async def test_the_platform_recalls_and_forgets_by_itself(
    example, memory, quick_api, patient_calls
):
    await memory.set_consent("maria", {"memory": True})
    await memory.add_memories("maria", "Is allergic to peanuts", "Owns a violin")
    seen = {}

    async def session(socket):
        vendor = Vendor(socket)
        await vendor.until_asked_to_respond()
        seen["greeting"] = vendor.session["instructions"]
        seen["recall"] = await vendor.use(RECALL_TOOL["name"], {"query": "allergies"})
        await vendor.use(FORGET_TOOL["name"], {"about": "peanuts"})
        seen["afterwards"] = vendor.session["instructions"]

    async with asyncio.timeout(60), serve(session, "127.0.0.1", 0) as server:
        address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        urls = {"base_url": f"http://{address}", "websocket_base_url": f"ws://{address}"}
        async with AsyncOpenAI(api_key="key", **urls) as openai:
            answer = example("openai_realtime_mcp")["answer"]
            await answer(memory, openai, "rtc_1", "maria", f"{quick_api.url}/mcp")

    assert [step for step, text in seen.items() if "peanuts" in text] == ["greeting", "recall"]
    assert "violin" in seen["afterwards"]
    assert await quick_api.texts("maria") == ["Owns a violin"]
