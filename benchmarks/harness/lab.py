"""Real servers, and gateways and workers as processes of their own, in a temporary folder."""

import os
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Literal

from temporalio.client import Client

from benchmarks.harness.api import Api
from callmemory.records.database import Database, open_database
from callmemory.settings import Settings
from callmemory.tenants.access import Access
from callmemory.tenants.policy import Policy
from callmemory.tenants.tenant import Role
from gateway.server import reserve
from tests.support.postgres import PostgresServer
from workers.embedded.ports import LOOPBACK
from workers.embedded.process import ChildProcess
from workers.embedded.server import fetch
from workers.embedded.temporal import TemporalServer
from workers.embedded.weaviate import WeaviateServer
from workers.namespace import pollers
from workflows.names import SEARCH_ATTRIBUTES, Queues

Index = Literal["local", "weaviate"]
INDEXES: tuple[Index, ...] = ("local", "weaviate")
INDEX_NAMES = {"local": "local index", "weaviate": "Weaviate"}
TENANT = "benchmark"
PATIENT = {"prepare_deadline_ms": 30_000, "recall_deadline_ms": 30_000}
"""Settings for a measure whose work must not be cut off at a deadline."""

# Only these are taken from the environment, so a run never reaches a deployment's own stores.
_INHERITED = ("_PROGRAM", "_EMBEDDING_MODEL", "_EXTRACTOR", "_CLAUDE_", "_OPENAI_")
_ROOT = Path(__file__).parents[2]
_PROGRAM = "gateway.cli.main"
_NO_RATE_LIMIT = 1_000_000


def isolate_environment() -> None:
    for name in [name for name in os.environ if name.startswith("CALLMEMORY_")]:
        if not any(part in name for part in _INHERITED):
            del os.environ[name]


@dataclass(frozen=True)
class Store:
    """A data folder, which holds the records too unless they have a URL."""

    folder: Path
    database_url: str | None = None

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[Database]:
        settings = Settings.load(self.folder, database_url=self.database_url)
        async with open_database(settings, create=True) as database:
            yield database

    async def new_key(self, name: str, policy: Policy | None = None) -> str:
        """Gives a key with every role. The tenant is made if it is new."""
        async with self.opened() as database:
            access = Access(database)
            key = await access.create_key(name, list(Role))
            await access.apply_policy(await access.operator(name), policy or Policy())
        return key


@dataclass(frozen=True)
class Deployment:
    url: str
    api: Api
    store: Store
    processes: Mapping[str, ChildProcess]


class Lab:
    def __init__(self, folder: Path, temporal: TemporalServer, client: Client) -> None:
        self.folder = folder
        self.temporal = client
        self.temporal_address = temporal.address
        self._numbers = count()

    def store(self) -> Store:
        return Store(self.folder / f"data{next(self._numbers)}")

    @asynccontextmanager
    async def postgres_store(self) -> AsyncIterator[Store]:
        async with PostgresServer(self.folder / f"postgres{next(self._numbers)}") as server:
            yield Store(self.store().folder, await server.create_database())

    @asynccontextmanager
    async def deploy(
        self,
        store: Store,
        index: Index,
        *,
        worker: bool = True,
        settings: Mapping[str, object] | None = None,
        variables: Mapping[str, str] | None = None,
    ) -> AsyncIterator[Deployment]:
        """A gateway, a worker if one is wanted, and a Weaviate of their own if they use one."""
        name, key = f"deployment{next(self._numbers)}", await store.new_key(TENANT)
        async with AsyncExitStack() as stack:
            given = {
                "data": store.folder,
                "database_url": store.database_url or "",
                "temporal_address": self.temporal_address,
                "task_queue": name,
                "requests_per_second": _NO_RATE_LIMIT,
                **(await self._weaviate(stack, name) if index == "weaviate" else {}),
                **(settings or {}),
            }
            named = {f"CALLMEMORY_{each.upper()}": str(given[each]) for each in given}
            variables = {**named, **(variables or {})}
            with reserve(LOOPBACK, 0) as free:
                port = free.getsockname()[1]
            url = f"http://{LOOPBACK}:{port}"
            commands = {"gateway": ["serve", f"--port={port}"]}
            commands |= {"worker": ["worker"]} if worker else {}
            processes = {
                role: await stack.enter_async_context(
                    self.python(f"{name}-{role}", _PROGRAM, *command, variables=variables)
                )
                for role, command in commands.items()
            }
            await processes["gateway"].wait_until_ready(partial(_is_ready, url))
            if worker:
                await self.wait_for_worker(processes["worker"], Queues(name).calls)
            api = await stack.enter_async_context(aclosing(Api(url, key)))
            yield Deployment(url, api, store, processes)

    @asynccontextmanager
    async def python(
        self,
        name: str,
        module: str,
        *arguments: str,
        variables: Mapping[str, str] | None = None,
    ) -> AsyncIterator[ChildProcess]:
        environment = {**os.environ, "PYTHONPATH": str(_ROOT), **(variables or {})}
        command = [sys.executable, "-P", "-m", module, *arguments]
        child = ChildProcess(name, command, folder=self.folder, environment=environment)
        await child.start()
        try:
            yield child
        finally:
            await child.kill()

    async def wait_for_worker(self, worker: ChildProcess, queue: str) -> None:
        async def is_polling() -> bool:
            return bool(await pollers(self.temporal, queue))

        await worker.wait_until_ready(is_polling)

    async def _weaviate(self, stack: AsyncExitStack, name: str) -> dict[str, str]:
        server = WeaviateServer(self.folder / name, program=Settings.load().weaviate_program)
        await server.start()
        stack.push_async_exit(server)
        stack.push_async_callback(server.kill)  # Nothing of it is kept, so it need not flush.
        return {
            "index": "weaviate",
            "weaviate_url": server.url,
            "weaviate_grpc_address": server.grpc_address,
            "weaviate_api_key": server.api_key,
        }


@asynccontextmanager
async def open_lab() -> AsyncIterator[Lab]:
    """A failure leaves the folder, for its logs."""
    folder = Path(tempfile.mkdtemp(prefix="callmemory-benchmark-"))
    server = TemporalServer(
        folder / "temporal",
        program=Settings.load().temporal_program,
        keyword_attributes=SEARCH_ATTRIBUTES,
    )
    async with server:
        yield Lab(folder, server, await Client.connect(server.address))
    shutil.rmtree(folder)


async def _is_ready(url: str) -> bool:
    return await fetch(f"{url}/readyz") is not None
