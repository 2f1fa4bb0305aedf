"""The transport to any server with OpenAI's Chat Completions API, such as vLLM or llama.cpp."""

import json
import logging

import openai
from pydantic import Field, ValidationError

from callmemory.extraction.model import failures
from callmemory.extraction.model.transport import Completion
from callmemory.extraction.port import Usage
from callmemory.values import Value


class _Message(Value):
    content: str | None = None
    refusal: str | None = None


class _Choice(Value):
    message: _Message
    finish_reason: str | None = None


class _Tokens(Value):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Response(Value):
    """What is read of a response. The SDK validates none of it."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Tokens | None = None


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
        self, prompt: str, document: str, reply_type: type[Value], max_tokens: int
    ) -> Completion:
        schema = openai.pydantic_function_tool(reply_type)["function"]["parameters"]
        try:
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
            return _completion(_Response.model_validate(response, from_attributes=True))
        except openai.APIConnectionError as error:
            timed_out = isinstance(error, openai.APITimeoutError)
            raise failures.of_connection(timed_out=timed_out) from None
        except openai.APIStatusError as error:
            status = failures.BILLING if error.type == "insufficient_quota" else error.status_code
            raise failures.of_status(status, error.response.headers) from None
        except (ValidationError, json.JSONDecodeError, UnicodeDecodeError):
            raise failures.malformed() from None

    async def close(self) -> None:
        await self._client.close()


def _completion(response: _Response) -> Completion:
    choice, tokens = response.choices[0], response.usage or _Tokens()
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise failures.refused()
    return Completion(
        text=choice.message.content or "",
        is_cut_off=choice.finish_reason == "length",
        usage=Usage(
            requests=1, input_tokens=tokens.prompt_tokens, output_tokens=tokens.completion_tokens
        ),
    )
