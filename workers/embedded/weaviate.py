"""A single Weaviate node."""

from collections.abc import Mapping
from pathlib import Path

from workers.embedded.ports import LOOPBACK
from workers.embedded.process import ChildProcess
from workers.embedded.programs import weaviate_program
from workers.embedded.server import EmbeddedServer, fetch

_HTTP, _GRPC, _GOSSIP, _CLUSTER_DATA, _RAFT, _RAFT_RPC = range(6)

_NODE = "node1"
_SETTINGS = {
    "DISABLE_TELEMETRY": "true",
    "GO_PROFILING_DISABLE": "true",
    "API_BASED_MODULES_DISABLED": "true",
    "DEFAULT_VECTORIZER_MODULE": "none",
    "AUTOSCHEMA_ENABLED": "false",
    # BlockMax WAND prunes a rare word's matches while they are not yet flushed to disk.
    "USE_BLOCKMAX_WAND": "false",
    # Each half of a hybrid search otherwise loads 100 objects, however few are asked for.
    "QUERY_HYBRID_MAXIMUM_RESULTS": "32",
    # By default it turns read-only when the disk is 90% full, with many gigabytes to spare.
    "DISK_USE_WARNING_PERCENTAGE": "99",
    "DISK_USE_READONLY_PERCENTAGE": "100",
    "CLUSTER_IN_LOCALHOST": "true",
    "CLUSTER_BIND_ADDR": LOOPBACK,
    "CLUSTER_ADVERTISE_ADDR": LOOPBACK,
    "CLUSTER_HOSTNAME": _NODE,
    "RAFT_BOOTSTRAP_EXPECT": "1",
    "RAFT_TIMEOUTS_MULTIPLIER": "1",  # a lone node need not wait long to elect itself
    "AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED": "false",
    "AUTHENTICATION_APIKEY_ENABLED": "true",
    "AUTHENTICATION_APIKEY_USERS": "callmemory",
    "CLUSTER_BASIC_AUTH_USERNAME": "callmemory",
}


class WeaviateServer(EmbeddedServer):
    """`environment` overrides Weaviate's settings.

    The gRPC and cluster data ports cannot be bound to loopback, so each has a random secret.
    Like any Go program, the server raises its own limit on open files to the hard limit.
    """

    name = "weaviate"

    def __init__(
        self,
        folder: Path,
        *,
        program: Path | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(folder)
        self._program = program
        self._overrides = environment or {}

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self._port(_HTTP)}"

    @property
    def grpc_address(self) -> str:
        return f"{LOOPBACK}:{self._port(_GRPC)}"

    @property
    def api_key(self) -> str:
        return self._secret("api_key")

    async def _prepare(self) -> ChildProcess:
        command = [
            str(await weaviate_program(self._program)),
            f"--host={LOOPBACK}",
            f"--port={self._port(_HTTP)}",
            "--scheme=http",
        ]
        environment = {
            **_SETTINGS,
            "PERSISTENCE_DATA_PATH": str(self.folder / "data"),
            "GRPC_PORT": str(self._port(_GRPC)),
            "CLUSTER_GOSSIP_BIND_PORT": str(self._port(_GOSSIP)),
            "CLUSTER_DATA_BIND_PORT": str(self._port(_CLUSTER_DATA)),
            "RAFT_PORT": str(self._port(_RAFT)),
            "RAFT_INTERNAL_RPC_PORT": str(self._port(_RAFT_RPC)),
            "RAFT_JOIN": f"{_NODE}:{self._port(_RAFT)}",
            "AUTHENTICATION_APIKEY_ALLOWED_KEYS": self.api_key,
            "CLUSTER_BASIC_AUTH_PASSWORD": self._secret("cluster_password"),
            **self._overrides,
        }
        return ChildProcess(self.name, command, folder=self.folder, environment=environment)

    async def _is_ready(self) -> bool:
        return await fetch(f"{self.url}/v1/.well-known/ready") is not None
