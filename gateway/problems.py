"""Errors as RFC 9457 problem details. They name the field, and never repeat its value."""

import logging
import math
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from callmemory import errors

logger = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
_MOST_FAULTS = 20
_STATUSES: Mapping[type[errors.CallMemoryError], int] = {
    errors.InvalidError: 422,
    errors.UnauthenticatedError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.StaleError: 412,
    errors.TooLargeError: 413,
    errors.RateLimitedError: 429,
    errors.StatementError: 500,
    errors.ExtractionError: 502,
}
# pydantic puts the tag of a union's member in the path, where the request has no such level.
_UNION_TAGS = frozenset({"caller", "agent", "tool"})


class Fault(BaseModel):
    field: str
    detail: str


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str = Field(description="Stable, for programs to act on.")
    field: str | None = None
    errors: list[Fault] | None = Field(None, description="Each fault of an invalid request.")


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    statuses: {
        "description": meaning,
        "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
    }
    for statuses, meaning in (
        ("4XX", "The request was refused"),
        ("5XX", "A dependency failed; try again"),
    )
}


def status_of(error: errors.CallMemoryError) -> int:
    return _STATUSES.get(type(error), 503)


def headers_of(error: errors.CallMemoryError) -> dict[str, str]:
    if isinstance(error, errors.RetryableError):
        return {"Retry-After": str(math.ceil(error.retry_after or 1))}
    return {"WWW-Authenticate": "Bearer"} if isinstance(error, errors.UnauthenticatedError) else {}


def faults_of(error: RequestValidationError) -> list[Fault]:
    return [_fault(detail) for detail in error.errors()[:_MOST_FAULTS]]


def answer_errors_as_problems(app: FastAPI) -> None:
    @app.exception_handler(errors.CallMemoryError)
    async def ours(_: Request, error: errors.CallMemoryError) -> Response:
        if status_of(error) >= HTTPStatus.INTERNAL_SERVER_ERROR:
            logger.warning("A request failed", exc_info=error)
        return _problem(
            status_of(error), error.code, str(error), headers_of(error), field=error.field
        )

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        faults = faults_of(error)
        detail = "; ".join(f"{fault.field}: {fault.detail}" for fault in faults[:3])
        return _problem(422, "invalid_request", detail, field=faults[0].field, errors=faults)

    @app.exception_handler(HTTPException)
    async def from_router(_: Request, error: HTTPException) -> Response:
        code = HTTPStatus(error.status_code).name.lower()
        return _problem(error.status_code, code, error.detail, error.headers)

    @app.exception_handler(ClientDisconnect)
    async def hung_up(_: Request, _error: ClientDisconnect) -> Response:
        return _problem(400, "body_cut_short", "The connection closed before the body ended.")

    @app.exception_handler(500)
    async def unexpected(_: Request, _error: Exception) -> Response:
        return _problem(500, "internal_error", "Something unexpected failed. It has been logged.")


def _problem(
    status: int, code: str, detail: str, headers: Mapping[str, str] | None = None, **more: Any
) -> Response:
    problem = Problem(
        title=HTTPStatus(status).phrase, status=status, detail=detail, code=code, **more
    )
    return JSONResponse(problem.model_dump(exclude_none=True), status, headers, MEDIA_TYPE)


def _fault(detail: Mapping[str, Any]) -> Fault:
    source, *steps = detail["loc"]
    path = ""
    for step in steps:
        if isinstance(step, int):
            path += f"[{step}]"
        elif not (path.endswith("]") and step in _UNION_TAGS):
            path += f".{step[:100]}"
    if detail["type"].startswith("union_tag"):
        return Fault(field=f"{path[1:]}.role", detail="Must be caller, agent or tool")
    return Fault(
        field=path.removeprefix(".") or source, detail=detail["msg"].removeprefix("Value error, ")
    )
