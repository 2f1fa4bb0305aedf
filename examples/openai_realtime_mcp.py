"""OpenAI Realtime uses memory's tools itself, through the gateway's MCP endpoint."""

from openai import AsyncOpenAI

from callmemory_client import RECALL_TOOL, CallMemory
from callmemory_client.realtime import RealtimeMemory

PROMPT = "You take bookings for a restaurant. Greet the caller, and keep your replies short."
# Without it the server never says what the caller said.
TRANSCRIBE = {"input": {"transcription": {"model": "gpt-transcribe"}}}


def remote_tools(url: str, call_token: str) -> dict[str, object]:
    return {
        "type": "mcp",
        "server_label": "callmemory",
        "server_url": url,
        "headers": {"Authorization": f"Bearer {call_token}"},
        "require_approval": "never",
    }


async def answer(
    memory: CallMemory, openai: AsyncOpenAI, call_id: str, user_id: str, mcp_url: str
) -> None:
    """`user_id` is someone whom you have verified. OpenAI must be able to reach `mcp_url`."""
    identity = {"user_id": user_id, "method": "ivr_pin"}
    async with (
        memory.call(call_id=call_id, identity=identity, token_grants=["forget", "consent"]) as call,
        openai.realtime.connect(call_id=call_id) as connection,
    ):
        token = await call.token()
        tools = [remote_tools(mcp_url, token)] if token else []
        realtime = RealtimeMemory(call, instructions=PROMPT, tools=tools)
        await connection.session.update(session={"type": "realtime", "audio": TRANSCRIBE})
        await connection.send(await realtime.session_update())
        await connection.response.create()

        running, is_responding, owes_reply = set(), True, False
        async for event in connection:
            if event.type in {"response.created", "response.done"}:
                is_responding = event.type == "response.created"
            elif event.type == "response.output_item.added" and event.item.type == "mcp_call":
                running.add(event.item.id)
            elif event.type == "response.output_item.done" and event.item.type == "mcp_call":
                running.discard(event.item.id)
                owes_reply = True
                if event.item.name != RECALL_TOOL["name"]:
                    await call.refresh()  # What was forgotten must leave the instructions too.
            for reply in await realtime.handle(event):
                await connection.send(reply)
            # The model says nothing of a tool's result until it is asked to.
            if owes_reply and not (running or is_responding):
                is_responding, owes_reply = True, False
                await connection.response.create()
