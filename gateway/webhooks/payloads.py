"""What the platforms' payloads have in common."""

from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar

from fastapi.exceptions import RequestValidationError
from pydantic import (
    BaseModel,
    ConfigDict,
    JsonValue,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from gateway.api import fields


class Payload(BaseModel):
    """Platforms add fields as they please, so an unknown one is ignored."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True, coerce_numbers_to_str=True)


Shape = TypeVar("Shape", bound=Payload)


def read_as(shape: type[Shape], document: JsonValue) -> Shape:
    try:
        return shape.model_validate(document)
    except ValidationError as error:
        faults = error.errors(include_input=False)
        raise RequestValidationError([{**f, "loc": ("body", *f["loc"])} for f in faults]) from None


def _none_if_invalid(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(value)
    except ValidationError:
        return None


# A call is not refused for a detail that it can do without.
_DISPENSABLE = WrapValidator(_none_if_invalid)
MaybeId = Annotated[fields.CallId | None, _DISPENSABLE]
MaybePhone = Annotated[fields.Phone | None, _DISPENSABLE]
MaybeMoment = Annotated[fields.Moment | None, _DISPENSABLE]


class PlatformCall(Payload):
    """All that is taken from a platform about a call. It has no room for an identity."""

    id: str
    phone: str | None = None
    """The customer's, whoever dialled."""
    agent_id: str | None = None
    started_at: datetime | None = None


class Acknowledgement(BaseModel):
    status: Literal["stored", "ignored"]
    call_id: str | None = None


def documented_body(description: str) -> dict[str, Any]:
    """For the OpenAPI document, since a route cannot declare a body that it must verify first."""
    content = {"application/json": {"schema": {"type": "object"}}}
    return {"requestBody": {"description": description, "required": True, "content": content}}
