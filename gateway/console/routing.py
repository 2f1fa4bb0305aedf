"""What holds for every address of the console: its headers, the check of forms, error pages."""

import logging
import re
from collections.abc import Callable, Coroutine
from http import HTTPStatus
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

from callmemory.errors import CallMemoryError, NotFoundError, UnauthenticatedError
from gateway.console.forms import read_form
from gateway.console.rendering import render
from gateway.console.sessions import HOME
from gateway.problems import headers_of, status_of

logger = logging.getLogger(__name__)

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; media-src 'self'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), geolocation=(), microphone=()",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_OWN_PAGE = re.compile(rf"{HOME}(/[a-z0-9/-]{{0,200}})")


class _ConsoleRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            try:
                if request.method == "POST":
                    request.state.form = await read_form(request)
                response = await handle(request)
            except RequestValidationError:  # Forms are checked elsewhere, so it is the address.
                response = await _refusal(request, no_such_page())
            except CallMemoryError as error:
                response = await _refusal(request, error)
            response.headers.update(_HEADERS)
            return response

        return guarded


def console_router() -> APIRouter:
    return APIRouter(prefix=HOME, route_class=_ConsoleRoute, include_in_schema=False)


def no_such_page() -> NotFoundError:
    return NotFoundError("unknown_page", "There is no such page.")


def within_console(path: str) -> str:
    """What follows /console in `path`. Empty if it could lead anywhere else."""
    own = _OWN_PAGE.fullmatch(path)
    return own[1] if own else ""


async def unexpected_failure(request: Request) -> Response:
    message = "Something unexpected failed. It has been logged."
    response = await render(request, "error", 500, code=500, message=message, back="")
    response.headers.update(_HEADERS)
    return response


async def _refusal(request: Request, error: CallMemoryError) -> Response:
    status, message = status_of(error), str(error)
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        logger.warning("A request failed", exc_info=error)
    if isinstance(error, UnauthenticatedError):
        wanted = request.url.path if request.method == "GET" else HOME
        is_home_page = request.url.path == HOME
        response = await render(
            request,
            "sign_in",
            HTTPStatus.OK if is_home_page else status,
            problem=None if error.code == "not_signed_in" else message,
            wanted=HOME + within_console(wanted),
        )
    else:
        # Most forms are posted to an address just below their own page.
        above = "/".join(request.url.path.split("/")[:4])
        back = within_console(above) if status in {409, 422} else ""
        response = await render(request, "error", status, code=status, message=message, back=back)
    response.headers.update(headers_of(error))
    return response
