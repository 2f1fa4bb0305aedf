"""The commands that keep running: dev, serve and worker."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from callmemory.logs import configure_logging
from callmemory.settings import Settings
from gateway.cli.running import DataOption, forever, out, run_until_stopped

logger = logging.getLogger(__name__)

HostOption = Annotated[
    str, typer.Option(envvar="CALLMEMORY_HOST", help="The address to listen on.")
]
PortOption = Annotated[int, typer.Option(envvar="CALLMEMORY_PORT", min=0, max=65_535)]
LOOPBACK = "127.0.0.1"
PORT = 8080


def dev(
    data: Annotated[
        Path,
        typer.Option(
            metavar="DIR",
            file_okay=False,
            envvar="CALLMEMORY_DATA",
            help="Holds all state and logs.",
        ),
    ] = Path("data"),
    host: HostOption = LOOPBACK,
    port: PortOption = PORT,
) -> None:
    """Run everything on this machine: Temporal, a worker and the gateway."""
    from gateway.dev import dev_stack

    async def main() -> None:
        async with dev_stack(data, host, port) as stack:
            settings = stack.service.settings
            out.print(f"API          {stack.url}/docs")
            out.print(f"Console      {stack.url}/console")
            out.print(f"Temporal UI  {settings.temporal_ui_url or settings.temporal_address}")
            out.print(
                f"Index: {settings.index}. Extractor: {'claude' if settings.uses_claude else 'builtin'}."
            )
            out.print(f"State and logs are in {data}. Ctrl-C stops everything.")
            await forever()

    settings = Settings.load(data)
    with settings.in_data("gateway.log", instead_of="DATA").open("a") as log:
        configure_logging(settings.log_level, log)
        run_until_stopped(main())


def serve(data: DataOption = None, host: HostOption = LOOPBACK, port: PortOption = PORT) -> None:
    """Run a gateway, as the CALLMEMORY_* variables say."""
    from callmemory.service import open_service
    from gateway.server import reserve, serving_http

    async def main() -> None:
        with reserve(host, port) as reserved:
            async with open_service(settings) as service, serving_http(service, reserved) as url:
                logger.info("The gateway is ready", extra={"address": url})
                await forever()

    settings = Settings.load(data)
    configure_logging(settings.log_level)
    run_until_stopped(main())


def worker(data: DataOption = None) -> None:
    """Run a worker, as the CALLMEMORY_* variables say."""
    from callmemory.service import open_service
    from workers.worker import connect_when_up, serving_queues

    async def main() -> None:
        async with (
            open_service(settings) as service,
            serving_queues(service, await connect_when_up(settings)),
        ):
            logger.info("The worker is ready")
            await forever()

    settings = Settings.load(data)
    configure_logging(settings.log_level)
    run_until_stopped(main())
