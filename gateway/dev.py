"""Everything on one machine: Temporal, Weaviate if it is chosen, a worker, and the gateway."""

import asyncio
import logging
import os
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout
from temporalio.client import Client
from temporalio.service import RPCError

from callmemory.background import Background
from callmemory.errors import SetupError
from callmemory.records.database import install
from callmemory.service import Service
from callmemory.settings import Settings
from gateway.app import open_gateway
from gateway.server import reserve, serving_http
from workers.connection import connect
from workers.embedded.process import ChildProcess
from workers.embedded.server import EmbeddedServer
from workers.embedded.temporal import TemporalServer
from workers.embedded.weaviate import WeaviateServer
from workers.namespace import pollers
from workflows.names import SEARCH_ATTRIBUTES, Queues

logger = logging.getLogger(__name__)

_RESTART_SECONDS = 2
_LOOPBACK = "127.0.0.0/8,::1"


@dataclass(frozen=True)
class DevStack:
    url: str
    service: Service


def folder_lock(data: Path) -> FileLock:
    """Held for as long as a stack runs on the folder."""
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(data / "dev.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise SetupError(
            "folder_in_use", f"`callmemory dev` is running on {data}. Stop it first."
        ) from None
    return lock


@asynccontextmanager
async def dev_stack(data: Path, host: str, port: int) -> AsyncIterator[DevStack]:
    """Servers that the environment gives an address for are used, and not started."""
    async with AsyncExitStack() as stack:
        stack.callback(folder_lock(data).release)
        reserved = stack.enter_context(reserve(host, port))
        servers, addresses = await _start_servers(stack, Settings.load(data), data)
        addresses["event_networks"] = os.environ.get("CALLMEMORY_EVENT_NETWORKS", _LOOPBACK)
        settings = Settings.load(data, **addresses)
        await install(settings)
        gateway = await stack.enter_async_context(open_gateway(settings))

        passed_on = {f"CALLMEMORY_{name.upper()}": value for name, value in addresses.items()}
        command = [
            sys.executable,
            "-P",
            "-m",
            "gateway.cli.main",
            "worker",
            "--data",
            str(settings.data),
        ]
        environment = {**os.environ, **passed_on}
        worker = ChildProcess("worker", command, folder=data, environment=environment)
        stack.push_async_callback(worker.stop)
        await worker.start()
        client = await connect(settings, lazy=True)
        await worker.wait_until_ready(
            partial(_is_polling, worker, client, Queues(settings.task_queue))
        )

        supervisors = Background()
        stack.push_async_callback(supervisors.close)
        supervisors.start(_keep_running(worker))
        for server in servers:
            supervisors.start(_keep_running(server))
        url = await stack.enter_async_context(serving_http(gateway, reserved))
        yield DevStack(url, gateway.service)


async def _start_servers(
    stack: AsyncExitStack, settings: Settings, data: Path
) -> tuple[list[EmbeddedServer], dict[str, str]]:
    servers: list[EmbeddedServer] = []
    addresses: dict[str, str] = {}
    if settings.index == "weaviate" and settings.weaviate_url is None:
        weaviate = WeaviateServer(data / "weaviate", program=settings.weaviate_program)
        servers.append(await stack.enter_async_context(weaviate))
        addresses["weaviate_url"] = weaviate.url
        addresses["weaviate_grpc_address"] = weaviate.grpc_address
        addresses["weaviate_api_key"] = weaviate.api_key
    if settings.temporal_address is None:
        temporal = TemporalServer(
            data / "temporal",
            program=settings.temporal_program,
            keyword_attributes=SEARCH_ATTRIBUTES,
        )
        servers.append(await stack.enter_async_context(temporal))
        addresses["temporal_address"] = temporal.address
        addresses["temporal_ui_url"] = temporal.ui_url
    return servers, addresses


async def _is_polling(worker: ChildProcess, client: Client, queues: Queues) -> bool:
    with suppress(RPCError, RuntimeError):
        return any(
            name.startswith(f"{worker.pid}@") for name in await pollers(client, queues.calls)
        )
    return False


async def _keep_running(child: EmbeddedServer | ChildProcess) -> None:
    while True:
        await child.wait()
        logger.warning("%s has stopped, and is started again", child.name)
        await asyncio.sleep(_RESTART_SECONDS)
        try:
            await child.start()
        except SetupError:
            logger.exception("%s did not start", child.name)
