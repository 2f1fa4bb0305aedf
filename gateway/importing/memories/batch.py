"""What was read from the files: each user's memories and refusals, and all that is left out."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import JsonValue

from gateway.api.import_bodies import ConsentClass, ImportedMemory, ImportedRefusal
from gateway.importing.source import InputError, Place, parse_json, read_text

_LINES = (".jsonl", ".ndjson")


@dataclass
class User:
    memories: list[tuple[Place, ImportedMemory]] = field(default_factory=list)
    refusals: dict[ConsentClass, tuple[Place, ImportedRefusal]] = field(default_factory=dict)


@dataclass
class Batch:
    users: defaultdict[str, User] = field(default_factory=lambda: defaultdict(User))
    faults: list[InputError] = field(default_factory=list)
    skipped: list[tuple[Place, str]] = field(default_factory=list)
    """What was understood, and is of a sort that is never imported."""
    warnings: list[str] = field(default_factory=list)


def documents(paths: Sequence[Path], batch: Batch) -> Iterator[tuple[Place, JsonValue]]:
    """Each JSON file, and each line of a JSON Lines file. Faults go to the batch."""
    files = {os.path.realpath(file): file for path in paths for file in _files(path, batch)}
    for file in files.values():
        try:
            text = read_text(file)
        except InputError as fault:
            batch.faults.append(fault)
            continue
        by_line = file.suffix.lower() in _LINES
        for line, part in enumerate(text.split("\n"), 1) if by_line else [(0, text)]:
            place = Place(file, line or None)
            try:
                if part.strip():
                    yield place, parse_json(part, place)
            except InputError as fault:
                batch.faults.append(fault)


def _files(path: Path, batch: Batch) -> list[Path]:
    if not path.is_dir():
        return [path]
    visible = (file for file in path.rglob("*") if not file.name.startswith("."))
    files = sorted(file for file in visible if file.suffix.lower() in {".json", *_LINES})
    if not files:
        batch.faults.append(InputError(Place(path), "There is no JSON file here."))
    return files
