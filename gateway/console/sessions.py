"""The console's cookie."""

from fastapi import Request, Response

from callmemory.tenants.sessions import Sessions
from gateway.auth import service_of

COOKIE = "callmemory_console"
HOME = "/console"


def sessions_of(request: Request) -> Sessions:
    return service_of(request).sessions


def cookie_of(request: Request) -> str:
    return request.cookies.get(COOKIE, "")


def set_cookie(request: Request, response: Response, value: str) -> None:
    # The header is believed whoever sent it, since all it can do is make the cookie stricter.
    schemes = f"{request.url.scheme} {request.headers.get('x-forwarded-proto')}"
    response.set_cookie(
        COOKIE, value, path=HOME, secure="https" in schemes, httponly=True, samesite="lax"
    )
