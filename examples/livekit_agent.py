"""A LiveKit agent that remembers its callers. Call `answer` from your entrypoint."""

from livekit.agents import AgentSession, JobContext

from callmemory_client import CallMemory
from callmemory_client.livekit import MemoryAgent, record_session

PROMPT = "You take bookings for a restaurant. Greet the caller, and keep your replies short."


async def answer(ctx: JobContext, session: AgentSession, user_id: str) -> None:
    """`user_id` is someone whom you have verified. Their standing consent applies."""
    memory = CallMemory()
    # The session outlives the entrypoint, so the job's shutdown is what ends the call.
    ctx.add_shutdown_callback(memory.aclose)
    call = memory.call(identity={"user_id": user_id, "method": "login"})

    record_session(call, session)
    await session.start(MemoryAgent(call, instructions=PROMPT), room=ctx.room)
    await session.generate_reply()
