"""What the commands share: their common options, and running one to its end."""

import asyncio
import gc
import signal
from collections.abc import Coroutine
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
import uvloop
from rich.console import Console

if TYPE_CHECKING:
    from rich.progress import Progress

Result = TypeVar("Result")

HELD_STATUS = 3
"""The exit status of a command that stopped waiting because of a legal hold."""

# Markup is off, since much of what is printed is a caller's own text.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

DataOption = Annotated[
    Path | None,
    typer.Option(
        "--data",
        metavar="DIR",
        file_okay=False,
        help="The folder of `callmemory dev`. Otherwise CALLMEMORY_* variables name the stores.",
    ),
]
TenantOption = Annotated[str, typer.Option("--tenant", metavar="NAME")]


def progress_bar() -> "Progress":
    """Shown only on a terminal, and gone when it is done."""
    from rich.progress import MofNCompleteColumn, Progress

    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=err,
        transient=True,
        disable=not err.is_terminal,
        redirect_stdout=out.is_terminal,
    )


def run(work: Coroutine[Any, Any, Result]) -> Result:
    """Ctrl-C or SIGTERM cancels it, so that it cleans up, and then exits with 130."""
    try:
        return uvloop.run(_cancelled_by_signal(work))
    except asyncio.CancelledError:
        raise typer.Exit(130) from None


def run_until_stopped(work: Coroutine[Any, Any, None]) -> None:
    """For a server, to which a signal is the ordinary end."""
    with suppress(asyncio.CancelledError):
        uvloop.run(_cancelled_by_signal(work))


async def forever() -> None:
    """Called once a server has started."""
    # Objects made at start-up never become garbage, and scanning them would stall the loop.
    gc.freeze()
    await asyncio.Event().wait()


async def _cancelled_by_signal(work: Coroutine[Any, Any, Result]) -> Result:
    task = asyncio.create_task(work)
    for number in (signal.SIGINT, signal.SIGTERM):
        # Only once: a second signal would cut short the shutdown that the first began.
        asyncio.get_running_loop().add_signal_handler(
            number, lambda: task.cancelling() or task.cancel()
        )
    return await task
