"""callmemory keys"""

from typing import Annotated

import typer
from rich.table import Table

from callmemory.settings import Settings
from callmemory.tenants.tenant import Role
from gateway.cli.installation import existing_database
from gateway.cli.running import DataOption, TenantOption, out, run

app = typer.Typer(no_args_is_help=True, help="API keys.")


@app.command()
def create(
    tenant: TenantOption,
    roles: Annotated[
        list[Role], typer.Option("--role", case_sensitive=False, help="Repeat it for several.")
    ],
    data: DataOption = None,
) -> None:
    """Print a new key, which is shown only now. The tenant is made if it is new."""
    from callmemory.records.database import open_database
    from callmemory.tenants.access import Access

    async def main() -> str:
        async with open_database(Settings.load(data)) as database:
            return await Access(database).create_key(tenant, roles)

    out.print(run(main()))


@app.command("list")
def list_keys(data: DataOption = None) -> None:
    """Show every key's id, tenant and roles."""

    async def main() -> Table:
        async with existing_database(data) as database, database.read() as records:
            names = {tenant.id: tenant.name for tenant in await records.tenants.all()}
            keys = await records.api_keys.all()
        table = Table("Id", "Tenant", "Roles", "Created", "Revoked", box=None)
        for key in keys:
            revoked = f"{key.revoked_at:%Y-%m-%d}" if key.revoked_at else ""
            table.add_row(
                key.id,
                names[key.tenant_id],
                " ".join(sorted(key.roles)),
                f"{key.created_at:%Y-%m-%d}",
                revoked,
            )
        return table

    out.print(run(main()))


@app.command()
def revoke(
    key_id: Annotated[str, typer.Argument(help="As `keys list` shows it.")], data: DataOption = None
) -> None:
    """Revoke a key. Gateways refuse it within a second."""
    from callmemory.tenants.access import Access

    async def main() -> None:
        async with existing_database(data) as database:
            await Access(database).revoke_key(key_id)

    run(main())
    out.print(f"Revoked {key_id}.")
