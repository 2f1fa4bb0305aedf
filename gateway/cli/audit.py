"""callmemory audit"""

from pathlib import Path
from typing import Annotated

import typer

from callmemory.errors import SetupError
from gateway.cli.installation import existing_database
from gateway.cli.running import DataOption, out, run

app = typer.Typer(no_args_is_help=True, help="The audit log.")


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
