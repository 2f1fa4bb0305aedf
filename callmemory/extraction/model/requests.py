"""A request to forget deletes data, so one that a model reports is read a second time."""

import asyncio
from typing import Annotated, Literal

from callmemory.calls.conversation import Conversation
from callmemory.extraction.model.transcript import passage
from callmemory.extraction.model.transport import ANY_CASE, Bounds, Transport, ask, prompt_of
from callmemory.extraction.port import Extraction, Meaning
from callmemory.extraction.spoken_requests import is_quoted
from callmemory.values import Value

PROMPT = prompt_of("confirm")
_CONTROL = {"quote": "I have a cat", "turns": [{"role": "caller", "text": "I have a cat"}]}
_NO_LISTS = Bounds(range(1), 0)
_NARROWER: dict[str, Meaning] = {
    Meaning.FORGET_THAT: Meaning.FORGET_TOPIC,
    Meaning.STOP: Meaning.FORGET_EVERYTHING,
    Meaning.NO_TRANSCRIPT: Meaning.NO_RECORDING,
}


class Asked(Value):
    means: Annotated[Literal["nothing"] | Meaning, ANY_CASE]


async def confirmed(transport: Transport, found: Extraction, call: Conversation) -> Extraction:
    """With only what both readings hear. The second is not told the first, so cannot echo it."""
    kept, usage = [], found.usage
    for request in found.requests:
        if not await asyncio.to_thread(is_quoted, request, call.turns):
            continue
        data = {"quote": request.quote, "turns": passage(call, [request.turn], request.quote)}
        asked, spent = await ask(transport, PROMPT, data, Asked, _NO_LISTS)
        usage += spent
        ours, theirs = (_NARROWER.get(means, means) for means in (request.means, asked.means))
        if asked.means is request.means:
            kept.append(request)
        elif ours is theirs:
            kept.append(request.model_copy(update={"means": ours}))
    if kept:  # A weak model hears a request in any words, so its agreement shows nothing.
        control, spent = await ask(transport, PROMPT, _CONTROL, Asked, _NO_LISTS)
        kept, usage = kept if control.means == "nothing" else [], usage + spent
    return found.model_copy(update={"requests": tuple(kept), "usage": usage})
