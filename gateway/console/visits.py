"""Who is at the console, and whether a caller named in an address is theirs to see."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import parse_qsl, quote, urlencode

from fastapi import Depends, Path, Request, Response

from callmemory.errors import NotFoundError
from callmemory.profiles.finding import OPAQUE_ID
from callmemory.tenants.tenant import Role
from gateway.auth import Asker, admit, require_role
from gateway.console.forms import Form
from gateway.console.rendering import go_to, render
from gateway.console.sessions import cookie_of, sessions_of

CONSOLE_ROLES = (Role.DATA, Role.COMPLIANCE)
OpaqueId = Annotated[str, Path(pattern=OPAQUE_ID)]


@dataclass(frozen=True)
class Visit(Asker):
    request: Request

    @property
    def form(self) -> Form:
        form: Form = self.request.state.form
        return form

    async def page(self, template: str, status: int = 200, /, **values: object) -> Response:
        return await render(self.request, template, status, **values)

    def carry_to(self, path: str, fields: Sequence[tuple[str, str]]) -> Response:
        """Go on by GET, so that Back and reloading work, with what was typed sealed."""
        sealed = self.service.sessions.seal(cookie_of(self.request), urlencode(fields), path)
        return go_to(f"{path}?asked={sealed}")

    def carried(self, path: str) -> Form | None:
        """None also if the address is from another session."""
        sealed = self.request.query_params.get("asked", "")
        opened = self.service.sessions.open(cookie_of(self.request), sealed, path)
        return None if opened is None else Form(parse_qsl(opened))

    def workflow_url(self, workflow_id: str) -> str | None:
        settings = self.service.settings
        if not settings.temporal_ui_url:
            return None
        steps = ("namespaces", settings.temporal_namespace, "workflows", workflow_id)
        return "/".join([settings.temporal_ui_url.rstrip("/"), *(quote(s, "") for s in steps)])


def _visit(*roles: Role) -> Callable[[Request], Awaitable[Visit]]:
    async def authenticate(request: Request) -> Visit:
        actor = await sessions_of(request).actor(cookie_of(request))
        request.state.actor = actor
        require_role(actor, *roles)
        return Visit(actor, admit(request, actor).service, request)

    return authenticate


Anyone = Annotated[Visit, Depends(_visit(*CONSOLE_ROLES))]
Data = Annotated[Visit, Depends(_visit(Role.DATA))]
Compliance = Annotated[Visit, Depends(_visit(Role.COMPLIANCE))]


async def _own_caller(visit: Anyone, profile_id: OpaqueId) -> str:
    """The core trusts a profile id, since the API derives it from the tenant. Here it is typed."""
    profile_id = await visit.service.finder.require(visit.actor.tenant, "profile_id", profile_id)
    if not await visit.service.finder.is_known(visit.actor.tenant, profile_id):
        raise NotFoundError("unknown_caller", "There is no such caller.")
    return profile_id


OwnCaller = Annotated[str, Depends(_own_caller)]
