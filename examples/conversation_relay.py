"""Memory for a Twilio ConversationRelay call. Call `answer` for each WebSocket that you accept.

Check the handshake's X-Twilio-Signature first: the user id below is only as good as that check.
"""

import json
from collections.abc import Awaitable, Callable

from websockets.asyncio.server import ServerConnection

from callmemory_client import CallMemory
from callmemory_client.relay import RelayMemory, from_setup

PROMPT = "You take bookings for a restaurant. Keep your replies short."


async def answer(
    memory: CallMemory, socket: ServerConnection, model: Callable[[list[dict]], Awaitable[str]]
) -> None:
    setup = json.loads(await socket.recv())
    # Your TwiML adds <Parameter name="user_id"> once the caller has keyed their PIN.
    # Their standing consent, or else the tenant's policy, decides what is kept.
    user_id = (setup.get("customParameters") or {}).get("user_id")
    known = {"identity": {"user_id": user_id, "method": "ivr_pin"}}

    async with memory.call(**from_setup(setup), **(known if user_id else {})) as call:
        relay, history = RelayMemory(call), []
        async for frame in socket:
            if words := relay.received(json.loads(frame)):
                history.append({"role": "user", "content": words})
                system = {"role": "system", "content": f"{PROMPT}\n\n{await call.context()}"}
                reply = {"type": "text", "token": await model([system, *history]), "last": True}
                history.append({"role": "assistant", "content": reply["token"]})
                relay.sent(reply)
                await socket.send(json.dumps(reply))
