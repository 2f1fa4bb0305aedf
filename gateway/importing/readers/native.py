"""JSON Lines, each line the body of POST /v1/calls with its `turns`."""

from collections.abc import Iterator
from datetime import UTC
from pathlib import Path

from pydantic import JsonValue, ValidationError

from callmemory import limits
from gateway.api.fields import zone_named
from gateway.api.requests import WholeCall
from gateway.importing.calls import PastCall, derived_id, is_bare_date
from gateway.importing.source import InputError, Place, parse_json, read_text, schema_error

_ONE_A_LINE = "Each line must be one whole call, as a JSON object, with no array around."


def read(path: Path) -> Iterator[PastCall | InputError]:
    lines = read_text(path).split("\n")
    if lines[0].strip() in {"[", "{"}:
        raise InputError(Place(path, 1), _ONE_A_LINE)
    for number, line in enumerate(lines, 1):
        place = Place(path, number)
        if len(line.encode()) > limits.BODY_BYTES:
            yield InputError(place, f"A line holds at most {limits.BODY_BYTES // 2**20} MiB.")
        elif line.strip():
            try:
                yield _call_in(parse_json(line.strip(), place), place)
            except InputError as fault:
                yield fault


def _call_in(document: JsonValue, place: Place) -> PastCall:
    if not isinstance(document, dict):
        raise InputError(place, _ONE_A_LINE)
    _tidy_roles(document.get("turns"))
    try:
        call = WholeCall.model_validate(document)
    except ValidationError as error:
        raise schema_error(place, error) from None
    start = call.started_at
    if start and start.tzinfo is None:
        start = start.replace(tzinfo=zone_named(call.timezone))
        if start.tzinfo is None and not is_bare_date(start):
            reason = "started_at needs an offset such as Z or -07:00, or a timezone beside it."
            raise InputError(place, reason)
    user = call.identity and (call.identity.user_id or call.identity.token)
    owner = user or call.guest_token or call.phone
    if call.call_id:
        call_id = call.call_id
    elif owner and start and not is_bare_date(start):
        call_id = derived_id(owner, start.astimezone(UTC).isoformat())
    else:
        # Only its turns identify this call, so a corrected copy counts as a new call.
        call_id = derived_id(owner, start and start.isoformat(), document["turns"])
    body = {**document, "call_id": call_id}
    return PastCall(place, body, owner, start, has_own_id=call.call_id is not None)


def _tidy_roles(turns: JsonValue) -> None:
    for turn in turns if isinstance(turns, list) else ():
        if isinstance(turn, dict) and isinstance(role := turn.get("role"), str):
            turn["role"] = role.strip().lower()
