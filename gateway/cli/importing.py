"""callmemory import"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from gateway.cli.running import run
from gateway.importing.calls import DateOrder, Options


def _fallback(metavar: str, meaning: str) -> Any:
    panel = "Where the file and the manifest do not say"
    return typer.Option(metavar=metavar, help=meaning, rich_help_panel=panel)


def import_calls(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders.")],
    format_: Annotated[
        Literal["calls", "mem0", "callmemory"],
        typer.Option(
            "--format",
            case_sensitive=False,
            help="Transcripts, Mem0's memories, or what `callmemory export` printed.",
        ),
    ] = "calls",
    manifest: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="By default, manifest.csv beside the files."
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show each item as understood, and store nothing.")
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
    user: Annotated[str | None, _fallback("ID", "Whose memories, for --format mem0.")] = None,
) -> None:
    """Import past calls or memories into the service at CALLMEMORY_URL (key: CALLMEMORY_API_KEY).

    Calls may be JSON Lines, CSV, WebVTT, Contact Lens, Amazon Transcribe, Deepgram or AssemblyAI.
    """
    if user is not None and format_ != "mem0":
        raise typer.BadParameter("It is only for --format mem0.", param_hint="--user")
    if format_ != "calls":
        if any((manifest, column, redate, caller, agent, consent, method)):
            options = "--manifest, --column, --redate, --caller, --agent, --consent and --method"
            raise typer.BadParameter(f"{options} are only for calls.", param_hint="--format")
        _import_memories(files, format_, user, timezone, date_order, dry_run=dry_run)
        return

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


def _import_memories(
    files: Sequence[Path],
    source: str,
    user: str | None,
    timezone: str | None,
    date_order: DateOrder | None,
    *,
    dry_run: bool,
) -> None:
    from gateway.api import fields
    from gateway.cli.remote import connected
    from gateway.importing.memories import mem0, own_export, sending
    from gateway.importing.memories.batch import Batch, documents
    from gateway.importing.memories.report import Report

    batch = Batch()
    if source == "mem0":
        zone = fields.zone_named(_checked("--timezone", timezone, fields.ZoneName))
        fallbacks = mem0.Fallbacks(_checked("--user", user, fields.Id), zone, date_order)
        mem0.read(documents(files, batch), batch, fallbacks)
    else:
        own_export.read(documents(files, batch), batch)
    report = Report(batch, dry_run=dry_run)

    async def send() -> None:
        async with connected() as remote:
            with report.showing():
                await sending.send(remote, batch, report, dry_run=dry_run)

    if dry_run and not os.environ.get("CALLMEMORY_API_KEY"):
        batch.warnings.append("With no CALLMEMORY_API_KEY, this shows what a new tenant would do.")
        with report.showing():
            sending.rehearse(batch, report)
    else:
        run(send())
    if report.has_failures:
        raise typer.Exit(1)


def _checked(option: str, value: str | None, kind: Any) -> str | None:
    from pydantic import TypeAdapter, ValidationError

    try:
        return None if value is None else str(TypeAdapter(kind).validate_python(value))
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise typer.BadParameter(f"{reason}.", param_hint=option) from None


def chosen_columns(pairs: Sequence[str], known: Iterable[str]) -> dict[str, str]:
    names = sorted(known)
    columns = {
        name.strip().lower(): heading for name, _, heading in (p.partition("=") for p in pairs)
    }
    if not all(name in names and heading for name, heading in columns.items()):
        message = f"Write NAME=HEADING, where NAME is one of {', '.join(names)}."
        raise typer.BadParameter(message, param_hint="--column")
    return columns
