"""A fact as a model writes it, in either request."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from callmemory.extraction.model.transport import ANY_CASE
from callmemory.memories.memory import Kind, Status
from callmemory.values import Value

_Optional = Annotated[str | None, AfterValidator(lambda text: (text or "").strip() or None)]
# The schema's format demands an offset, which a model would only guess at.
_LocalTime = Annotated[datetime, AfterValidator(lambda time: time.replace(tzinfo=None))]


def _if_it_exists(given: object, read: ValidatorFunctionWrapHandler) -> object:
    """A schema allows 30 February, and one such date must not cost the whole reply."""
    try:
        return read(given)
    except ValidationError:
        return None


class Wording(Value):
    text: str
    kind: Annotated[
        Literal["preference", "constraint", "decision", "commitment", "issue", "fact"], ANY_CASE
    ]
    status: Annotated[Literal["open", "closed"], ANY_CASE]
    about: _Optional
    field: _Optional
    value: _Optional
    starts_on: Annotated[date | None, WrapValidator(_if_it_exists)]
    expires_on: Annotated[date | None, WrapValidator(_if_it_exists)]
    due_at: Annotated[_LocalTime | None, WrapValidator(_if_it_exists)]


def fact_fields(wording: Wording) -> dict[str, Any]:
    return dict(wording) | {
        "text": wording.text.strip(),
        "kind": Kind(wording.kind),
        "status": Status(wording.status),
        # What is owed must stay until it is closed, however late it is.
        "expires_on": None if wording.due_at else wording.expires_on,
    }
