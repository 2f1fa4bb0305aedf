"""Checks of the two optional services."""

from callmemory.errors import SetupError
from callmemory.extraction.claude.api import Claude
from callmemory.search.weaviate_store import WeaviateStore
from callmemory.settings import Settings


async def weaviate(settings: Settings) -> str:
    if settings.index == "local":
        return "Not used: the index is local."
    if settings.weaviate_url is None:
        raise SetupError("missing_setting", "Set CALLMEMORY_WEAVIATE_URL, or use `callmemory dev`.")
    store = WeaviateStore(
        url=settings.weaviate_url,
        grpc_address=settings.weaviate_grpc_address,
        api_key=settings.weaviate_api_key.get_secret_value() if settings.weaviate_api_key else None,
        collection=settings.weaviate_collection,
    )
    try:
        await store.check()
    finally:
        await store.close()
    return f"It answers over HTTP and gRPC, and has the collection {settings.weaviate_collection}."


async def claude(settings: Settings) -> str:
    if not settings.uses_claude:
        return "Not used: the extractor is the built-in one."
    api = Claude(
        api_key=settings.anthropic_api_key.get_secret_value() if settings.anthropic_api_key else "",
        base_url=settings.anthropic_base_url,
        model=settings.claude_model,
        effort=settings.claude_effort,
        timeout=60,
    )
    try:
        await api.check()
    finally:
        await api.close()
    return f"The key is accepted, and {settings.claude_model} exists."
