"""The kinds of value that requests carry, each with its limits."""

import re
from datetime import UTC, date, datetime, time
from typing import Annotated, TypeVar
from zoneinfo import ZoneInfo, available_timezones

from fastapi import Header, Path
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, JsonValue
from pydantic_core import to_json

from callmemory import limits

Payload = TypeVar("Payload")
_ZONES = {name.lower(): name for name in available_timezones()}
_DATE_IN_DIGITS = re.compile(r"(19|20|21)\d\d(\d\d){0,2}")


class Body(BaseModel):
    """An unknown field is an error: a misspelt `consent` must not pass for no answer."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


def _printable(text: str) -> str:
    if not text.strip() or any(character < " " for character in text):
        raise ValueError("must not be blank or hold control characters")
    return text


def _digits_as_text(given: object) -> object:
    """Customer numbers are ids too."""
    return str(given) if type(given) is int else given


def _fits_a_path(text: str) -> str:
    if "/" in text or text in {".", ".."}:
        raise ValueError("must fit in a URL's path, so it holds no slash")
    return text


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


def _not_a_date_in_digits(given: object) -> object:
    """20260310, 202603 or 2026 would be read as a Unix time, in 1970."""
    if isinstance(given, str | int) and _DATE_IN_DIGITS.fullmatch(str(given)):
        raise ValueError("needs a whole date with dashes, as in 2026-03-10")
    return given


def _plausible(moment: datetime) -> datetime:
    if not date(1900, 1, 2) <= moment.date() < date(2200, 1, 1):
        raise ValueError("must be between the years 1900 and 2200")
    return moment


def _with_offset(moment: datetime) -> datetime:
    """A bare date is taken as its start in UTC. A time of day could be anywhere's."""
    if moment.tzinfo is None and moment.time() != time():
        raise ValueError("needs an offset, as in 2026-03-10T23:30:00-07:00 or 2026-03-11T06:30:00Z")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _known_zone(name: str) -> str:
    if name.lower() not in _ZONES:
        raise ValueError("must be an IANA time zone, such as Europe/London")
    return _ZONES[name.lower()]


def _at_most(size: int) -> AfterValidator:
    def check(payload: Payload) -> Payload:
        if len(to_json(payload)) > size:
            raise ValueError(f"must be at most {size // 1024} KiB as JSON")
        return payload

    return AfterValidator(check)


def zone_named(name: str | None) -> ZoneInfo | None:
    return ZoneInfo(name) if name else None


Id = Annotated[
    str,
    Field(min_length=1, max_length=limits.ID_CHARACTERS),
    AfterValidator(_printable),
    BeforeValidator(_digits_as_text),
]
CallId = Annotated[Id, AfterValidator(_fits_a_path)]
Label = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9 _./-]{0,99}$")]
Phone = Annotated[str, Field(max_length=limits.ID_CHARACTERS)]
Person = Annotated[str, Field(max_length=limits.NAME_CHARACTERS), AfterValidator(_printable)]
LocalMoment = Annotated[
    datetime, BeforeValidator(_not_a_date_in_digits), AfterValidator(_plausible)
]
Moment = Annotated[LocalMoment, AfterValidator(_with_offset)]
ZoneName = Annotated[str, Field(max_length=64), AfterValidator(_known_zone)]
QueryText = Annotated[str, Field(max_length=limits.QUERY_CHARACTERS)]
MemoryText = Annotated[
    str, Field(min_length=1, max_length=limits.MEMORY_CHARACTERS), AfterValidator(_not_blank)
]
FieldValue = Annotated[MemoryText, BeforeValidator(_digits_as_text), AfterValidator(str.strip)]
TurnText = Annotated[str, Field(max_length=limits.TURN_CHARACTERS)]
ToolPayload = Annotated[JsonValue, _at_most(limits.TOOL_PAYLOAD_BYTES)]
Metadata = Annotated[dict[str, JsonValue], _at_most(limits.METADATA_BYTES)]
Cursor = Annotated[str, Field(max_length=1_024)]
Limit = Annotated[int, Field(ge=0, le=limits.RECALL_ITEMS)]
TokenBudget = Annotated[int, Field(ge=0, le=limits.RECALL_TOKENS)]
DeadlineMs = Annotated[int, Field(ge=1, le=30_000)]

IdInPath = Annotated[Id, Path()]
IfMatch = Annotated[str | None, Header(alias="If-Match", max_length=1_024)]
IdempotencyKey = Annotated[Id | None, Header(alias="Idempotency-Key")]
