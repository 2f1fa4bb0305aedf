"""callmemory deletions replay"""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import unquote, urlsplit

import typer

from callmemory.deletion.state import Deletion, DeletionStatus
from callmemory.errors import SetupError, UnavailableError
from callmemory.settings import Settings
from gateway.cli.installation import existing_settings
from gateway.cli.running import HELD_STATUS, DataOption, out, run

if TYPE_CHECKING:
    from callmemory.records.database import Database

_POLL_SECONDS = 0.5


def replay(
    ledger: Annotated[
        str | None,
        typer.Option(
            metavar="LOCATION", help="A folder or s3://BUCKET/PREFIX. By default, the service's."
        ),
    ] = None,
    even_finished: Annotated[
        bool,
        typer.Option("--all", help="Also those that the records show as done."),
    ] = False,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the new receipts.")] = False,
    data: DataOption = None,
) -> None:
    """After a backup is restored, apply the ledger's deletions, refusals, holds and merges."""
    from callmemory.records.database import open_database

    async def main() -> Sequence[Deletion]:
        async with open_database(settings) as database:
            fenced = await _fence(database, settings, ledger, even_finished)
            return [await _outcome(database, deletion) for deletion in fenced if wait]

    settings = existing_settings(data)
    if any(deletion.status is DeletionStatus.HELD for deletion in run(main())):
        raise typer.Exit(HELD_STATUS)


async def _fence(
    database: "Database", settings: Settings, named: str | None, even_finished: bool
) -> list[Deletion]:
    from callmemory.deletion.ledger import Ledger, ledger_location
    from callmemory.objects.store import Objects

    location = ledger_location(settings) if named is None else named
    _refuse_missing_folder(location)
    try:
        replayed = await Ledger(database, Objects(location)).replay(even_finished=even_finished)
    except UnavailableError as error:
        raise UnavailableError(error.code, f"Replaying {location} failed. {error}") from None
    # A mistyped prefix lists as empty. Only the data folder's own ledger cannot be mistyped.
    if not (replayed.deletions or replayed.changes or replayed.merges) and (
        named or settings.ledger_url
    ):
        raise SetupError("no_ledger", f"There are no deletions in {location}. Check the location.")
    fenced = replayed.fenced
    out.print(f"Changes of consent and holds: {replayed.changes}. Restored: {replayed.restored}.")
    if replayed.merges:
        out.print(f"Merges of users: {replayed.merges}. Made again: {replayed.merged}.")
    out.print(f"Deletions in the ledger: {replayed.deletions}. Applied again: {len(fenced)}.")
    if replayed.cancelled:
        out.print(f"Cancelled again: {replayed.cancelled}.")
    if fenced:
        out.print("What they cover is hidden from now on. A running gateway and worker destroy it")
        out.print("and issue new receipts, after any grace period or hold. If the services are")
        out.print("stopped, start them.")
    return fenced


def _refuse_missing_folder(location: str) -> None:
    """Otherwise the object store would create it, and replay an empty ledger."""
    if location.startswith("s3://"):
        return
    folder = unquote(urlsplit(location).path) if location.startswith("file://") else location
    if not folder or not Path(folder).is_dir():
        message = f"There is no ledger at {location!r}. Give its folder or s3://BUCKET/PREFIX."
        raise SetupError("no_ledger", message)


async def _outcome(database: "Database", deletion: Deletion) -> Deletion:
    while True:
        async with database.read() as records:
            deletion = await records.deletions.get(deletion.id) or deletion
        if deletion.status is not DeletionStatus.RUNNING:
            held = deletion.status is DeletionStatus.HELD
            out.print(f"  {deletion.id}  {'parked by a legal hold' if held else deletion.status}")
            return deletion
        await asyncio.sleep(_POLL_SECONDS)
