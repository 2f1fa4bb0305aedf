"""Reading a file as text or JSON, and errors that name a file and line."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import JsonValue, ValidationError
from pydantic_core import from_json

from gateway.surrogates import without_lone_surrogates

FILE_BYTES = 100 * 2**20
_LONGEST_QUOTE = 60


@dataclass(frozen=True)
class Place:
    path: Path
    line: int | None = None
    item: str | None = None
    """Which part of a JSON document."""

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else str(self.path)
        return f"{place}, {self.item}" if self.item else place


class InputError(Exception):
    """Why a file or row cannot be used. It may quote the file, so it is shown and never logged."""

    def __init__(self, place: Place, reason: str) -> None:
        super().__init__()
        self.place = place
        self.reason = reason


def quoted(value: str) -> str:
    return f'"{value[:_LONGEST_QUOTE]}…"' if len(value) > _LONGEST_QUOTE else f'"{value}"'


def read_text(path: Path) -> str:
    """Every kind of line ending becomes a line feed."""
    try:
        if path.stat().st_size > FILE_BYTES:
            raise InputError(
                Place(path), f"The limit is {FILE_BYTES // 2**20} MiB. Split the file."
            )
        if not path.is_file():
            raise InputError(Place(path), "This is not a regular file.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(Place(path), f"{error.strerror}.") from None
    except UnicodeDecodeError as error:
        place = Place(path, error.object.count(b"\n", 0, error.start) + 1)
        raise InputError(place, "The encoding is not UTF-8. Save the file as UTF-8.") from None
    if not text.strip():
        raise InputError(Place(path), "The file is empty.")
    return text


def parse_json(text: str, place: Place) -> JsonValue:
    try:
        document: JsonValue = from_json(without_lone_surrogates(text.encode()), allow_inf_nan=False)
    except ValueError as error:
        reason = str(error).replace("line 1 column", "column") if place.line else error
        raise InputError(place, f"This is not JSON: {reason}.") from None
    return document


def schema_error(place: Place, error: ValidationError) -> InputError:
    faults = (
        f"{'.'.join(map(str, fault['loc']))[:100]}: "
        + fault["msg"].removeprefix("Value error, ")[:200]
        for fault in error.errors()[:3]
    )
    return InputError(place, f"{'; '.join(faults)}.")
