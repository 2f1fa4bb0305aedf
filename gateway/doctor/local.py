"""Checks of what is in the process itself."""

import asyncio
import os
from difflib import get_close_matches

from callmemory.errors import SetupError
from callmemory.search.embedding import Embedder
from callmemory.settings import Settings

_PREFIX = "CALLMEMORY_"
_OF_COMMANDS = ("HOST", "PORT", "URL", "API_KEY")


async def spelling(_settings: Settings) -> str:
    """A misspelt variable is ignored in silence. Only near misses count: platforms add others."""
    known = {*map(str.upper, Settings.model_fields), *_OF_COMMANDS}
    given = {name.removeprefix(_PREFIX) for name in os.environ if name.startswith(_PREFIX)}
    slips = [
        f"{_PREFIX}{name} is not a setting; did you mean {_PREFIX}{meant}?"
        for name in sorted(given - known)
        for meant in get_close_matches(name, known, n=1, cutoff=0.8)
    ]
    if slips:
        raise SetupError("bad_setting", " ".join(slips))
    return "Valid."


async def embedding_model(settings: Settings) -> str:
    embedder = await asyncio.to_thread(Embedder.load, settings.embedding_model)
    return f"{embedder.name}, {embedder.embed(['']).shape[1]} dimensions."
