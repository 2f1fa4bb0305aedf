"""Running `callmemory` as its operators do, and reading what it exposes."""

import asyncio
import os
import socket
import sys

import httpx
from prometheus_client.parser import text_string_to_metric_families

CALLMEMORY = (sys.executable, "-m", "gateway.cli.main")


def environment_with(variables):
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "OTEL_"))
    }
    return inherited | variables


async def finished(*command, environment):
    """The exit status, and all that was written."""
    process = await asyncio.create_subprocess_exec(
        *command, env=environment, stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.STDOUT
    )
    output, _ = await process.communicate()
    return process.returncode, output.decode()


async def callmemory(*arguments, **variables):
    return await finished(*CALLMEMORY, *arguments, environment=environment_with(variables))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


async def scrape(port):
    async with httpx.AsyncClient(trust_env=False, verify=False, timeout=30) as client:
        return (await client.get(f"http://127.0.0.1:{port}/metrics")).raise_for_status().text


def sample(page, name, **labels):
    """None if there is no such series."""
    samples = (s for family in text_string_to_metric_families(page) for s in family.samples)
    return next((s.value for s in samples if (s.name, s.labels) == (name, labels)), None)
