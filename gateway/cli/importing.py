"""callmemory import"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from gateway.cli.running import run
from gateway.importing.calls import DateOrder, Options


def _fallback(metavar: str, meaning: str) -> Any:
    panel = "For calls whose file and manifest do not say"
    return typer.Option(metavar=metavar, help=meaning, rich_help_panel=panel)


def import_calls(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
    manifest: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="By default, manifest.csv beside the files."
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show each call as understood, and send nothing.")
    ] = False,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=HEADING", help="A CSV column that has an unusual heading."),
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(case_sensitive=False, help="How to read 01/02/2026.")
    ] = None,
    redate: Annotated[
        bool, typer.Option("--redate", help="Let a correction move a call to another date.")
    ] = False,
    wait: Annotated[
        float, typer.Option(metavar="SECONDS", min=0, help="The longest wait for one call.")
    ] = 300,
    caller: Annotated[list[str] | None, _fallback("SPEAKER", "The caller's label.")] = None,
    agent: Annotated[list[str] | None, _fallback("SPEAKER", "An agent's label.")] = None,
    consent: Annotated[Literal["yes", "no"] | None, _fallback("yes|no", "To memory.")] = None,
    method: Annotated[str | None, _fallback("NAME", "How users were verified: login...")] = None,
    timezone: Annotated[str | None, _fallback("ZONE", "Such as Europe/London.")] = None,
) -> None:
    """Import past calls into the service at CALLMEMORY_URL, with the key in CALLMEMORY_API_KEY.

    Reads JSON Lines, CSV, WebVTT, Contact Lens, Amazon Transcribe, Deepgram and AssemblyAI.
    """
    from gateway.cli.remote import connected
    from gateway.importing.manifest import HEADINGS
    from gateway.importing.readers import turn_rows
    from gateway.importing.reading import read_batch
    from gateway.importing.report import Report
    from gateway.importing.sending import Sender

    given = {"consent": consent, "method": method, "timezone": timezone}
    given |= {"caller": "|".join(caller or ()), "agent": "|".join(agent or ())}
    defaults = {name: value for name, value in given.items() if value}
    columns = chosen_columns(column or (), {*turn_rows.HEADINGS, *HEADINGS})
    batch = read_batch(files, manifest, Options(defaults, columns, date_order))
    report = Report(batch)
    report.show_what_is_left_out()

    async def send() -> None:
        async with connected() as remote:
            with report.sending():
                await Sender(remote, report, wait=wait, redate=redate).send(batch.calls)

    if dry_run:
        report.show_calls()
    else:
        run(send())
    if report.has_failures:
        raise typer.Exit(1)


def chosen_columns(pairs: Sequence[str], known: Iterable[str]) -> dict[str, str]:
    names = sorted(known)
    columns = {
        name.strip().lower(): heading for name, _, heading in (p.partition("=") for p in pairs)
    }
    if not all(name in names and heading for name, heading in columns.items()):
        message = f"Write NAME=HEADING, where NAME is one of {', '.join(names)}."
        raise typer.BadParameter(message, param_hint="--column")
    return columns
