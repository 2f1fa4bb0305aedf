"""CSV as spreadsheets save it: any usual separator, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gateway.importing.calls import Cell
from gateway.importing.source import InputError, Place, quoted, read_text

Headings = Mapping[str, str]
"""For each column, its possible headings, separated by spaces. The first is preferred."""

CALL_HEADINGS: Headings = {
    "call_id": "call_id conversation_id contact_id session_id interaction_id call_sid call "
    "conversation",
    "user_id": "user_id user customer_id account_id client_id member_id",
    "method": "method verification_method verified_by",
    "started_at": "started_at date call_date call_start call_started_at start_date datetime",
    "timezone": "timezone tz",
    "consent": "consent memory_consent consent_memory",
    "transcript_consent": "transcript_consent consent_transcript",
    "jurisdiction": "jurisdiction",
    "agent_id": "agent_id",
}
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 30
_CHARACTERS_TO_HEADER = 64 * 1024
# Taken as a user id, one of these would put different people in one profile.
_NO_VALUE = frozenset({"", "-", "--", "–", "—", "?", "n/a", "#n/a", "na", "nan", "null", "\\n"})
_NO_USER = _NO_VALUE | {"none", "unknown", "anonymous", "undefined", "#ref!", "#value!", "#name?"}


@dataclass(frozen=True)
class Row:
    place: Place
    cells: Mapping[str, Cell]
    """By column name. Unknown columns and empty cells are left out."""
    fault: InputError | None
    is_short: bool

    def value(self, column: str) -> str | None:
        return self.cells[column].value if column in self.cells else None


@dataclass(frozen=True)
class Table:
    columns: frozenset[str]
    rows: Sequence[Row]


def read_table(
    path: Path, headings: Headings, chosen: Mapping[str, str], needed: Sequence[Sequence[str]]
) -> Table:
    """The header is the first row that has one column out of each group in `needed`."""
    text = read_text(path)
    beginning = text[:_CHARACTERS_TO_HEADER]
    for separator in _SEPARATORS:
        top = csv.reader(io.StringIO(beginning), delimiter=separator, skipinitialspace=True)
        for header in islice(top, _ROWS_ABOVE_HEADER):
            found = _candidates(header, headings, chosen)
            if all(found.keys() & group for group in needed):
                columns = _one_each(found, header, Place(path, top.line_num))
                records = _records(path, text, separator, after=top.line_num)
                return Table(frozenset(columns), list(_rows(records, header, columns)))
    wanted = " and a ".join(" or ".join(group) for group in needed)
    reason = (
        f"No header row has a {wanted} column. If one has another name, "
        f"give it as --column {needed[-1][0]}=HEADING."
    )
    raise InputError(Place(path), reason)


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _candidates(
    header: Sequence[str], headings: Headings, chosen: Mapping[str, str]
) -> dict[str, list[int]]:
    keys = [_key(heading) for heading in header]
    taken = {column: _key(h) for column, h in chosen.items() if column in headings}
    found = {}
    for column, names in headings.items():
        usual = [key for key in map(_key, names.split()) if key not in taken.values()]
        for tier in ([taken.get(column)], usual[:1], usual):
            if positions := [position for position, key in enumerate(keys) if key in tier]:
                found[column] = positions
                break
    return found


def _one_each(found: Mapping[str, list[int]], header: list[str], place: Place) -> dict[str, int]:
    for column, positions in found.items():
        if len(positions) > 1:
            names = " and ".join(quoted(header[position]) for position in positions[:3])
            reason = (
                f"The columns {names} could each be {column}. "
                f"Rename one, or choose with --column {column}=HEADING."
            )
            raise InputError(place, reason)
    return {column: positions[0] for column, positions in found.items()}


def _records(
    path: Path, text: str, separator: str, after: int
) -> Iterator[tuple[Place, list[str]]]:
    lines = (line.rstrip(" \n") + "\n" for line in islice(io.StringIO(text), after, None))
    # Strict, or a stray quote would swallow the rows below it, other callers' among them.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    place = Place(path, after + 1)
    try:
        for record in reader:
            yield place, record
            place = Place(path, after + reader.line_num + 1)
    except csv.Error as error:
        reason = f"The row has an unmatched quote or too long a cell ({error})."
        raise InputError(place, reason) from None


def _rows(
    records: Iterator[tuple[Place, list[str]]], header: list[str], columns: Mapping[str, int]
) -> Iterator[Row]:
    width = max(position for position, heading in enumerate(header, 1) if heading.strip())
    for place, record in records:
        values = [value.strip() for value in record]
        if not any(values) or record == header:
            continue
        cells = {
            column: Cell(values[position], place)
            for column, position in columns.items()
            if position < len(values) and _has_value(column, values[position])
        }
        fault = None
        if any(values[width:]):
            reason = "The row has more cells than the header. Quote a cell that holds a separator."
            fault = InputError(place, reason)
        yield Row(place, cells, fault, is_short=len(values) < width)


def _has_value(column: str, value: str) -> bool:
    if column == "text":
        return bool(value)
    return value.casefold() not in (_NO_USER if column == "user_id" else _NO_VALUE)
