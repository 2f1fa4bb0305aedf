"""Checks of the two optional services."""

from callmemory.extraction.model.claude import Claude
from callmemory.search.weaviate_store import WeaviateStore
from callmemory.settings import Settings


async def weaviate(settings: Settings) -> str:
    if settings.index == "local":
        return "Not used: the index is local."
    store = WeaviateStore(**settings.weaviate_options)
    try:
        await store.check()
    finally:
        await store.close()
    return f"It answers over HTTP and gRPC, and has the collection {settings.weaviate_collection}."


async def claude(settings: Settings) -> str:
    if not settings.uses_claude:
        return "Not used: the extractor is the built-in one."
    api = Claude(**settings.claude_options, timeout=60)
    try:
        await api.check()
    finally:
        await api.close()
    return f"The key is accepted, and {settings.claude_model} exists."
