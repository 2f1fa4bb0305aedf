"""CSV with one row for each turn, of one call or of several."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from gateway.importing.calls import Cell, Options, Transcript, Utterance
from gateway.importing.dates import is_date, moment_in
from gateway.importing.source import InputError, Place, quoted
from gateway.importing.tables import CALL_HEADINGS, Headings, Row, read_table

HEADINGS: Headings = {
    **CALL_HEADINGS,
    "speaker": "role speaker speaker_label speaker_name speaker_id participant_role participant "
    "party who from sender author",
    "text": "text utterance content message transcript transcription body",
    "turn": "turn turn_index turn_number turn_no sequence seq",
    "timestamp": "timestamp time start_time created_at",
}
_LONGEST_CALL = timedelta(hours=12)


def read(path: Path, options: Options) -> Iterator[Transcript | InputError]:
    table = read_table(path, HEADINGS, options.columns, needed=[("speaker",), ("text",)])
    calls: dict[str | None, list[Row]] = defaultdict(list)
    call_id = None
    for row in _without_footer(table.rows):
        if row.is_short and "text" not in row.cells:
            calls[call_id].append(row)
        elif row.fault or row.cells.keys() & {"speaker", "text"}:
            # A row with no id may belong to the call above it, so that call fails with it.
            call_id = row.value("call_id") or call_id
            calls[call_id].append(row)
    if not calls:
        raise InputError(Place(path), "There are no turns with text below the header.")
    for rows in calls.values():
        try:
            _require_whole(rows, needs_id="call_id" in table.columns)
            yield _transcript(rows, options)
        except InputError as fault:
            yield fault


def _without_footer(rows: Sequence[Row]) -> Sequence[Row]:
    turns = (count for count, row in enumerate(rows, 1) if row.fault or "text" in row.cells)
    return rows[: max(turns, default=0)]


def _require_whole(rows: Sequence[Row], *, needs_id: bool) -> None:
    for row in rows:
        if row.fault:
            raise row.fault
        if row.is_short and "text" not in row.cells:
            reason = "The row has fewer cells than the header. Quote a text that has a line break."
            raise InputError(row.place, reason)
        if needs_id and "call_id" not in row.cells:
            raise InputError(row.place, "The call_id is empty. Every row needs it.")
        if "speaker" not in row.cells:
            raise InputError(row.place, "The speaker is empty. Every row needs one.")


def _transcript(rows: Sequence[Row], options: Options) -> Transcript:
    details = {
        column: cell
        for column in CALL_HEADINGS.keys() - {"started_at", "agent_id"}
        if (cell := _only_value(rows, column))
    }
    if agents := _cells(rows, "agent_id"):
        details["agent_id"] = agents[0]
    dates = _moments(_cells(rows, "started_at"), options)
    stamps = _moments([c for c in _cells(rows, "timestamp") if is_date(c.value)], options)
    if dates:
        details["started_at"] = min(dates, key=dates.__getitem__)
    utterances = [
        Utterance(row.cells["speaker"].value, row.value("text") or "", row.place)
        for row in _in_order(rows, stamps if len(stamps) == len(rows) else dates)
    ]
    first = min(stamps, key=stamps.__getitem__, default=None)
    return Transcript(rows[0].place, utterances, details, in_fragments=False, first_timestamp=first)


def _cells(rows: Sequence[Row], column: str) -> list[Cell]:
    return [row.cells[column] for row in rows if column in row.cells]


def _only_value(rows: Sequence[Row], column: str) -> Cell | None:
    cells = _cells(rows, column)
    spelling = str if column == "user_id" else str.casefold
    for cell in cells:
        if spelling(cell.value) != spelling(cells[0].value):
            raise _two_calls(column, cells[0], cell)
    return cells[0] if cells else None


def _moments(cells: Sequence[Cell], options: Options) -> dict[Cell, datetime]:
    """Only compared with each other, so those with no zone can be taken as UTC."""
    spellings = {cell.value: cell for cell in reversed(cells)}
    read = {text: moment_in(cell, options.date_order) for text, cell in reversed(spellings.items())}
    moments = {c: read[c.value].replace(tzinfo=read[c.value].tzinfo or UTC) for c in cells}
    for cell, moment in moments.items():
        if abs(moment - moments[cells[0]]) > _LONGEST_CALL:
            raise _two_calls("date", cells[0], cell)
    return moments


def _in_order(rows: Sequence[Row], moments: dict[Cell, datetime]) -> Sequence[Row]:
    """By turn number or else by time, in case the sheet was sorted by something else."""
    numbers = [row.value("turn") or "" for row in rows]
    if all(number.isdecimal() and len(number) < 10 for number in numbers):
        return sorted(rows, key=lambda row: int(row.cells["turn"].value))
    at = {cell.place: moment for cell, moment in moments.items()}
    return sorted(rows, key=lambda row: at[row.place]) if len(at) == len(rows) else rows


def _two_calls(column: str, first: Cell, other: Cell) -> InputError:
    reason = (
        f"The {column} is {quoted(other.value)} here but {quoted(first.value)} on line "
        f"{first.place.line}, in the same call. Each call needs its own value in a call_id column."
    )
    return InputError(other.place, reason)
