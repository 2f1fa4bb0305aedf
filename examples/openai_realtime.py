"""Memory for a phone call that OpenAI Realtime has accepted over SIP."""

from openai import AsyncOpenAI

from callmemory_client import CallMemory
from callmemory_client.realtime import RealtimeMemory

PROMPT = "You take bookings for a restaurant. Greet the caller, and keep your replies short."
# Without it the server never says what the caller said.
TRANSCRIBE = {"input": {"transcription": {"model": "gpt-transcribe"}}}


async def answer(memory: CallMemory, openai: AsyncOpenAI, call_id: str, user_id: str) -> None:
    """`user_id` is someone whom you have verified. Their standing consent applies."""
    identity = {"user_id": user_id, "method": "ivr_pin"}
    async with (
        memory.call(call_id=call_id, identity=identity) as call,
        openai.realtime.connect(call_id=call_id) as connection,
    ):
        realtime = RealtimeMemory(call, instructions=PROMPT)
        await connection.session.update(session={"type": "realtime", "audio": TRANSCRIBE})
        await connection.send(await realtime.session_update())
        await connection.response.create()
        async for event in connection:
            for reply in await realtime.handle(event):
                await connection.send(reply)
