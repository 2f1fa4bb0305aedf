"""callmemory policy"""

from pathlib import Path
from typing import Annotated

import typer

from gateway.cli.installation import existing_database
from gateway.cli.running import DataOption, TenantOption, out, run

app = typer.Typer(no_args_is_help=True, help="A tenant's policy: identity, consent and retention.")


@app.command()
def apply(
    file: Annotated[Path, typer.Argument(help="YAML or JSON.")],
    tenant: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the file and print it. No records are opened.")
    ] = False,
    data: DataOption = None,
) -> None:
    """Replace the tenant's whole policy. What the file leaves out goes back to its default."""
    from gateway.policy_file import read_policy, show_policy

    if dry_run:
        typer.echo(show_policy(read_policy(file, current=None)), nl=False)
        return
    if tenant is None:
        raise typer.BadParameter("it is needed, except with --dry-run", param_hint="--tenant")
    changed = run(_apply(file, tenant, data))
    out.print(f"Applied to {tenant}. {'Changed:' if changed else 'Nothing changed.'}")
    for field in changed:
        out.print(f"  {field}")


@app.command()
def show(tenant: TenantOption, data: DataOption = None) -> None:
    """Print the whole policy in force, with its secrets masked. It can be edited and applied."""
    from callmemory.tenants.access import Access
    from gateway.policy_file import show_policy

    async def main() -> bytes:
        async with existing_database(data) as database:
            return show_policy((await Access(database).tenant_named(tenant)).policy)

    typer.echo(run(main()), nl=False)


async def _apply(file: Path, tenant: str, data: Path | None) -> list[str]:
    from callmemory.tenants.access import Access
    from gateway.policy_file import changed_fields, read_policy

    async with existing_database(data) as database:
        access = Access(database)
        operator = await access.operator(tenant)
        policy = read_policy(file, operator.tenant.policy)
        await access.apply_policy(operator, policy)
    return changed_fields(operator.tenant.policy, policy)
