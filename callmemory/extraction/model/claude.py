"""The transport to Claude's Messages API, and what its failures mean."""

import json
import logging
from typing import Literal, cast, get_args

import anthropic
from anthropic.types import OutputConfigParam
from pydantic import ValidationError

from callmemory.errors import CallMemoryError, ExtractionError, SetupError, UnavailableError
from callmemory.extraction.model.transport import Completion, cut_off, malformed
from callmemory.extraction.port import Usage
from callmemory.values import Value

MAX_RETRY_AFTER = 300.0

Effort = Literal["low", "medium", "high", "xhigh", "max"]

_TRANSIENT = {
    408: ("model_timed_out", "Claude did not answer in time"),
    409: ("model_unavailable", "Claude is unavailable"),
    429: ("model_rate_limited", "Claude's rate limit was reached"),
    504: ("model_timed_out", "Claude did not answer in time"),
    529: ("model_overloaded", "Claude is overloaded"),
}
_PERMANENT = {
    401: ("model_key_rejected", "Claude rejected the key; check ANTHROPIC_API_KEY"),
    402: ("model_billing", "The Claude account is out of credit or past its spend limit"),
    403: ("model_forbidden", "The Claude key may not make this request"),
    404: ("model_not_found", "No such model; check its name and ANTHROPIC_BASE_URL"),
    413: ("model_request_too_large", "The request is too large for Claude"),
}


class _Block(Value):
    type: str
    text: str = ""


class _Tokens(Value):
    input_tokens: int
    output_tokens: int
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None


class _Message(Value):
    """What is read of a response. The SDK validates none of it, and a proxy may send anything."""

    content: list[_Block]
    stop_reason: str
    usage: _Tokens


class Claude:
    def __init__(
        self,
        *,
        api_key: str,
        base_url: str | None,
        model: str,
        effort: str | None = None,
        timeout: float = 120.0,
    ) -> None:
        if not api_key.strip():
            raise SetupError("model_key_missing", "Set ANTHROPIC_API_KEY to extract with Claude.")
        self._model = model
        self._effort = _effort_config(effort)
        # At DEBUG, which ANTHROPIC_LOG or the root logger can turn on, the SDK logs whole requests.
        logging.getLogger("anthropic").setLevel(logging.WARNING)
        self._client = anthropic.AsyncAnthropic(
            api_key=api_key.strip(),
            base_url=base_url,
            timeout=timeout,
            max_retries=0,
            # Given this option, the SDK ignores the variables that would put content on spans.
            open_telemetry={"traces": {"content_mode": "metadata_only"}, "propagation": False},
        )

    async def complete(
        self, prompt: str, document: str, reply_type: type[Value], max_tokens: int
    ) -> Completion:
        try:
            response = await self._send(prompt, document, reply_type, max_tokens)
            return _completion(_Message.model_validate(response, from_attributes=True))
        except anthropic.APITimeoutError:
            raise UnavailableError("model_timed_out", "Claude did not answer in time.") from None
        except anthropic.APIConnectionError:
            raise UnavailableError("model_unreachable", "Claude could not be reached.") from None
        except anthropic.APIStatusError as error:
            raise _meaning_of(error) from None
        except (ValidationError, json.JSONDecodeError, UnicodeDecodeError):
            raise malformed() from None

    async def check(self) -> None:
        """Look the model up, which proves the key and costs nothing."""
        try:
            await self._client.models.retrieve(self._model)
        except anthropic.APIConnectionError:
            raise UnavailableError("model_unreachable", "Claude could not be reached.") from None
        except anthropic.APIStatusError as error:
            raise _meaning_of(error) from None

    async def close(self) -> None:
        await self._client.close()

    async def _send(
        self, prompt: str, document: str, reply_type: type[Value], max_tokens: int
    ) -> object:
        # Not `parse`, which validates before the stop reason can be seen.
        return await self._client.messages.create(
            model=self._model,
            max_tokens=max_tokens,
            # Only the prompt is marked for caching: it is the same for every caller.
            # Below the model's minimum length, the mark is ignored.
            system=[{"type": "text", "text": prompt, "cache_control": {"type": "ephemeral"}}],
            messages=[{"role": "user", "content": document}],
            output_config={
                **self._effort,
                "format": {"type": "json_schema", "schema": anthropic.transform_schema(reply_type)},
            },
        )


def _effort_config(effort: str | None) -> OutputConfigParam:
    if not effort:
        return {}
    if effort.lower() not in get_args(Effort):
        levels = ", ".join(get_args(Effort))
        raise SetupError("model_effort_unknown", f"Claude's effort must be one of: {levels}.")
    return {"effort": cast(Effort, effort.lower())}


def _completion(message: _Message) -> Completion:
    match message.stop_reason:
        case "end_turn" | "max_tokens":
            return Completion(
                text="".join(block.text for block in message.content if block.type == "text"),
                is_cut_off=message.stop_reason == "max_tokens",
                usage=_usage(message.usage),
            )
        case "refusal":
            raise ExtractionError("model_refused", "Claude declined to answer.")
        case "model_context_window_exceeded":
            raise cut_off()
        case _:
            raise malformed()


def _usage(tokens: _Tokens) -> Usage:
    cached = (tokens.cache_creation_input_tokens or 0) + (tokens.cache_read_input_tokens or 0)
    return Usage(
        requests=1, input_tokens=tokens.input_tokens + cached, output_tokens=tokens.output_tokens
    )


def _meaning_of(error: anthropic.APIStatusError) -> CallMemoryError:
    """Only the status and the stable error code are passed on: a message may quote the request."""
    status = error.status_code
    detail = f"(HTTP {status}, {error.error_code})" if error.error_code else f"(HTTP {status})"
    # A spend limit can come as a 429, but no back-off outlasts it.
    if error.type == "billing_error" or (error.error_code or "").endswith("spend_limit_reached"):
        status = 402
    if status in _TRANSIENT or status >= 500:
        code, message = _TRANSIENT.get(status, ("model_unavailable", "Claude is unavailable"))
        wait = _retry_after(error.response.headers.get("retry-after", ""))
        return UnavailableError(code, f"{message} {detail}.", retry_after=wait)
    code, message = _PERMANENT.get(status, ("model_bad_request", "Claude rejected the request"))
    return ExtractionError(code, f"{message} {detail}.")


def _retry_after(header: str) -> float | None:
    try:
        seconds = float(header)
    except ValueError:
        return None
    return min(seconds, MAX_RETRY_AFTER) if seconds > 0 else None
