"""A transcript, its row of the manifest and the options, made into a call that can be sent."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from callmemory import limits
from gateway.importing.calls import (
    Cell,
    Details,
    Options,
    PastCall,
    Transcript,
    derived_id,
    is_bare_date,
)
from gateway.importing.dates import moment_in
from gateway.importing.source import InputError, quoted
from gateway.importing.speakers import turns_of

_NEEDED = {"user_id": "user_id", "started_at": "date", "consent": "consent", "method": "method"}
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", "granted", "given"), True),
    **dict.fromkeys(("no", "n", "false", "f", "0", "refused", "denied", "declined"), False),
}


def assemble(transcript: Transcript, listed: Details, options: Options) -> PastCall:
    details = _merged(transcript, listed, options)
    user, zone = _id(details["user_id"]), zone_in(details.get("timezone"))
    start = _start(details["started_at"], zone, options)
    body = {
        "call_id": _call_id(transcript, details, start),
        "identity": {"user_id": user, "method": details["method"].value.lower()},
        "started_at": start.isoformat(),
        "consent": _consent(details),
        **({"timezone": zone.key} if zone else {}),
        **{name: _id(details[name]) for name in ("agent_id", "jurisdiction") if name in details},
        "turns": turns_of(transcript, details),
    }
    return PastCall(transcript.place, body, user, start, has_own_id="call_id" in details)


def only_turns(transcript: Transcript, listed: Details, options: Options) -> PastCall:
    defaults = {name: Cell(value, transcript.place) for name, value in options.defaults.items()}
    turns = turns_of(transcript, {**defaults, **transcript.details, **listed})
    return PastCall(transcript.place, {"turns": turns}, None, None, has_own_id=False)


def zone_in(cell: Cell | None) -> ZoneInfo | None:
    if cell is None:
        return None
    if name := _zone_names().get(cell.value.lower().replace(" ", "_")):
        return ZoneInfo(name)
    reason = f"{quoted(cell.value)} is not an IANA time zone, such as Europe/London."
    raise InputError(cell.place, reason)


def _merged(transcript: Transcript, listed: Details, options: Options) -> Details:
    _require_agreement(transcript.details, listed, options)
    details = {name: Cell(value, transcript.place) for name, value in options.defaults.items()}
    if transcript.first_timestamp:
        details["started_at"] = transcript.first_timestamp
    details |= {**transcript.details, **listed}
    if missing := [column for name, column in _NEEDED.items() if name not in details]:
        names = " or ".join(filter(None, [", ".join(missing[:-1]), missing[-1]]))
        if listed:
            place = next(iter(listed.values())).place
            reason = f"The call has no {names}: its row, {place}, gives none."
        else:
            reason = f"The call has no {names}, and no row in a manifest (see --manifest)."
        if missing == ["method"]:
            reason += " --method says how every user was verified, such as login."
        raise InputError(transcript.place, reason)
    return details


def _require_agreement(own: Details, listed: Details, options: Options) -> None:
    meanings: dict[str, Callable[[Cell], object]] = {
        "started_at": lambda cell: moment_in(cell, options.date_order).date(),
        "timezone": zone_in,
        "consent": _answer,
        "transcript_consent": _answer,
    }
    for name in sorted(own.keys() & listed.keys()):
        meaning = meanings.get(name, lambda cell: cell.value)
        here, there = own[name], listed[name]
        if meaning(here) != meaning(there):
            reason = (
                f"{name} is {quoted(here.value)} here, but {quoted(there.value)} at {there.place}."
            )
            raise InputError(here.place, reason)


def _start(cell: Cell, zone: ZoneInfo | None, options: Options) -> datetime:
    start = moment_in(cell, options.date_order)
    if start.year < 1970 or start.date() > (datetime.now(UTC) + timedelta(1)).date():
        raise InputError(cell.place, f"{quoted(cell.value)} is not the date of a past call.")
    if start.tzinfo is None and zone is None and not is_bare_date(start):
        reason = f"{quoted(cell.value)} has no time zone. Add a timezone column, or --timezone."
        raise InputError(cell.place, reason)
    return start.replace(tzinfo=start.tzinfo or zone)


def _call_id(transcript: Transcript, details: Details, start: datetime) -> str:
    if cell := details.get("call_id"):
        if "/" in cell.value or cell.value in {".", ".."}:
            raise InputError(cell.place, f"The call_id {quoted(cell.value)} must hold no slash.")
        return _id(cell)
    user = details["user_id"].value
    if is_bare_date(start):
        return derived_id(user, start.date().isoformat(), transcript.place.path.stem.casefold())
    # To the minute, since a spreadsheet drops the seconds when it saves.
    return derived_id(user, start.astimezone(UTC).isoformat(timespec="minutes"))


def _id(cell: Cell) -> str:
    if re.fullmatch(r"\d[.,]\d+E\+\d+", cell.value, re.IGNORECASE):
        reason = f"A spreadsheet has rounded the id {quoted(cell.value)}. Format it as text."
        raise InputError(cell.place, reason)
    if len(cell.value) > limits.ID_CHARACTERS or not cell.value.isprintable():
        most = limits.ID_CHARACTERS
        reason = f"The id {quoted(cell.value)} must be at most {most} characters, all visible."
        raise InputError(cell.place, reason)
    return cell.value


def _consent(details: Details) -> dict[str, bool]:
    consent = {"memory": _answer(details["consent"])}
    if cell := details.get("transcript_consent"):
        consent["transcript"] = _answer(cell)
    elif not consent["memory"]:
        consent["transcript"] = False
    return consent


def _answer(cell: Cell) -> bool:
    if (answer := _ANSWERS.get(cell.value.casefold())) is None:
        raise InputError(cell.place, f"Consent must be yes or no, not {quoted(cell.value)}.")
    return answer


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}
