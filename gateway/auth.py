"""Who is asking, and whether they may."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from callmemory.errors import ForbiddenError, UnauthenticatedError
from callmemory.service import Service
from callmemory.tenants.tenant import Actor, Role
from gateway.rate_limit import RateLimit


@dataclass(frozen=True)
class Asker:
    """An authenticated request's way to everything else."""

    actor: Actor
    service: Service

    def call_ref(self, call_id: str) -> str:
        """Hashed with the tenant, so no id can name another tenant's call."""
        ref = self.service.calls.ref(self.actor.tenant, call_id)
        if self.actor.call_ref not in {None, ref}:
            raise ForbiddenError("another_call", "A call token reaches only its own call.")
        return ref

    def profile_id(self, user_id: str) -> str:
        return self.service.finder.user(self.actor.tenant, user_id)


def service_of(request: Request) -> Service:
    service: Service = request.app.service
    return service


def admit(request: Request, actor: Actor) -> Asker:
    rate_limit: RateLimit = request.app.state.rate_limit
    return Asker(rate_limit.admit(actor), service_of(request))


def require_role(actor: Actor, *roles: Role) -> None:
    if not actor.has(*roles):
        raise ForbiddenError(
            "role_missing", f"This needs a key with the role {' or '.join(roles)}."
        )


class _Bearer(HTTPBearer):
    """The scheme and its check in one dependency, since FastAPI solves each at some cost."""

    def __init__(self, *roles: Role, or_call_token: bool = False) -> None:
        super().__init__(
            scheme_name="HTTPBearer",
            description="An API key or, where a route says so, a call token.",
            auto_error=False,
        )
        self._roles = roles
        self._or_call_token = or_call_token

    async def __call__(self, request: Request) -> Asker:  # type: ignore[override]
        bearer = await super().__call__(request)
        if bearer is None:
            raise UnauthenticatedError("no_key", "Send an API key as `Authorization: Bearer KEY`.")
        asker = admit(request, await service_of(request).access.authenticate(bearer.credentials))
        if self._or_call_token and asker.actor.call_ref:
            return asker
        if not self._roles:
            message = "This needs a call token, not a key. POST /v1/calls gives one."
            raise ForbiddenError("role_missing", message)
        require_role(asker.actor, *self._roles)
        return asker


Voice = Annotated[Asker, Depends(_Bearer(Role.VOICE))]
VoiceOrCallToken = Annotated[Asker, Depends(_Bearer(Role.VOICE, or_call_token=True))]
CallToken = Annotated[Asker, Depends(_Bearer(or_call_token=True))]
Data = Annotated[Asker, Depends(_Bearer(Role.DATA))]
Compliance = Annotated[Asker, Depends(_Bearer(Role.COMPLIANCE))]
DataOrCompliance = Annotated[Asker, Depends(_Bearer(Role.DATA, Role.COMPLIANCE))]
VoiceOrCompliance = Annotated[Asker, Depends(_Bearer(Role.VOICE, Role.COMPLIANCE))]
AnyRole = Annotated[Asker, Depends(_Bearer(Role.VOICE, Role.DATA, Role.COMPLIANCE))]
