"""callmemory"""

import sys

import typer

from callmemory.errors import CallMemoryError
from gateway.cli import compliance, demo, importing, keys, operations, processes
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
app.add_typer(keys.app, name="keys")
for commands in (demo, importing, compliance, operations):
    commands.install(app)


def main() -> None:
    try:
        app()
    except CallMemoryError as error:
        err.print(f"callmemory: {error}")
        sys.exit(1)


if __name__ == "__main__":
    main()
