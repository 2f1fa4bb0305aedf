"""Checks that need no server."""

import asyncio
import os
from difflib import get_close_matches

from callmemory.errors import SetupError
from callmemory.search.embedding import Embedder
from callmemory.settings import Settings

_PREFIX = "CALLMEMORY_"
_COMMAND_VARIABLES = ("HOST", "PORT", "URL", "API_KEY")


async def spelling(_settings: Settings) -> str:
    """Reports only near misses, since hosting platforms add variables with our prefix."""
    known = {*map(str.upper, Settings.model_fields), *_COMMAND_VARIABLES}
    given = {name.removeprefix(_PREFIX) for name in os.environ if name.startswith(_PREFIX)}
    typos = [
        f"{_PREFIX}{name} is not a setting; did you mean {_PREFIX}{meant}?"
        for name in sorted(given - known)
        for meant in get_close_matches(name, known, n=1, cutoff=0.8)
    ]
    if typos:
        raise SetupError("bad_setting", " ".join(typos))
    return "Valid."


async def embedding_model(settings: Settings) -> str:
    embedder = await asyncio.to_thread(Embedder.load, settings.embedding_model)
    return f"{embedder.name}, {embedder.embed(['']).shape[1]} dimensions."
