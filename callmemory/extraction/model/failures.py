"""What a provider's failures mean. Their own words may quote a call, so are never passed on."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from pydantic import ValidationError

from callmemory.errors import BadReplyError, CallMemoryError, ExtractionError, UnavailableError

MAX_RETRY_AFTER = 300.0
_BILLING = 402

_UNAVAILABLE = ("model_unavailable", "The model is unavailable")
_TIMED_OUT = ("model_timed_out", "The model did not answer in time")
_TRANSIENT = {
    408: _TIMED_OUT,
    409: _UNAVAILABLE,
    429: ("model_rate_limited", "The model's rate limit was reached"),
    504: _TIMED_OUT,
    529: ("model_overloaded", "The model is overloaded"),
}
_LASTING = {
    401: ("model_key_rejected", "The model's provider rejected the key"),
    _BILLING: ("model_billing", "The model's account is out of credit or past its spend limit"),
    403: ("model_forbidden", "The key may not use this model"),
    404: ("model_not_found", "No such model; check its name and the provider's address"),
    413: ("model_request_too_large", "The request is too large for the model"),
}


@contextmanager
def named(
    sdk: ModuleType, is_billing: Callable[[Any], bool], of_a_cloud: tuple[type[Exception], ...] = ()
) -> Iterator[None]:
    """Anthropic's and OpenAI's SDKs give their errors the same names."""
    try:
        yield
    except sdk.APITimeoutError:
        raise _of_status(408, {}) from None
    except sdk.APIConnectionError:
        raise UnavailableError("model_unreachable", "The model is unreachable.") from None
    except sdk.APIStatusError as error:
        status = _BILLING if is_billing(error) else error.status_code
        raise _of_status(status, error.response.headers) from None
    except (json.JSONDecodeError, UnicodeDecodeError):
        raise malformed() from None
    except of_a_cloud:
        message = "The cloud's credentials or project are missing, or were refused."
        raise ExtractionError("model_key_rejected", message) from None


def _of_status(status: int, headers: Mapping[str, str]) -> CallMemoryError:
    if status in _TRANSIENT or status >= 500:
        code, message = _TRANSIENT.get(status, _UNAVAILABLE)
        return UnavailableError(code, f"{message}.", retry_after=_retry_after(headers))
    code, message = _LASTING.get(status, ("model_bad_request", "The request was rejected"))
    return ExtractionError(code, f"{message}." if status == _BILLING else f"{message} ({status}).")


def refused() -> ExtractionError:
    return ExtractionError("model_refused", "The model declined to answer.")


def malformed() -> BadReplyError:
    return BadReplyError("model_reply_malformed", "The model's reply was malformed.")


def cut_off() -> BadReplyError:
    return BadReplyError("model_reply_cut_off", "The model's reply was cut off.")


@contextmanager
def reading_a_response() -> Iterator[None]:
    """The SDKs validate nothing, and a proxy may send anything."""
    try:
        yield
    except (AttributeError, IndexError, KeyError, TypeError, ValidationError):
        raise malformed() from None


def _retry_after(headers: Mapping[str, str]) -> float | None:
    try:
        seconds = float(headers.get("retry-after", ""))
    except ValueError:
        return None
    return min(seconds, MAX_RETRY_AFTER) if seconds > 0 else None
