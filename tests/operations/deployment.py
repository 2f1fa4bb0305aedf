"""The compose file's callmemory services, run natively against the test servers."""

import asyncio
import json
import os
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

from tests.operations.commands import CALLMEMORY, callmemory, environment_with, finished, free_port
from tests.support.stack import Api, unique
from workers.embedded.process import ChildProcess
from workers.embedded.programs import conda_program

ROOT = Path(__file__).parents[2]
MAKE_ENV = ("sh", ROOT / "deploy/make-env.sh")
BARE = {"PATH": os.defpath}


async def compose_config(folder, variables):
    file = folder / "compose.env"
    file.write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    return await finished(
        await conda_program("docker-compose", "docker-compose"),
        *("--file", ROOT / "docker-compose.yml", "--env-file", file),
        *("config", "--format", "json"),
        environment=BARE,
    )


async def services_of(folder, variables):
    status, output = await compose_config(folder, variables)
    assert status == 0, output
    return json.loads(output)["services"]


async def new_secrets(folder):
    status, output = await finished(*MAKE_ENV, folder / ".env", environment=BARE)
    assert status == 0, output
    return dict(line.split("=", 1) for line in (folder / ".env").read_text().splitlines())


class Deployment:
    """Only addresses differ from the compose file: there, each container has a host to itself."""

    def __init__(self, folder, services, addresses, exits):
        self._folder, self._services = folder, services
        self._addresses, self._exits = addresses, exits
        self.port, self.task_queue = free_port(), unique("queue")
        self.processes, self.metrics_ports = {}, {}

    def variables(self, service):
        given = self._services[service]["environment"].items()
        return {name: self._moved(value) for name, value in given if value is not None} | {
            "CALLMEMORY_PORT": str(self.port),
            "CALLMEMORY_TASK_QUEUE": self.task_queue,
        }

    async def run(self, service, *command):
        command = command or self._services[service]["command"]
        status, output = await callmemory(*command, **self.variables(service))
        assert status == 0, output
        return output

    async def up(self):
        """Gives a new tenant's view of it."""
        await self.run("migrate")
        key, *_ = await asyncio.gather(
            self.run("gateway", "keys", "create", "--tenant", "acme", "--role", "admin"),
            self._start_all("gateway"),
            self._start_all("worker"),
        )
        api = Api(f"http://127.0.0.1:{self.port}", key.strip(), "acme")
        self._exits.push_async_callback(api.http.aclose)
        return api

    async def _start_all(self, service):
        replicas = self._services[service].get("deploy", {}).get("replicas", 1)
        await asyncio.gather(*(self._start(service, f"{service}-{n}") for n in range(replicas)))

    async def _start(self, service, name):
        port = self.metrics_ports[name] = free_port()
        variables = self.variables(service) | {"CALLMEMORY_METRICS_PORT": str(port)}
        command = [*CALLMEMORY, *self._services[service]["command"]]
        process = self.processes[name] = ChildProcess(
            name, command, folder=self._folder, environment=environment_with(variables)
        )
        self._exits.push_async_callback(process.kill)
        await process.start()

        async def says_so():
            return "is ready" in process.log.read_text()

        await process.wait_until_ready(says_so)
        _, _, *probe = self._services[service]["healthcheck"]["test"]
        probe[-1] = probe[-1].replace(":8080/", f":{self.port}/").replace(":9464/", f":{port}/")
        assert await finished(CALLMEMORY[0], *probe, environment=BARE) == (0, "")

    def _moved(self, value):
        for inside, outside in self._addresses.items():
            value = value.replace(inside, outside)
        return value


@asynccontextmanager
async def open_deployment(folder, secrets, *, postgres, s3, temporal, weaviate):
    database = urlsplit(await postgres.create_database())
    variables = secrets | {
        "RECORDS_PASSWORD": database.password,
        "WEAVIATE_API_KEY": weaviate.api_key,
        "S3_ACCESS_KEY": s3.access_key,
        "S3_SECRET_KEY": s3.secret_key,
        "CALLMEMORY_PREPARE_DEADLINE_MS": 20_000,
        "CALLMEMORY_RECALL_DEADLINE_MS": 10_000,
    }
    addresses = {
        "postgres:5432/callmemory": f"{database.hostname}:{database.port}{database.path}",
        "temporal:7233": temporal.address,
        "http://weaviate:8080": weaviate.url,
        "weaviate:50051": weaviate.grpc_address,
        "http://s3:8333": s3.endpoint,
        "s3://callmemory": f"s3://{await s3.create_bucket()}",
    }
    async with AsyncExitStack() as exits:
        yield Deployment(folder, await services_of(folder, variables), addresses, exits)
