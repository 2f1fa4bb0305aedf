"""A list of users to erase, as a spreadsheet saves it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ValidationError

from callmemory.errors import InvalidError
from gateway.api import fields
from gateway.importing.source import InputError, Place, quoted, schema_error
from gateway.importing.tables import CALL_HEADINGS, Headings, Row, read_table

HEADINGS: Headings = {
    "user_id": CALL_HEADINGS["user_id"],
    "reference": "reference ref case case_id case_number ticket ticket_id request_id",
}
_NARROWING: Headings = {
    "scope": "scope",
    "about": "about topic",
    "call_id": "call_id",
    "memory_ids": "memory_ids memory_id",
    "classes": "classes class",
}
_ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)


class Request(BaseModel, frozen=True):
    user_id: fields.Id
    reference: fields.Id | None


@dataclass
class DeletionList:
    requests: dict[Request, Place] = field(default_factory=dict)
    repeats: list[tuple[Place, Place]] = field(default_factory=list)
    """Rows that ask for the same as an earlier one, and that one."""
    faults: list[InputError] = field(default_factory=list)


def read_list(path: Path, columns: Mapping[str, str], reference: str | None) -> DeletionList:
    """`reference` is for the rows that have none."""
    found = DeletionList()
    for row in _rows(path, columns):
        try:
            request = _request(row, reference)
        except InputError as fault:
            found.faults.append(fault)
            continue
        if (first := found.requests.setdefault(request, row.place)) != row.place:
            found.repeats.append((row.place, first))
    return found


def _rows(path: Path, columns: Mapping[str, str]) -> Sequence[Row]:
    needed = [("user_id",), *((name,) for name in columns if name != "user_id")]
    # A mistyped choice must not fall back on a usual heading, whose ids are other people's.
    headings = {**HEADINGS, **_NARROWING, **dict.fromkeys(columns, "")}
    try:
        rows = read_table(path, headings, columns, needed).rows
    except InputError as fault:
        raise InvalidError("unreadable_list", f"{fault.place}: {fault.reason}") from None
    if not rows:
        raise InvalidError("empty_list", f"{path}: There is no row below the header.")
    return rows


def _request(row: Row, reference: str | None) -> Request:
    if row.fault:
        raise row.fault
    user_id = row.value("user_id")
    if user_id is None:
        raise InputError(row.place, "The row has no user id.")
    if _ROUNDED_NUMBER.fullmatch(user_id):
        reason = f"A spreadsheet has rounded the id to {quoted(user_id)}. Save the column as text."
        raise InputError(row.place, reason)
    for column in _NARROWING:
        value = row.value(column)
        if value and (column, value.casefold()) != ("scope", "user"):
            reason = (
                f"The row's {column} may ask for less than the whole user, and a list erases "
                "whole users. Delete that by itself, or empty the cell."
            )
            raise InputError(row.place, reason)
    try:
        return Request(user_id=user_id, reference=row.value("reference") or reference)
    except ValidationError as error:
        raise schema_error(row.place, error) from None
