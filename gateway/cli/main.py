"""callmemory"""

import sys

import typer

from callmemory.errors import CallMemoryError
from gateway.cli import (
    audit,
    consent,
    deletions,
    demo,
    events,
    importing,
    keys,
    master_key,
    merging,
    operations,
    policy,
    processes,
    receipt,
    redact,
    users,
)
from gateway.cli.running import err

app = typer.Typer(
    help="Durable caller memory for voice agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(processes.dev)
app.command()(processes.serve)
app.command()(processes.worker)
app.command()(demo.demo)
app.command("import")(importing.import_calls)
app.command()(redact.redact)
app.command()(users.export)
app.command()(merging.merge)
app.command()(operations.migrate)
app.command()(operations.doctor)
app.command()(operations.reindex)
app.add_typer(keys.app, name="keys")
app.add_typer(policy.app, name="policy")
app.add_typer(deletions.app, name="deletions")
app.add_typer(consent.app, name="consent")
app.add_typer(events.app, name="events")
app.add_typer(users.holds, name="holds")
app.add_typer(receipt.app, name="receipt")
app.add_typer(audit.app, name="audit")
app.add_typer(master_key.app, name="master-key")


def main() -> None:
    try:
        app()
    except CallMemoryError as error:
        err.print(f"callmemory: {error}")
        sys.exit(1)


if __name__ == "__main__":
    main()
