"""The processes of a small production site, each of which can be killed and started again."""

import asyncio
import os
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from callmemory.crypto import MasterKeys
from callmemory.errors import SetupError
from callmemory.records.database import open_database
from callmemory.settings import Settings
from callmemory.tenants.access import Access
from callmemory.tenants.tenant import Role
from tests.support.postgres import PostgresServer
from tests.support.stacks import weaviate_settings
from workers.embedded.ports import PortBlock
from workers.embedded.process import ChildProcess
from workers.embedded.temporal import TemporalServer
from workers.embedded.weaviate import WeaviateServer
from workflows.names import SEARCH_ATTRIBUTES


class Program:
    """A gateway or a worker, under a supervisor that starts it until it stays up."""

    def __init__(self, name, command, folder, environment):
        self._process = ChildProcess(name, command, folder=folder, environment=environment)
        self.log = self._process.log

    def _starts(self):
        return self.log.read_text().count("is ready") if self.log.exists() else 0

    async def start(self):
        earlier = self._starts()

        async def is_ready():
            return self._starts() > earlier

        while True:
            await self._process.start()
            try:
                return await self._process.wait_until_ready(is_ready)
            except SetupError:
                # It exits if it starts while the database is down, and for no other reason.
                if "database" not in self.log.read_text().splitlines()[-1]:
                    raise

    async def kill(self):
        await self._process.kill()


@dataclass
class Cluster:
    url: str
    keys: dict
    members: dict
    settings: Settings


@asynccontextmanager
async def open_cluster(folder, tenants, entry_point):
    async with AsyncExitStack() as exits:
        servers = {
            "database": PostgresServer(folder / "postgres"),
            "temporal": TemporalServer(folder / "temporal", keyword_attributes=SEARCH_ATTRIBUTES),
            "weaviate": WeaviateServer(folder / "weaviate"),
        }
        await asyncio.gather(*map(exits.enter_async_context, servers.values()))
        given = {
            "database_url": await servers["database"].create_database(),
            "master_key": MasterKeys.generate(),
            "audio_url": str(folder / "audio"),
            "ledger_url": str(folder / "ledger"),
            "temporal_address": servers["temporal"].address,
            "extractor": "builtin",
            "event_networks": "127.0.0.1",
            **weaviate_settings(servers["weaviate"]),
        }
        async with open_database(Settings(**given), create=True) as database:
            keys = {name: await Access(database).create_key(name, [Role.ADMIN]) for name in tenants}

        ports = PortBlock.claim_any()
        exits.callback(ports.release)
        environment = os.environ | {
            f"CALLMEMORY_{name.upper()}": value for name, value in given.items()
        }
        commands = {
            "gateway": ["serve", f"--port={ports.ports[0]}"],
            "worker-1": ["worker"],
            "worker-2": ["worker"],
        }
        programs = {
            name: Program(
                name, [sys.executable, "-m", entry_point, *arguments], folder, environment
            )
            for name, arguments in commands.items()
        }
        for program in programs.values():
            exits.push_async_callback(program.kill)
        await asyncio.gather(*(program.start() for program in programs.values()))
        yield Cluster(
            f"http://127.0.0.1:{ports.ports[0]}", keys, servers | programs, Settings(**given)
        )
