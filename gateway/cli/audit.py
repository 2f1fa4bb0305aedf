"""callmemory audit"""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer

from callmemory.errors import SetupError
from gateway.cli.installation import existing_database
from gateway.cli.running import DataOption, out, run

app = typer.Typer(no_args_is_help=True, help="The audit log.")


def _moment(text: str) -> datetime:
    from callmemory.language.timestamps import possible_moments

    moments = possible_moments(text.strip())
    if len(moments) != 1:
        fault = "could be more than one day" if moments else "is not a date"
        raise typer.BadParameter(f"This {fault}. Write it as 2026-03-10 or 2026-03-10 14:05.")
    moment = moments.pop()
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


@app.command("list")
def list_entries(
    user: Annotated[str | None, typer.Option(metavar="ID", help="Only about this user.")] = None,
    subject: Annotated[
        str | None, typer.Option(metavar="PROFILE_ID", help="Only about this profile.")
    ] = None,
    since: Annotated[
        datetime | None, typer.Option(metavar="DATE", parser=_moment, help="At or after this.")
    ] = None,
    until: Annotated[
        datetime | None, typer.Option(metavar="DATE", parser=_moment, help="Before this.")
    ] = None,
) -> None:
    """Print the key's tenant's entries as JSON lines, oldest first. Dates are UTC by default."""
    filters = {"user_id": user, "subject": subject, "since": since, "until": until}
    run(_print_entries({name: value for name, value in filters.items() if value is not None}))


async def _print_entries(filters: Mapping[str, object]) -> None:
    from gateway.cli.remote import connected

    after = 0
    async with connected() as remote:
        while True:
            query = urlencode({**filters, "after": after}, errors="surrogateescape")
            entries = (await remote.request("GET", f"/v1/audit?{query}")).json()["entries"]
            if not entries:
                return
            typer.echo("\n".join(map(json.dumps, entries)))
            after = entries[-1]["number"]


@app.command()
def verify(
    tenant: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default, every tenant.")
    ] = None,
    data: DataOption = None,
) -> None:
    """Check the hash chain, and name any entry that was edited or is missing."""
    if not run(_is_intact(tenant, data)):
        raise typer.Exit(1)


async def _is_intact(name: str | None, data: Path | None) -> bool:
    from callmemory.tenants.access import Access

    intact = True
    async with existing_database(data) as database:
        chosen = [] if name is None else [await Access(database).tenant_named(name)]
        async with database.read() as records:
            tenants = chosen or await records.tenants.all()
            if not tenants:
                raise SetupError("no_tenants", "These records have no tenant, and so no audit log.")
            for tenant in tenants:
                last, faults = await records.audit.verify(tenant.id)
                for finding in faults or [f"intact, up to entry {last}"]:
                    out.print(f"{tenant.name}: {finding}")
                intact = intact and not faults
    return intact
