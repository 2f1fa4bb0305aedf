"""Checks of the database, the master key and the object stores."""

import os
from pathlib import Path

from callmemory.deletion.ledger import ledger_location
from callmemory.errors import SetupError, UnavailableError
from callmemory.objects.store import Objects
from callmemory.records.inspection import installed, known_revisions
from callmemory.records.master_keys import load_master_keys
from callmemory.service import audio_location
from callmemory.settings import Settings
from callmemory.values import new_id


async def database(settings: Settings) -> str:
    revision, known = (await installed(settings)).revision, known_revisions()
    if revision not in known:
        raise SetupError("records_too_new", "A later release wrote the records. Upgrade this one.")
    if revision != known[0]:
        raise SetupError("records_too_old", "The schema is outdated. Run `callmemory migrate`.")
    return f"The schema is current ({revision})."


async def master_key(settings: Settings) -> str:
    if settings.master_key is None:
        _require_folder(settings)
    keys = load_master_keys(settings, may_create=False)
    try:
        records = await installed(settings)
    except (SetupError, UnavailableError):
        return "Well formed. Without the database, it cannot be tried on the records."
    try:
        keys.unwrap(records.wrapped_root, records.root_id)
    except SetupError as error:
        raise SetupError(error.code, f"{error} Add it to CALLMEMORY_MASTER_KEY.") from None
    if keys.is_current(records.wrapped_root):
        return "It opens the records."
    return "An older key of the list opens the records. `callmemory master-key rotate` ends that."


async def audio(settings: Settings) -> str:
    if settings.audio_url is None:
        _require_folder(settings)
    return await _round_trip(audio_location(settings))


async def ledger(settings: Settings) -> str:
    if settings.ledger_url is None:
        _require_folder(settings)
    return await _round_trip(ledger_location(settings))


def _require_folder(settings: Settings) -> None:
    """Asking where a store lives in the data folder would make the folder."""
    if settings.data and not settings.data.is_dir():
        raise SetupError("no_folder", f"There is no folder {settings.data}. Check --data.")


async def _round_trip(location: str) -> str:
    if _is_folder_to_be_made(location):
        return f"{location} will be made at the first start."
    objects, path, content = Objects(location), f"doctor/{new_id()}", new_id().encode()
    await objects.put(path, content)
    try:
        intact = await objects.get(path) == content and path in await objects.list("doctor")
    finally:
        await objects.delete(path)
    if not intact or path in await objects.list("doctor"):
        raise UnavailableError("object_store_wrong", "A write or a deletion did not take effect.")
    return "Written to, read and deleted from."


def _is_folder_to_be_made(location: str) -> bool:
    folder = Path(location.removeprefix("file://")).absolute()
    if location.startswith("s3://") or folder.exists():
        return False
    nearest = next(parent for parent in folder.parents if parent.exists())
    return "://" not in location.removeprefix("file://") and (
        nearest.is_dir() and os.access(nearest, os.W_OK)
    )
