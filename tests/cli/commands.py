"""The command line, run in a thread of the test's own process: far quicker than a new one."""

import asyncio
import sys
from unittest.mock import patch

import uvloop
from typer.testing import CliRunner

from callmemory.errors import CallMemoryError
from gateway.cli.main import app


def data_of(stack):
    return "--data", stack.settings.data


def as_client(api):
    return {"CALLMEMORY_URL": api.url, "CALLMEMORY_API_KEY": api.key}


async def callmemory(*arguments, status=0, env=None, typed=None):
    """What it printed, having exited with `status`."""
    # Only the main thread may handle signals.
    with patch.object(uvloop.Loop, "add_signal_handler"):
        result = await asyncio.to_thread(
            CliRunner().invoke, app, list(map(str, arguments)), input=typed, env=env
        )
    output = result.output
    if isinstance(result.exception, CallMemoryError):
        output += str(result.exception)
    elif result.exception and not isinstance(result.exception, SystemExit):
        raise result.exception
    assert result.exit_code == status, output
    return output


async def spawn(*arguments, **options):
    """In a process of its own, with both streams in `stdout`."""
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "gateway.cli.main", *map(str, arguments)),
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        **options,
    )
