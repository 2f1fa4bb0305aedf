"""The transport to Claude's Messages API: Anthropic's own, Amazon Bedrock's or Vertex AI's."""

import logging
import re
from functools import cache
from typing import Any, Literal

import anthropic
from anthropic.types import Message, OutputConfigParam

from callmemory.errors import SetupError
from callmemory.extraction.model import failures
from callmemory.extraction.model.transport import Bounds, Completion
from callmemory.extraction.port import Usage
from callmemory.values import Value

_Client = (
    anthropic.AsyncAnthropic | anthropic.AsyncAnthropicBedrock | anthropic.AsyncAnthropicVertex
)
_SPENT = re.compile(r"reached your specified (?:\w+ )?API usage limits|credit balance is too low")

_schema_of = cache(anthropic.transform_schema)


class Claude:
    room = (16_000, 32_000)

    def __init__(
        self,
        *,
        model: str,
        provider: Literal["anthropic", "bedrock", "vertex"] = "anthropic",
        api_key: str = "",
        base_url: str | None = None,
        effort: Literal["low", "medium", "high", "xhigh", "max"] | None = None,
        timeout: float = 120.0,
    ) -> None:
        """`api_key` and `base_url` are Anthropic's. A cloud's client reads its own variables."""
        self._model = model
        self._effort: OutputConfigParam = {"effort": effort} if effort else {}
        self._timeout = timeout
        # At DEBUG, which ANTHROPIC_LOG or the root logger can turn on, the SDK logs whole requests.
        logging.getLogger("anthropic").setLevel(logging.WARNING)
        options: dict[str, Any] = {
            "timeout": timeout,
            "max_retries": 0,
            # Given this option, the SDK ignores the variables that would put content on spans.
            "open_telemetry": {"traces": {"content_mode": "metadata_only"}, "propagation": False},
        }
        self._client: _Client
        self._credential_errors: tuple[type[Exception], ...] = ()
        if provider == "bedrock":
            self._client, self._credential_errors = _bedrock(model, options)
        elif provider == "vertex":
            self._client, self._credential_errors = _vertex(options)
        elif key := api_key.strip():
            self._client = anthropic.AsyncAnthropic(api_key=key, base_url=base_url, **options)
        else:
            raise SetupError("model_key_missing", "Set ANTHROPIC_API_KEY to extract with Claude.")

    async def complete(
        self, prompt: str, document: str, reply_type: type[Value], max_tokens: int, bounds: Bounds
    ) -> Completion:
        """Its schemas cannot hold `bounds`."""
        schema = _schema_of(reply_type)
        with failures.named(anthropic, _is_billing, self._credential_errors):
            # Not `parse`, which validates before the stop reason can be seen.
            response = await self._client.messages.create(
                model=self._model,
                max_tokens=max_tokens,
                # Only the prompt is cached: it is the same for every tenant and caller.
                # Below the model's minimum length, the mark is ignored.
                system=[{"type": "text", "text": prompt, "cache_control": {"type": "ephemeral"}}],
                messages=[{"role": "user", "content": document}],
                output_config={**self._effort, "format": {"type": "json_schema", "schema": schema}},
                timeout=self._timeout * max_tokens / self.room[0],
            )
        return _completion(response)

    async def look_up_model(self) -> bool:
        """Proves the key at no cost. False on a cloud, which has no such request."""
        if not isinstance(self._client, anthropic.AsyncAnthropic):
            return False
        with failures.named(anthropic, _is_billing):
            await self._client.models.retrieve(self._model)
        return True

    async def close(self) -> None:
        await self._client.close()


def _bedrock(model: str, options: dict[str, Any]) -> tuple[_Client, tuple[type[Exception], ...]]:
    from botocore.exceptions import BotoCoreError, ClientError

    logging.getLogger("botocore").setLevel(logging.WARNING)  # It logs session tokens at DEBUG.
    # No default, since the id decides in which countries a call is processed.
    if model.startswith("claude-"):
        remedy = f"Set CALLMEMORY_CLAUDE_MODEL to Bedrock's id, such as us.anthropic.{model}."
        raise SetupError("missing_setting", remedy)
    try:
        client = anthropic.AsyncAnthropicBedrock(**options)
    except (ValueError, BotoCoreError):
        raise SetupError("missing_setting", "Set AWS_REGION, and check AWS_PROFILE.") from None
    return client, (BotoCoreError, ClientError, RuntimeError)


def _vertex(options: dict[str, Any]) -> tuple[_Client, tuple[type[Exception], ...]]:
    from google.auth.exceptions import GoogleAuthError

    try:
        client = anthropic.AsyncAnthropicVertex(**options)
    except ValueError:
        client = None
    if client is None or not client.project_id:
        raise SetupError("missing_setting", "Set CLOUD_ML_REGION and ANTHROPIC_VERTEX_PROJECT_ID.")
    return client, (GoogleAuthError, RuntimeError)


def _is_billing(error: anthropic.APIStatusError) -> bool:
    """The tier's monthly cap comes as a 429, and a limit that the customer set as a 400."""
    is_capped = (error.error_code or "").endswith("spend_limit_reached")
    return is_capped or error.type == "billing_error" or bool(_SPENT.search(error.message))


@failures.reading_a_response()
def _completion(message: Message) -> Completion:
    if message.stop_reason not in ("end_turn", "max_tokens"):
        known = {"refusal": failures.refused, "model_context_window_exceeded": failures.cut_off}
        raise known.get(str(message.stop_reason), failures.malformed)()
    tokens = message.usage
    cached = (tokens.cache_creation_input_tokens or 0) + (tokens.cache_read_input_tokens or 0)
    read = tokens.input_tokens + cached
    return Completion(
        text="".join(block.text for block in message.content if block.type == "text"),
        is_cut_off=message.stop_reason == "max_tokens",
        usage=Usage(requests=1, input_tokens=read, output_tokens=tokens.output_tokens),
    )
