"""Two calls from one user: the second begins knowing what the first settled.

Set CALLMEMORY_URL and CALLMEMORY_API_KEY, then: python examples/two_calls.py
"""

import asyncio

from callmemory_client import CallMemory, Identity

MARIA: Identity = {"user_id": "maria", "method": "login"}


async def record_answer(memory: CallMemory, user_id: str, *, agreed: bool) -> None:
    """Only when they have really answered: a yes lifts any refusal. It stands for later calls."""
    await memory.set_consent(user_id, {"memory": agreed})


async def main() -> None:
    async with CallMemory() as memory:
        await record_answer(memory, "maria", agreed=True)  # She said yes when she signed up.

        async with memory.call(identity=MARIA) as call:
            call.agent_said("Hello! How can I help?")
            call.caller_said("I'm allergic to peanuts.")
        await memory.wait_for_call(call.id)

        async with memory.call(identity=MARIA) as call:
            print(await call.context())


if __name__ == "__main__":
    asyncio.run(main())
