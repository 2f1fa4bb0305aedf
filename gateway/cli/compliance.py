"""The commands of a compliance team, and of whoever holds the master key."""

import typer

from gateway.cli import audit, deletions, master_key, policy, receipt, users


def install(app: typer.Typer) -> None:
    app.add_typer(policy.app, name="policy")
    app.add_typer(deletions.app, name="deletions")
    app.add_typer(users.holds, name="holds")
    app.command()(users.export)
    app.add_typer(receipt.app, name="receipt")
    app.add_typer(audit.app, name="audit")
    app.add_typer(master_key.app, name="master-key")
