"""Signing in and out. The form itself is shown in place of any page that needs a session."""

from fastapi import Request, Response

from callmemory.errors import ForbiddenError, UnauthenticatedError
from gateway.auth import admit, require_role, service_of
from gateway.console.forms import Form
from gateway.console.rendering import go_to, render
from gateway.console.routing import console_router, within_console
from gateway.console.sessions import COOKIE, HOME, cookie_of, sessions_of, set_cookie
from gateway.console.visits import CONSOLE_ROLES, Anyone
from gateway.problems import headers_of, status_of

router = console_router()


@router.get("/sign-in")
async def to_the_form() -> Response:
    return go_to("")


@router.post("/sign-in")
async def sign_in(request: Request) -> Response:
    form: Form = request.state.form
    access, wanted = service_of(request).access, within_console(form.get("wanted", ""))
    try:
        actor = await access.authenticate(form.get("key", "").strip())
        require_role(admit(request, actor).actor, *CONSOLE_ROLES)
    except (UnauthenticatedError, ForbiddenError) as error:
        response = await render(
            request, "sign_in", status_of(error), problem=str(error), wanted=HOME + wanted
        )
        response.headers.update(headers_of(error))
        return response
    response = go_to(wanted)
    set_cookie(request, response, await sessions_of(request).begin(actor))
    return response


@router.post("/sign-out")
async def sign_out(visit: Anyone) -> Response:
    await sessions_of(visit.request).end(cookie_of(visit.request))
    response = go_to("?done=signed-out")
    response.delete_cookie(COOKIE, path=HOME)
    return response
