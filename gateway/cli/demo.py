"""callmemory demo"""

from typing import Annotated

import typer

from callmemory.settings import Settings
from callmemory.telemetry.logs import configure_logging
from gateway.cli.running import out, run


def demo(
    keep: Annotated[
        bool, typer.Option("--keep", help="Add sample callers, and leave the stack running.")
    ] = False,
    port: Annotated[
        int,
        typer.Option(min=0, max=65_535, show_default=False, help="By default, any free one."),
    ] = 0,
) -> None:
    """Watch a caller be remembered and then forgotten, on a real, temporary stack."""
    out.print("Starting Temporal, a worker and the gateway in a temporary folder...")
    from gateway.demo.isolation import isolate_environment, temporary_folder
    from gateway.demo.runner import DemoRunner

    isolate_environment()
    settings = Settings.load()
    with temporary_folder() as folder, (folder / "gateway.log").open("a") as log:
        configure_logging(settings.log_level, log)
        runner = DemoRunner(folder, port, keep=keep)
        try:
            run(runner.run())
        except typer.Exit:
            if not runner.is_over:
                raise
