"""A real S3 store, SeaweedFS, for tests, the chaos run and benchmarks."""

import json
import secrets
from pathlib import Path

import httpx
import yaml

from workers.embedded.ports import LOOPBACK
from workers.embedded.process import ChildProcess
from workers.embedded.programs import conda_program
from workers.embedded.server import EmbeddedServer, fetch

COMPOSE_FILE = Path(__file__).parents[2] / "docker-compose.yml"
PORTS = [
    f"{part}.port{kind}" for part in ("s3", "filer", "master", "volume") for kind in ("", ".grpc")
]


def compose_settings():
    """SeaweedFS's own variables in the compose file, so that every test runs with them."""
    variables = yaml.safe_load(COMPOSE_FILE.read_text())["services"]["s3"]["environment"]
    return {name: str(value) for name, value in variables.items() if name.startswith("WEED_")}


class S3Server(EmbeddedServer):
    """Writes in the server's first 15 seconds may wait until those are over: its master takes
    the first volume for a sign that others have yet to report."""

    name = "seaweedfs"

    @property
    def endpoint(self):
        return self._url("s3")

    @property
    def grpc_port(self):
        return self._port(PORTS.index("s3.port.grpc"))

    @property
    def access_key(self):
        return self._secret("access_key")

    @property
    def secret_key(self):
        return self._secret("secret_key")

    async def create_bucket(self):
        """Return the name of a new, empty bucket."""
        bucket = f"test-{secrets.token_hex(6)}"
        # A bucket is a folder of the filer, which takes requests that are not signed.
        async with httpx.AsyncClient(trust_env=False) as client:
            (await client.post(f"{self._url('filer')}/buckets/{bucket}/")).raise_for_status()
        return bucket

    async def stop(self):
        """Its orderly shutdown can wait for ever on parts that have already gone."""
        if self._process:
            await self._process.stop(seconds=2)

    def _url(self, part):
        return f"http://{LOOPBACK}:{self._port(PORTS.index(f'{part}.port'))}"

    async def _prepare(self):
        (self.folder / "data").mkdir(exist_ok=True)
        command = [
            await conda_program("seaweedfs", "weed", versions=">=4.18,<5"),
            "-logtostderr=true",
            "server",
            f"-dir={self.folder / 'data'}",
            f"-ip={LOOPBACK}",
            *(f"-{option}={self._port(index)}" for index, option in enumerate(PORTS)),
            "-master.telemetry=false",
            "-master.peers=none",
            "-master.volumeSizeLimitMB=64",
            "-volume.max=1000",
            "-volume.minFreeSpace=200MiB",
            "-volume.preStopSeconds=0",
            "-s3",
            f"-s3.config={self._write_identities()}",
            "-s3.port.iceberg=0",
        ]
        environment = {"HOME": str(self.folder), **compose_settings()}
        return ChildProcess(self.name, command, folder=self.folder, environment=environment)

    def _write_identities(self):
        identity = {
            "name": "callmemory",
            "credentials": [{"accessKey": self.access_key, "secretKey": self.secret_key}],
            "actions": ["Admin", "Read", "Write", "List"],
        }
        path = self.folder / "identities.json"
        path.touch(mode=0o600)
        path.write_text(json.dumps({"identities": [identity]}))
        return path

    async def _is_ready(self):
        topology = await fetch(f"{self._url('master')}/dir/status")
        has_volume_server = topology is not None and topology.json()["Topology"]["Max"] > 0
        return has_volume_server and await fetch(f"{self.endpoint}/healthz") is not None
