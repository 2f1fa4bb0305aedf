"""What a provider's failures mean. Their own words may quote a call, so are never passed on."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from pydantic import ValidationError

from callmemory.errors import BadReplyError, CallMemoryError, ExtractionError, UnavailableError

MAX_RETRY_AFTER = 300.0
BILLING = 402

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
    BILLING: ("model_billing", "The model's account is out of credit or past its spend limit"),
    403: ("model_forbidden", "The key may not use this model"),
    404: ("model_not_found", "No such model; check its name and the provider's address"),
    413: ("model_request_too_large", "The request is too large for the model"),
}


def of_status(status: int, headers: Mapping[str, str]) -> CallMemoryError:
    if status in _TRANSIENT or status >= 500:
        code, message = _TRANSIENT.get(status, _UNAVAILABLE)
        return UnavailableError(code, f"{message}.", retry_after=_retry_after(headers))
    code, message = _LASTING.get(status, ("model_bad_request", "The request was rejected"))
    return ExtractionError(code, f"{message}." if status == BILLING else f"{message} ({status}).")


def of_connection(*, timed_out: bool) -> UnavailableError:
    code, message = _TIMED_OUT if timed_out else ("model_unreachable", "The model is unreachable")
    return UnavailableError(code, f"{message}.")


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
