"""Checks of the two optional services."""

from callmemory.calls.conversation import Conversation, Speech
from callmemory.extraction.model.claude import Claude
from callmemory.extraction.model.extractor import ModelExtractor
from callmemory.extraction.model.openai_compatible import OpenAICompatible
from callmemory.search.weaviate_store import WeaviateStore
from callmemory.settings import Settings
from callmemory.values import now


async def weaviate(settings: Settings) -> str:
    if settings.index == "local":
        return "Not used: the index is local."
    store = WeaviateStore(**settings.weaviate_options)
    try:
        await store.check()
    finally:
        await store.close()
    return f"It answers over HTTP and gRPC, and has the collection {settings.weaviate_collection}."


async def model(settings: Settings) -> str:
    if settings.chosen_extractor == "builtin":
        return "Not used: the extractor is the built-in one."
    transport = (
        Claude(**settings.claude_options)
        if settings.chosen_extractor == "claude"
        else OpenAICompatible(**settings.openai_options)
    )
    try:
        if isinstance(transport, Claude) and await transport.look_up_model():
            return f"The key is accepted, and {settings.model_name} exists."
        turns = (Speech(role="caller", text="Sorry, wrong number."),)
        await ModelExtractor(transport).extract(Conversation(turns=turns, started_at=now()))
    finally:
        await transport.close()
    return f"{settings.model_name} read a one-line call, and its reply fits the schema."


def model_remedy(settings: Settings) -> str:
    names = {
        "anthropic": "ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL",
        "bedrock": "the AWS credentials, AWS_REGION",
        "vertex": "the Google credentials, ANTHROPIC_VERTEX_PROJECT_ID, CLOUD_ML_REGION",
    }
    if settings.chosen_extractor == "openai":
        return "Check OPENAI_BASE_URL, OPENAI_API_KEY, the model's name and its context length."
    return f"Check {names[settings.claude_provider]} and CALLMEMORY_CLAUDE_MODEL."
