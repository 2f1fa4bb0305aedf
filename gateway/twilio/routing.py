"""What Twilio's routes share: authentication, the error shape, and the profile in the path."""

import logging
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBasic, HTTPBasicCredentials
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from callmemory.background import promptly
from callmemory.errors import CallMemoryError, UnauthenticatedError
from callmemory.profiles.directory import unknown_profile
from callmemory.profiles.profile import Profile
from callmemory.tenants.tenant import Role
from gateway.auth import Asker, admit, require_role, service_of
from gateway.bodies import JsonRoute
from gateway.problems import faults_of, headers_of, status_of
from gateway.twilio import ids

logger = logging.getLogger(__name__)

_BASIC = HTTPBasic(auto_error=False, description="Any user name, and an API key as the password.")
_CODES = {400: 400, 401: 20003, 403: 403}
"""The rest are 20000 more than their status."""
_LONGEST_MESSAGE = 1024
_LEAST_READ_SECONDS = 1


class TwilioError(BaseModel):
    code: int
    message: str
    more_info: str = Field(description="The stable code that the native API would give.")
    status: int


def _error(status: int, code: str, message: str, headers: Mapping[str, str]) -> Response:
    status = 400 if status == HTTPStatus.UNPROCESSABLE_ENTITY else status
    if status == HTTPStatus.UNAUTHORIZED:
        headers = {"WWW-Authenticate": 'Basic realm="callmemory"'}
    error = TwilioError(
        code=_CODES.get(status, 20_000 + status),
        message=message[:_LONGEST_MESSAGE],
        more_info=code,
        status=status,
    )
    return JSONResponse(error.model_dump(), status, headers)


class _TwilioRoute(JsonRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_as_twilio(request: Request) -> Response:
            try:
                return await handle(request)
            except CallMemoryError as error:
                if status_of(error) >= HTTPStatus.INTERNAL_SERVER_ERROR:
                    logger.warning("A request failed", exc_info=error)
                return _error(status_of(error), error.code, str(error), headers_of(error))
            except RequestValidationError as error:
                faults = "; ".join(f"{f.field}: {f.detail}" for f in faults_of(error)[:3])
                return _error(400, "invalid_request", faults, {})
            except HTTPException as error:
                code = HTTPStatus(error.status_code).name.lower()
                return _error(error.status_code, code, error.detail, {})

        return handle_as_twilio


async def _any_store(
    _: Annotated[str, Path(alias="storeId", description="Any. The key decides the tenant.")],
) -> None:
    """Declares the parameter for the OpenAPI document."""


def store_router(path: str) -> APIRouter:
    return APIRouter(
        prefix=f"/v1/Stores/{{storeId}}{path}",
        tags=["Twilio Conversation Memory"],
        route_class=_TwilioRoute,
        dependencies=[Depends(_any_store)],
        responses={
            "4XX": {"model": TwilioError, "description": "The request was refused"},
            "5XX": {"model": TwilioError, "description": "A dependency failed; try again"},
        },
        generate_unique_id_function=lambda route: f"twilio_{route.name}",
    )


@dataclass(frozen=True)
class Client(Asker):
    def promptly(self) -> AbstractAsyncContextManager[None]:
        """Twilio's agent kit would keep a caller waiting for 30 seconds, and its SDK for ever."""
        return promptly(max(self.service.settings.prepare_deadline_ms / 1000, _LEAST_READ_SECONDS))


@dataclass(frozen=True)
class AtProfile(Client):
    """A client, and a profile that is known to be its tenant's."""

    profile: Profile


def _client(role: Role) -> Callable[..., Awaitable[Client]]:
    async def authenticate(
        request: Request, basic: Annotated[HTTPBasicCredentials | None, Depends(_BASIC)]
    ) -> Client:
        if basic is None:
            raise UnauthenticatedError("no_key", "Send an API key as the HTTP Basic password.")
        asker = admit(request, await service_of(request).access.authenticate(basic.password))
        require_role(asker.actor, role)
        return Client(asker.actor, asker.service)

    return authenticate


def _at_profile(role: Role) -> Callable[..., Awaitable[AtProfile]]:
    async def find(
        client: Annotated[Client, Depends(_client(role))],
        outer: Annotated[str, Path(alias="profileId")],
    ) -> AtProfile:
        if (profile_id := ids.inner_id(ids.PROFILE, outer)) is None:
            raise unknown_profile()
        async with client.promptly():
            profile = await client.service.directory.get(client.actor.tenant, profile_id)
        return AtProfile(client.actor, client.service, profile)

    return find


Data = Annotated[Client, Depends(_client(Role.DATA))]
DataAtProfile = Annotated[AtProfile, Depends(_at_profile(Role.DATA))]
ComplianceAtProfile = Annotated[AtProfile, Depends(_at_profile(Role.COMPLIANCE))]
