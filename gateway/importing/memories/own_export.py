"""What `GET /v1/users/ID/export` gives, in this release or an earlier one."""

from collections.abc import Iterable
from dataclasses import replace

from pydantic import BaseModel, JsonValue, StrictBool, ValidationError

from gateway.api import fields
from gateway.api.import_bodies import ConsentClass, ImportedMemory, ImportedRefusal
from gateway.importing.memories.batch import Batch
from gateway.importing.source import InputError, Place, schema_error

_NOT_IMPORTED = {
    "calls": "Transcripts and recordings are not imported, only what was learnt from them.",
    "traits": "Traits are not imported. Set them through Twilio's routes.",
    "identifiers": "Identifiers are not imported. Set them through Twilio's routes.",
    "merged_users": "The ids that were merged into this user do not lead to them here.",
    "held_since": "A legal hold is not imported. Place it with `callmemory holds place`.",
    "deletions": "Deletions are not repeated here. What they took is not in the export.",
}
_A_YES = "A yes is not imported. If it holds here too, record it with `callmemory consent`."


class _Consent(BaseModel):
    memory: StrictBool | None = None
    transcript: StrictBool | None = None
    audio: StrictBool | None = None
    since: dict[ConsentClass, fields.Moment] = {}
    heard_in_speech: list[str] = []


class _Export(BaseModel):
    user_id: fields.Id
    exported_at: fields.Moment
    consent: _Consent = _Consent()
    memories: list[JsonValue]
    summaries: list[JsonValue] = []


def read(documents: Iterable[tuple[Place, JsonValue]], batch: Batch) -> None:
    for place, document in documents:
        for one in document if isinstance(document, list) else [document]:
            try:
                _read_export(one, place, batch)
            except InputError as fault:
                batch.faults.append(fault)


def _read_export(document: JsonValue, place: Place, batch: Batch) -> None:
    if not isinstance(document, dict) or "exported_at" not in document:
        raise InputError(place, 'This is not from `callmemory export`: it has no "exported_at".')
    try:
        export = _Export.model_validate(document)
    except ValidationError as error:
        raise schema_error(place, error) from None
    for label, items in ("memory", export.memories), ("summary", export.summaries):
        for number, item in enumerate(items, 1):
            at = replace(place, item=f"{label} {number}")
            try:
                # An export also has what follows from the rest, such as `overdue`.
                memory = ImportedMemory.model_validate(item, extra="ignore")
                batch.users[export.user_id].memories.append((at, memory))
            except ValidationError as error:
                batch.faults.append(schema_error(at, error))
    _read_consent(export, place, batch)
    batch.skipped += [
        (replace(place, item=part), why)
        for part, why in _NOT_IMPORTED.items()
        if document.get(part)
    ]


def _read_consent(export: _Export, place: Place, batch: Batch) -> None:
    consent = export.consent
    names: tuple[ConsentClass, ...] = ("memory", "transcript", "audio")
    for name in names:
        if (agreed := getattr(consent, name)) is None:
            continue
        at = replace(place, item=f"{'consent to' if agreed else 'refusal of'} {name}")
        if agreed:
            batch.skipped.append((at, _A_YES))
            continue
        refusal = ImportedRefusal(
            since=consent.since.get(name, export.exported_at),
            heard_in_speech=name in consent.heard_in_speech,
        )
        refusals = batch.users[export.user_id].refusals
        if name not in refusals or refusals[name][1].since < refusal.since:
            refusals[name] = at, refusal
