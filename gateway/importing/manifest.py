"""The CSV file that gives each transcript's user, date and consent."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from gateway.importing.calls import Cell, Details, Transcript
from gateway.importing.source import InputError, Place, quoted
from gateway.importing.tables import CALL_HEADINGS, Headings, Row, read_table

NAME = "manifest.csv"
HEADINGS: Headings = {
    **CALL_HEADINGS,
    "file": "file file_name path file_path transcript_file",
    "time": "time start_time call_time",
    "caller": "caller_speaker caller customer_speaker caller_channel",
    "agent": "agent_speaker agent agent_channel",
}


class Manifest:
    def __init__(self, path: Path, columns: Mapping[str, str]) -> None:
        self._path = path
        # By file, and then by call id. Rows that name no file are under "".
        self._rows: dict[str, dict[str | None, list[Row]]] = defaultdict(lambda: defaultdict(list))
        self._unfound: dict[str, Place] = {}
        for row in read_table(path, HEADINGS, columns, needed=[("file", "call_id")]).rows:
            file, call_id = row.value("file"), row.value("call_id")
            if file or call_id:
                self._rows[self._file_key(file, row.place) if file else ""][call_id].append(row)

    @property
    def rows_without_files(self) -> list[Place]:
        return list(self._unfound.values())

    def details_of(self, transcript: Transcript) -> Details:
        rows = self._rows_of(transcript)
        for row in rows:
            if row.fault:
                raise row.fault
            if _values(row) != _values(rows[0]):
                reason = f"This row and line {rows[0].place.line} differ about the same call."
                raise InputError(row.place, reason)
        details = dict(rows[0].cells) if rows else {}
        if clock := details.pop("time", None):
            day = details.get("started_at")
            details["started_at"] = Cell(f"{day.value} {clock.value}", day.place) if day else clock
        return details

    def _rows_of(self, transcript: Transcript) -> list[Row]:
        path = transcript.place.path
        self._unfound.pop(_folded(path.name), None)
        of_file = self._rows.get(os.path.realpath(path)) or self._rows.get(_folded(path.name), {})
        own_id = transcript.details.get("call_id")
        if own_id is None:
            return [row for rows in of_file.values() for row in rows]
        of_any_file = self._rows.get("", {})
        rows = of_file.get(own_id.value) or of_any_file.get(own_id.value) or of_file.get(None, [])
        if of_file and not rows:
            reason = (
                f"{self._path} lists this file, but not with the call_id {quoted(own_id.value)}."
            )
            raise InputError(Place(path, own_id.place.line), reason)
        return rows

    def _file_key(self, written: str, place: Place) -> str:
        """The real path if the file exists, or else a name that matches in any folder."""
        relative = written.replace("\\", "/")
        path = self._path.parent / relative
        if os.path.exists(path):  # noqa: PTH110 - Path.exists raises for too long a name
            return os.path.realpath(path)
        name = _folded(relative.removeprefix("./"))
        self._unfound.setdefault(name, place)
        return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _values(row: Row) -> dict[str, str]:
    return {column: cell.value for column, cell in row.cells.items()}
