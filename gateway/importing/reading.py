"""Reads the calls in the given files and folders, with a reason for each that is left out."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import JsonValue, ValidationError

from gateway.importing import manifest
from gateway.importing.assembly import assemble, only_turns
from gateway.importing.calls import Details, Options, PastCall, Transcript
from gateway.importing.readers import amazon, assemblyai, deepgram, transcribe, turn_rows, webvtt
from gateway.importing.source import InputError, Place, parse_json, quoted, read_text, schema_error

_SUFFIXES = (".jsonl", ".ndjson", ".csv", ".tsv", ".vtt", ".json")


@dataclass(frozen=True)
class Batch:
    calls: Sequence[PastCall]
    """Oldest first, and those with no date last."""
    faults: Sequence[InputError]
    skipped: Sequence[Path]
    """Files in the folders whose format is not supported."""
    rows_without_files: Sequence[Place]


def read_batch(paths: Sequence[Path], manifest_path: Path | None, options: Options) -> Batch:
    reader = _Reader(manifest_path, options, assemble)
    found = [item for path in paths for item in reader.read(path)] or _nothing_in(paths)
    calls, clashes = _without_clashes([item for item in found if isinstance(item, PastCall)])
    faults = [item for item in found if isinstance(item, InputError)]
    last = datetime.max.replace(tzinfo=UTC)
    calls.sort(key=lambda call: call.instant or last)
    return Batch(calls, faults + clashes, reader.skipped, reader.rows_without_files)


def read_turns(paths: Sequence[Path], options: Options) -> tuple[list[PastCall], list[InputError]]:
    """The calls as far as what was said: they need no user, date or consent."""
    reader = _Reader(None, options, only_turns)
    found = [item for path in paths for item in reader.read(path)] or _nothing_in(paths)
    calls = [item for item in found if isinstance(item, PastCall)]
    return calls, [item for item in found if isinstance(item, InputError)]


def _nothing_in(paths: Sequence[Path]) -> Sequence[PastCall | InputError]:
    return [InputError(Place(path), "There is no transcript here.") for path in paths]


class _Reader:
    def __init__(
        self,
        manifest_path: Path | None,
        options: Options,
        complete: Callable[[Transcript, Details, Options], PastCall],
    ) -> None:
        self._complete = complete
        self.skipped: list[Path] = []
        self._named_manifest = manifest_path
        self._options = options
        self._manifests: dict[Path, manifest.Manifest | InputError] = {}
        self._seen = {os.path.realpath(manifest_path)} if manifest_path else set()

    @property
    def rows_without_files(self) -> list[Place]:
        readable = (m for m in self._manifests.values() if isinstance(m, manifest.Manifest))
        return [place for listing in readable for place in listing.rows_without_files]

    def read(self, path: Path, listing: Path | None = None) -> Iterator[PastCall | InputError]:
        """`listing` is the manifest of the nearest folder above that has one."""
        real = os.path.realpath(path)
        if real in self._seen or path.name.lower() == manifest.NAME:
            return
        self._seen.add(real)
        try:
            if path.is_dir():
                yield from self._folder(path, _manifest_in(path) or listing)
            else:
                listing = self._named_manifest or listing or _manifest_in(path.parent)
                for item in _contents(path, self._options):
                    yield self._completed(item, listing) if isinstance(item, Transcript) else item
        except OSError as error:
            yield InputError(Place(path), f"{error.strerror}.")
        except InputError as fault:
            yield fault

    def _folder(self, folder: Path, listing: Path | None) -> Iterator[PastCall | InputError]:
        for path in sorted(folder.iterdir()):
            if path.name.startswith((".", "~$")):
                continue
            if path.suffix.lower() in _SUFFIXES or path.is_dir():
                yield from self.read(path, listing)
            else:
                self.skipped.append(path)

    def _completed(self, transcript: Transcript, listing: Path | None) -> PastCall | InputError:
        try:
            listed = self._manifest(listing).details_of(transcript) if listing else {}
            return self._complete(transcript, listed, self._options)
        except InputError as fault:
            if fault.place.path == transcript.place.path:
                return fault
            return InputError(fault.place, f"{fault.reason} Left out: {transcript.place}.")

    def _manifest(self, path: Path) -> manifest.Manifest:
        if path not in self._manifests:
            try:
                self._manifests[path] = manifest.Manifest(path, self._options.columns)
            except InputError as fault:
                self._manifests[path] = fault
        if isinstance(outcome := self._manifests[path], InputError):
            raise InputError(outcome.place, outcome.reason)
        return outcome


def _manifest_in(folder: Path) -> Path | None:
    spellings = (manifest.NAME, manifest.NAME.capitalize(), manifest.NAME.upper())
    return next((folder / name for name in spellings if (folder / name).is_file()), None)


def _contents(path: Path, options: Options) -> Iterator[Transcript | PastCall | InputError]:
    match path.suffix.lower():
        case ".jsonl" | ".ndjson":
            # Imported here because it is slow: the API's models import the whole service.
            from gateway.importing.readers import native

            yield from native.read(path)
        case ".csv" | ".tsv":
            yield from turn_rows.read(path, options)
        case ".vtt":
            yield webvtt.read(path)
        case ".json":
            yield _from_vendor(Place(path))
        case _:
            path.stat()  # A missing file is reported as missing, whatever its name.
            raise InputError(Place(path), f"The name must end in one of {', '.join(_SUFFIXES)}.")


def _from_vendor(place: Place) -> Transcript:
    document = parse_json(read_text(place.path), place)
    try:
        return _reader_of(document, place)(document, place)
    except ValidationError as error:
        raise schema_error(place, error) from None


def _reader_of(document: JsonValue, place: Place) -> Callable[[JsonValue, Place], Transcript]:
    match document:
        case {"results": [{"memory": _}, *_]} | [{"memory": _} | {"results": list()}, *_]:
            raise InputError(place, "This is from Mem0. Give --format mem0.")
        case {"exported_at": _, "memories": _}:
            raise InputError(place, "This is a user's export. Give --format callmemory.")
        case {"Transcript": _}:
            return amazon.read
        case {"results": {"transcripts": _} | {"items": _} | {"channel_labels": _}}:
            return transcribe.read
        case {"results": _}:
            return deepgram.read
        case {"utterances": _} | {"audio_url": _}:
            return assemblyai.read
    reason = (
        "This is not from Contact Lens, Amazon Transcribe, Deepgram or AssemblyAI: it has no key "
        '"Transcript", "results" or "utterances". Native calls go in a .jsonl file, one a line.'
    )
    raise InputError(place, reason)


def _without_clashes(calls: Sequence[PastCall]) -> tuple[list[PastCall], list[InputError]]:
    """Copies of a call count once. Different calls with the same id are all refused."""
    by_id = defaultdict(list)
    for call in calls:
        by_id[call.id].append(call)
    kept, clashes = [], []
    for first, *others in by_id.values():
        if conflicting := next((other for other in others if other.body != first.body), None):
            clashes.append(_clash(first, conflicting))
            clashes += [_clash(o, conflicting if o.body == first.body else first) for o in others]
        else:
            kept.append(first)
    return kept, clashes


def _clash(call: PastCall, conflicting: PastCall) -> InputError:
    shared = f"call_id, {quoted(call.id)}" if call.has_own_id else "user and start"
    reason = (
        f"A different call, at {conflicting.place}, has the same {shared}. "
        "Give each its own call_id, or leave out the one that is superseded."
    )
    return InputError(call.place, reason)
