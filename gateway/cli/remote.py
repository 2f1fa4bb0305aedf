"""The HTTP API of a running service, for the commands that talk to one."""

import os
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from uuid import uuid4

import httpx
import tenacity
from pydantic import BaseModel, ValidationError

from callmemory import errors

_DEFAULT_URL = "http://127.0.0.1:8080"
_ATTEMPTS = 5
_LONGEST_PAUSE_SECONDS = 30
_TIMEOUT = httpx.Timeout(60, connect=5)
_backoff = tenacity.wait_exponential(multiplier=0.25)
_REFUSALS: Mapping[int, type[errors.CallMemoryError]] = {
    403: errors.ForbiddenError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    413: errors.TooLargeError,
    422: errors.InvalidError,
}


class _Problem(BaseModel):
    code: str
    detail: str
    field: str | None = None


class Remote:
    def __init__(self, client: httpx.AsyncClient) -> None:
        self._client = client

    async def request(
        self, method: str, path: str, body: object = None, *, idempotency_key: str | None = None
    ) -> httpx.Response:
        """The successful response; any other is raised as a `CallMemoryError`."""
        # The attempts share one key, so that one whose answer was lost is not carried out twice.
        headers = {"Idempotency-Key": idempotency_key or uuid4().hex}
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(errors.RetryableError),
            stop=tenacity.stop_after_attempt(_ATTEMPTS),
            wait=_pause,
            reraise=True,
        )
        request = self._client.build_request(method, path, json=body, headers=headers)
        return await retrying(self._send, request)

    async def _send(self, request: httpx.Request) -> httpx.Response:
        try:
            response = await self._client.send(request)
        except httpx.RequestError as error:
            message = (
                f"No answer from {request.url.netloc.decode()} ({type(error).__name__}). "
                "Start the service, or set CALLMEMORY_URL to its address."
            )
            raise errors.UnavailableError("unreachable", message) from None
        if not response.is_success:
            raise _error_in(response)
        return response


@asynccontextmanager
async def connected() -> AsyncIterator[Remote]:
    """A client for the service at CALLMEMORY_URL, with the key in CALLMEMORY_API_KEY."""
    url, headers = _url(), {"Authorization": f"Bearer {_key()}"}
    async with httpx.AsyncClient(base_url=url, headers=headers, timeout=_TIMEOUT) as client:
        yield Remote(client)


def _url() -> httpx.URL:
    message = f"CALLMEMORY_URL must be an address such as {_DEFAULT_URL}."
    try:
        url = httpx.URL(os.environ.get("CALLMEMORY_URL", "").strip() or _DEFAULT_URL)
    except httpx.InvalidURL:
        raise errors.SetupError("bad_url", message) from None
    if url.scheme not in {"http", "https"} or not url.host or (url.port or 0) > 65_535:
        raise errors.SetupError("bad_url", message)
    return url


def _key() -> str:
    key = os.environ.get("CALLMEMORY_API_KEY", "").strip()
    if not re.fullmatch(r"[!-~]+", key):
        message = "Set CALLMEMORY_API_KEY to a key that `callmemory keys create` printed."
        raise errors.SetupError("no_api_key", message)
    return key


def _error_in(response: httpx.Response) -> errors.CallMemoryError:
    status = response.status_code
    try:
        problem = _Problem.model_validate_json(response.content)
    except ValidationError:
        detail = f"The answer, HTTP {status}, is not callmemory's. Check CALLMEMORY_URL."
        problem = _Problem(code="unexpected_answer", detail=detail)
    if status in {429, 502, 503, 504}:
        asked = response.headers.get("Retry-After", "")
        kind = errors.RateLimitedError if status == 429 else errors.UnavailableError
        seconds = float(asked) if asked.isdecimal() else None
        return kind(problem.code, problem.detail, retry_after=seconds)
    if status == 401:
        message = f"{problem.detail} Check CALLMEMORY_API_KEY."
        return errors.UnauthenticatedError(problem.code, message)
    refusal = _REFUSALS.get(status, errors.CallMemoryError)
    return refusal(problem.code, problem.detail, field=problem.field)


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.retry_after if isinstance(error, errors.RetryableError) else None
    return min(max(asked or 0, _backoff(state)), _LONGEST_PAUSE_SECONDS)
