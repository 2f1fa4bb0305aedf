"""Reading a request's body within the limits of size and nesting."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import JsonValue
from pydantic_core import from_json

from callmemory import limits
from callmemory.errors import InvalidError, TooLargeError


def declared_size(request: Request) -> int:
    # The server has already refused a length that is not a number.
    return int(request.headers.get("content-length", 0))


async def read_body(request: Request) -> bytes:
    body = bytearray()
    if declared_size(request) <= limits.BODY_BYTES:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limits.BODY_BYTES:
                break
        else:
            return bytes(body)
    message = f"The body is too large: the limit is {limits.BODY_BYTES // 2**20} MiB."
    raise TooLargeError("body_too_large", message, field="body")


def parse_json(body: bytes) -> JsonValue:
    try:
        document: JsonValue = from_json(body, allow_inf_nan=False)
    except ValueError as error:
        if "recursion limit" in str(error):
            raise _too_deep() from None
        raise InvalidError(
            "malformed_json", f"The body is not JSON: {error}.", field="body"
        ) from None
    level = [document]
    for _ in range(limits.JSON_DEPTH):
        members = (
            c.values() if isinstance(c, dict) else c for c in level if isinstance(c, dict | list)
        )
        if not (level := [v for values in members for v in values if isinstance(v, dict | list)]):
            return document
    raise _too_deep()


def _too_deep() -> InvalidError:
    message = f"The body is nested too deeply: the limit is {limits.JSON_DEPTH} levels."
    return InvalidError("nested_too_deeply", message, field="body")


class _JsonRequest(Request):
    """Taken as JSON whatever its Content-Type, which is safe where no cookie authenticates."""

    def __init__(self, request: Request, body: bytes) -> None:
        others = (header for header in request.scope["headers"] if header[0] != b"content-type")
        request.scope["headers"] = [(b"content-type", b"application/json"), *others]
        super().__init__(request.scope, request.receive)
        self._content = body
        self._document = parse_json(body) if body else None

    async def body(self) -> bytes:
        return self._content

    async def json(self) -> JsonValue:
        return self._document


class JsonRoute(APIRoute):
    """A route whose body, if it declares one, is JSON within the limits."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_parsed(request: Request) -> Response:
            return await handle(_JsonRequest(request, await read_body(request)))

        return handle_parsed if self.body_field else handle
