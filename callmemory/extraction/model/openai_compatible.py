"""The transport to any server with OpenAI's Chat Completions API, such as vLLM or llama.cpp."""

import logging
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from callmemory.extraction.model import failures
from callmemory.extraction.model.transport import Bounds, Completion
from callmemory.extraction.port import Usage
from callmemory.values import Value

_LONGEST_TEXT = 600


class OpenAICompatible:
    # Some servers refuse a request whose prompt and room together pass their context length.
    room = (4_000, 12_000)

    def __init__(self, *, base_url: str, api_key: str, model: str, timeout: float = 600.0) -> None:
        self._model = model
        logging.getLogger("openai").setLevel(logging.WARNING)  # It logs whole requests at DEBUG.
        self._client = openai.AsyncOpenAI(
            base_url=base_url,
            api_key=api_key.strip() or "none",  # The SDK wants one, even if the server does not.
            timeout=openai.Timeout(timeout, connect=10),
            max_retries=0,
        )

    async def complete(
        self, prompt: str, document: str, reply_type: type[Value], max_tokens: int, bounds: Bounds
    ) -> Completion:
        function = openai.pydantic_function_tool(reply_type)["function"]
        schema = _bounded(function["parameters"], bounds)
        with failures.named(openai, lambda error: error.type == "insufficient_quota"):
            response = await self._client.chat.completions.create(
                model=self._model,
                max_completion_tokens=max_tokens,
                # The fixed prompt comes first, so a server that caches prefixes reads it once.
                messages=[
                    {"role": "system", "content": prompt},
                    {"role": "user", "content": document},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": reply_type.__name__, "schema": schema, "strict": True},
                },
            )
        return _completion(response)

    async def close(self) -> None:
        await self._client.close()


def _bounded(schema: Any, bounds: Bounds) -> Any:
    """A weak model repeats itself for as long as the schema lets it, and so never finishes."""
    match schema:
        case {"type": "integer"}:
            return schema | {"minimum": 0, "maximum": max(bounds.indexes - 1, 0)}
        case {"type": "string"} if schema.keys().isdisjoint({"enum", "format"}):
            return schema | {"maxLength": _LONGEST_TEXT}
        case {"type": "array", "items": item}:
            sizes = bounds.items if "$ref" in item else range(bounds.indexes + 1)
            limits = {"minItems": sizes[0], "maxItems": sizes[-1]}
            return schema | {"items": _bounded(item, bounds)} | limits
        case dict():
            return {key: _bounded(part, bounds) for key, part in schema.items()}
        case list():
            return [_bounded(part, bounds) for part in schema]
    return schema


@failures.reading_a_response()
def _completion(response: ChatCompletion) -> Completion:
    choice, tokens = response.choices[0], response.usage
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise failures.refused()
    read, written = (tokens.prompt_tokens, tokens.completion_tokens) if tokens else (0, 0)
    return Completion(
        text=choice.message.content or "",
        is_cut_off=choice.finish_reason == "length",
        usage=Usage(requests=1, input_tokens=read or 0, output_tokens=written or 0),
    )
