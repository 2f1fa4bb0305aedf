"""Who is asking, and whether they may."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from callmemory.errors import ForbiddenError, UnauthenticatedError
from callmemory.service import Service
from callmemory.tenant import Actor, Role
from gateway.desk import Desk
from gateway.rate_limit import RateLimit

_BEARER = HTTPBearer(
    auto_error=False, description="An API key or, where a route says so, a call token."
)


@dataclass(frozen=True)
class Asker:
    """An authenticated request's way to everything else."""

    actor: Actor
    desk: Desk

    @property
    def service(self) -> Service:
        return self.desk.service

    def call_ref(self, call_id: str) -> str:
        """Hashed with the tenant, so no id can name another tenant's call."""
        ref = self.service.calls.ref(self.actor.tenant, call_id)
        if self.actor.call_ref not in {None, ref}:
            raise ForbiddenError("another_call", "A call token reaches only its own call.")
        return ref

    def profile_id(self, user_id: str) -> str:
        return self.service.database.keyring.user_profile(self.actor.tenant.id, user_id)


def desk_of(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


def admit(request: Request, actor: Actor) -> Asker:
    rate_limit: RateLimit = request.app.state.rate_limit
    return Asker(rate_limit.admit(actor), desk_of(request))


def require_role(actor: Actor, *roles: Role) -> None:
    if not actor.has(*roles):
        raise ForbiddenError(
            "role_missing", f"This needs a key with the role {' or '.join(roles)}."
        )


def _asker(*roles: Role, or_call_token: bool = False) -> Callable[..., Awaitable[Asker]]:
    async def authenticate(
        request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
    ) -> Asker:
        if bearer is None:
            raise UnauthenticatedError("no_key", "Send an API key as `Authorization: Bearer KEY`.")
        asker = admit(
            request, await desk_of(request).service.access.authenticate(bearer.credentials)
        )
        if not (or_call_token and asker.actor.call_ref):
            require_role(asker.actor, *roles)
        return asker

    return authenticate


Voice = Annotated[Asker, Depends(_asker(Role.VOICE))]
VoiceOrCallToken = Annotated[Asker, Depends(_asker(Role.VOICE, or_call_token=True))]
Data = Annotated[Asker, Depends(_asker(Role.DATA))]
Compliance = Annotated[Asker, Depends(_asker(Role.COMPLIANCE))]
DataOrCompliance = Annotated[Asker, Depends(_asker(Role.DATA, Role.COMPLIANCE))]
