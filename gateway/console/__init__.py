"""The console: server-rendered pages for compliance and support, at /console."""

from collections.abc import Awaitable, Callable
from typing import cast

from fastapi import FastAPI, Request, Response

from gateway.console import assets, callers, calls, deletions, finding, lists, overview, sign_in
from gateway.console.routing import console_router, no_such_page, unexpected_failure
from gateway.console.sessions import HOME
from gateway.console.visits import Anyone

_ErrorHandler = Callable[[Request, Exception], Awaitable[Response]]


def install(app: FastAPI) -> None:
    for pages in (assets, sign_in, overview, finding, lists, callers, calls, deletions):
        app.include_router(pages.router)
    rest = console_router()
    rest.add_api_route("/{rest:path}", _nothing_here, methods=["GET", "POST"])
    app.include_router(rest)

    as_problem = cast(_ErrorHandler, app.exception_handlers[500])

    @app.exception_handler(500)
    async def unexpected(request: Request, error: Exception) -> Response:
        if f"{request.url.path}/".startswith(f"{HOME}/"):
            return await unexpected_failure(request)
        return await as_problem(request, error)


async def _nothing_here(_: Anyone) -> Response:
    raise no_such_page()
