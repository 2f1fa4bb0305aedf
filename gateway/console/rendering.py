"""Turning a template into a response. Everything that a template prints is escaped."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from callmemory import limits
from callmemory.tenants.tenant import Actor, Role
from callmemory.values import new_id
from gateway.console import failures, wording
from gateway.console.sessions import HOME, cookie_of, sessions_of, set_cookie

Item = TypeVar("Item")

PAGE_SIZE = 50
_TEMPLATES = Environment(
    loader=PackageLoader("gateway.console"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals.update(words=wording, limits=limits)
_TEMPLATES.filters |= {
    "counted": wording.counted,
    "explained": failures.explanation,
    "relative": wording.relative,
    "json": partial(json.dumps, ensure_ascii=False, indent=2),
}


@dataclass(frozen=True)
class Slice(Generic[Item]):
    """One page of a long list. `name` is the query parameter that holds its number."""

    name: str
    items: Sequence[Item]
    total: int
    number: int
    last: int

    @classmethod
    def of(cls, request: Request, name: str, items: Sequence[Item]) -> "Slice[Item]":
        starts = {str(n): at for n, at in enumerate(range(0, len(items), PAGE_SIZE), 1)}
        start = starts.get(request.query_params.get(name, ""), 0)
        shown = items[start : start + PAGE_SIZE]
        return cls(name, shown, len(items), start // PAGE_SIZE + 1, len(starts))


async def render(request: Request, template: str, status: int = 200, **values: object) -> Response:
    actor: Actor | None = getattr(request.state, "actor", None)
    # A visitor who has yet to sign in gets a cookie too, to which the sign-in form is tied.
    cookie = cookie_of(request) or new_id()
    shared = {
        "actor": actor,
        "request": request,
        "has_data": bool(actor and actor.has(Role.DATA)),
        "has_compliance": bool(actor and actor.has(Role.COMPLIANCE)),
        "form_token": sessions_of(request).form_token(cookie),
        "notice": wording.NOTICES.get(request.query_params.get("done", "")),
    }
    # In a thread, since the same event loop answers live calls.
    html = await asyncio.to_thread(
        lambda: _TEMPLATES.get_template(f"{template}.html").render(shared | values)
    )
    response = HTMLResponse(html, status)
    if not cookie_of(request) and request.method == "GET":
        set_cookie(request, response, cookie)
    return response


def go_to(path: str) -> Response:
    return RedirectResponse(f"{HOME}{path}", 303)


def as_file(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
