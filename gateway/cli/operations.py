"""callmemory migrate, doctor and reindex"""

import logging
from collections.abc import Iterable, Sequence

import typer
from rich.progress import track

from callmemory.settings import Settings
from gateway.cli.dev_folder import settings_beside_dev
from gateway.cli.running import DataOption, err, out, run


def migrate(data: DataOption = None) -> None:
    """Create the database's tables, or bring them up to date."""
    from callmemory.records import database

    run(database.install(Settings.load(data)))
    out.print("The database is up to date.")


def doctor(data: DataOption = None) -> None:
    """Check the settings and every dependency, and name the remedy for each that fails."""
    settings = settings_beside_dev(data)
    from gateway.doctor import examine

    async def count_failures() -> int:
        failures = 0
        async for finding in examine(settings):
            verdict, style = ("ok  ", "green") if finding.passed else ("FAIL", "bold red")
            out.print(verdict, style=style, end="  ")
            out.print(f"{finding.subject:17}  {finding.text}")
            failures += not finding.passed
        return failures

    logging.disable()  # A library's warning could quote an address that holds a password.
    if run(count_failures()):
        raise typer.Exit(1)


def reindex(data: DataOption = None) -> None:
    """Embed again what another model embedded, and rebuild Weaviate's shards from the records."""
    from callmemory.records.inspection import installed
    from callmemory.service import open_service

    async def main(settings: Settings) -> None:
        await installed(settings)  # or a mistyped folder would become a new installation
        async with open_service(settings) as service:
            reindexing, count = service.reindexing, 0
            for caller in _with_progress("Embedding", await reindexing.outdated_callers()):
                count += await reindexing.embed_again(caller)
            out.print(f"Memories embedded again with {service.embedder.name}: {count:,}")
            if settings.index == "weaviate":
                callers = await reindexing.active_callers()
                for caller in _with_progress("Rebuilding", callers):
                    await reindexing.rebuild_shard(caller)
                out.print(f"Shards rebuilt: {len(callers):,}")

    run(main(settings_beside_dev(data)))


def _with_progress(label: str, callers: Sequence[str]) -> Iterable[str]:
    return track(callers, label, console=err, disable=not callers)
