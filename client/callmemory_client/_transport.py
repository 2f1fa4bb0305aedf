"""HTTP to the service, with every failure turned into one error that holds no content."""

from collections.abc import Mapping
from contextlib import aclosing
from http import HTTPStatus
from typing import TypeVar
from urllib.parse import quote

import httpx
from pydantic import TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError, to_json
from tenacity import retry_if_exception

from callmemory_client._responses import Answer

T = TypeVar("T")

_UNSENDABLE = (PydanticSerializationError, UnicodeError, httpx.InvalidURL, httpx.LocalProtocolError)


class CallMemoryError(Exception):
    """The service refused a request, or could not be reached."""

    def __init__(
        self, message: str, code: str = "", status: int | None = None, field: str | None = None
    ) -> None:
        super().__init__(message)
        self.code = code
        """Stable, for programs to act on."""
        self.status = status
        """The HTTP status, or None if there was no answer."""
        self.field = field
        """The part of the request that is at fault."""

    @property
    def retryable(self) -> bool:
        return (
            self.status is None
            or self.status >= HTTPStatus.INTERNAL_SERVER_ERROR
            or self.status in {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS}
        )


IF_RETRYABLE = retry_if_exception(lambda e: isinstance(e, CallMemoryError) and e.retryable)


class _Problem(Answer):
    code: str
    detail: str
    field: str | None = None


def segment(value: str) -> str:
    """Dots are quoted too, or the id `..` would climb the path."""
    return quote(str(value), safe="", errors="surrogatepass").replace(".", "%2E")


class Transport:
    """It does without `httpx.AsyncClient`, which logs every URL, and so user ids."""

    def __init__(
        self, url: str, api_key: str, timeout: float, http: httpx.AsyncBaseTransport | None
    ) -> None:
        self._root = f"{url.rstrip('/')}/v1"
        self._headers = {"Authorization": f"Bearer {api_key}", "Content-Type": "application/json"}
        self._timeouts = httpx.Timeout(timeout).as_dict()
        # With a bounded pool, one call's recall would queue behind other calls' slow writes.
        self._http = http or httpx.AsyncHTTPTransport(
            limits=httpx.Limits(max_keepalive_connections=20, keepalive_expiry=4)
        )

    async def send(
        self,
        method: str,
        path: str,
        body: Mapping[str, object] | bytes = b"",
        headers: Mapping[str, str] | None = None,
    ) -> bytes:
        """One attempt. Gives the body of a successful answer."""
        try:
            response = await self._http.handle_async_request(
                self._request(method, path, body, headers)
            )
            async with aclosing(response):
                await response.aread()
        except _UNSENDABLE as error:
            message = f"The request holds a value that cannot be sent ({type(error).__name__})."
            raise CallMemoryError(message, "invalid_request", HTTPStatus.BAD_REQUEST) from None
        except httpx.RequestError as error:
            message = f"The service could not be reached ({type(error).__name__})."
            raise CallMemoryError(message, "unavailable") from None
        if not response.is_success:
            raise _refusal(response)
        return response.content

    async def aclose(self) -> None:
        await self._http.aclose()

    def _request(
        self,
        method: str,
        path: str,
        body: Mapping[str, object] | bytes,
        headers: Mapping[str, str] | None,
    ) -> httpx.Request:
        if not isinstance(body, bytes):
            given = {name: value for name, value in body.items() if value is not None}
            body = to_json(given, inf_nan_mode="null", serialize_unknown=True)
        return httpx.Request(
            method,
            self._root + path,
            content=body,
            headers={**self._headers, **(headers or {})},
            extensions={"timeout": self._timeouts},
        )


def parsed(shape: type[T], content: bytes) -> T:
    try:
        return TypeAdapter(shape).validate_json(content)
    except ValidationError:
        pass  # Raised outside, so that the answer is not in the new error's chain.
    raise CallMemoryError("What answered is not a callmemory service.", "unavailable")


def _refusal(response: httpx.Response) -> CallMemoryError:
    status = response.status_code
    try:
        problem = _Problem.model_validate_json(response.content)
    except ValidationError:
        return CallMemoryError(f"The answer was HTTP {status}.", f"http_{status}", status)
    return CallMemoryError(problem.detail, problem.code, status, problem.field)
