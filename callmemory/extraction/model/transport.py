"""One structured request to a model, whoever serves it."""

import asyncio
import json
from collections.abc import Mapping
from importlib.resources import files
from typing import NamedTuple, Protocol, TypeVar

from pydantic import BeforeValidator, ValidationError

from callmemory.background import note_progress, off_the_processor
from callmemory.extraction.model.failures import cut_off, malformed
from callmemory.extraction.port import Usage
from callmemory.values import Value

_PROGRESS_SECONDS = 30

ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
"""For a reply's enums: structured output guarantees their spelling, but not their case."""

Reply = TypeVar("Reply", bound=Value)


class Completion(Value):
    text: str
    is_cut_off: bool = False
    """It ran out of `max_tokens`."""
    usage: Usage = Usage()


class Bounds(NamedTuple):
    """What the input leaves possible in a reply."""

    items: range
    """How many objects a list may have."""
    indexes: int
    """Every number in a reply points at one of this many turns or claims."""


class Transport(Protocol):
    """Makes each request once. Fails with UnavailableError, BadReplyError or ExtractionError."""

    room: tuple[int, int]
    """The most tokens in a reply, thinking included: at first, and after one was cut off."""

    async def complete(
        self, prompt: str, document: str, reply_type: type[Value], max_tokens: int, bounds: Bounds
    ) -> Completion:
        """`prompt` and `reply_type` are the same for every tenant and caller, so may be cached."""

    async def close(self) -> None: ...


def prompt_of(*sections: str) -> str:
    folder = files("callmemory.extraction.model") / "prompts"
    return "\n".join((folder / f"{name}.md").read_text(encoding="utf-8") for name in sections)


async def ask(
    transport: Transport,
    prompt: str,
    data: Mapping[str, object],
    reply_type: type[Reply],
    bounds: Bounds,
) -> tuple[Reply, Usage]:
    """Send `data` as one JSON document, in which no text can leave its own string."""
    # A turn can end in half of a surrogate pair, which UTF-8 cannot carry.
    document = json.dumps(data, ensure_ascii=False).encode(errors="replace").decode()
    usage = Usage()
    for max_tokens in transport.room:
        waiting = asyncio.create_task(_keep_noting_progress())
        try:
            request = transport.complete(prompt, document, reply_type, max_tokens, bounds)
            completion = await off_the_processor(request)
        finally:
            waiting.cancel()
        usage += completion.usage
        if not completion.is_cut_off:
            try:
                return reply_type.model_validate_json(completion.text), usage
            except ValidationError:
                raise malformed() from None
    raise cut_off()


async def _keep_noting_progress() -> None:
    """A request has a time limit of its own, so a slow model is not taken for a stuck step."""
    while True:
        note_progress()
        await asyncio.sleep(_PROGRESS_SECONDS)
