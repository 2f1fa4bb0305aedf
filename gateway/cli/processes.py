"""The commands that keep running: dev, serve and worker."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Annotated, Any

import typer

from callmemory.errors import CallMemoryError
from callmemory.settings import Settings
from callmemory.telemetry.logs import configure_logging
from gateway.cli.running import DataOption, forever, out, run_until_stopped
from workers.queues import Queue

logger = logging.getLogger(__name__)

HostOption = Annotated[
    str, typer.Option(envvar="CALLMEMORY_HOST", help="The address to listen on.")
]
PortOption = Annotated[int, typer.Option(envvar="CALLMEMORY_PORT", min=0, max=65_535)]
LOOPBACK = "127.0.0.1"
PORT = 8080
# These write to stderr themselves, and read the variables as they are imported.
_QUIET_LIBRARIES = {
    "GRPC_VERBOSITY": "NONE",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_VERBOSITY": "error",
}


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
    from callmemory.telemetry.exposition import serving_metrics
    from gateway.cli.dev_folder import announced
    from gateway.dev import dev_stack

    async def main() -> None:
        async with (
            dev_stack(data, host, port) as stack,
            serving_metrics(settings, backlog_of=stack.service.database.engine),
        ):
            with announced(data, settings, stack.service.settings):
                _show_addresses(stack.url, stack.service.settings, data)
                await forever()

    settings = Settings.load(data)
    if settings.metrics_port:  # The worker inherits the environment, and takes the next port.
        os.environ["CALLMEMORY_METRICS_PORT"] = str(settings.metrics_port + 1)
    with settings.in_data("gateway.log", instead_of="DATA").open("a") as log:
        configure_logging(settings.log_level, log)
        run_until_stopped(main())


def serve(data: DataOption = None, host: HostOption = LOOPBACK, port: PortOption = PORT) -> None:
    """Run a gateway, as the CALLMEMORY_* variables say."""

    async def main(settings: Settings) -> None:
        from callmemory.telemetry.exposition import serving_metrics
        from gateway.app import open_gateway
        from gateway.server import reserve, serving_http

        with reserve(host, port) as reserved:
            async with (
                open_gateway(settings) as gateway,
                # Gateways report the backlog, since it matters most when no worker is running.
                serving_metrics(settings, backlog_of=gateway.service.database.engine),
                serving_http(gateway, reserved) as url,
            ):
                logger.info("The gateway is ready", extra={"address": url})
                await forever()

    _run_with_json_logs(main, data)


def worker(
    data: DataOption = None,
    queue: Annotated[
        list[Queue] | None, typer.Option(help="Serve only this task queue. May be repeated.")
    ] = None,
) -> None:
    """Run a worker, as the CALLMEMORY_* variables say."""

    async def main(settings: Settings) -> None:
        from callmemory.service import open_service
        from callmemory.telemetry.exposition import serving_metrics
        from workers.worker import connect_when_up, serving_queues

        async with (
            open_service(settings) as service,
            serving_queues(service, await connect_when_up(settings), queue or tuple(Queue)),
            serving_metrics(settings),
        ):
            logger.info("The worker is ready")
            await forever()

    _run_with_json_logs(main, data)


def _show_addresses(url: str, settings: Settings, data: Path) -> None:
    out.print(f"API          {url}/docs")
    out.print(f"Console      {url}/console")
    out.print(f"Temporal UI  {settings.temporal_ui_url or settings.temporal_address}")
    out.print(f"Index: {settings.index}. Extractor: {settings.chosen_extractor}.")
    out.print(f"State and logs are in {data}. Ctrl-C stops everything.")


def _run_with_json_logs(
    main: Callable[[Settings], Coroutine[Any, Any, None]], data: Path | None
) -> None:
    """Even its last words are JSON: Python's own report of a crash would show exception text."""
    for name, value in _QUIET_LIBRARIES.items():
        os.environ.setdefault(name, value)
    configure_logging("INFO")
    sys.excepthook = lambda _kind, error, _trace: _log_uncaught(error)
    threading.excepthook = lambda crash: _log_uncaught(crash.exc_value)
    sys.unraisablehook = lambda crash: _log_uncaught(crash.exc_value)
    try:
        settings = Settings.load(data)
        configure_logging(settings.log_level)
        run_until_stopped(main(settings))
    except CallMemoryError:
        logger.exception("Cannot run")
        raise typer.Exit(1) from None
    logger.info("Stopped")


def _log_uncaught(error: BaseException | None) -> None:
    logger.error("Nothing caught this", exc_info=error)
