"""Temporal's development server, on a SQLite file, with its UI."""

from collections.abc import Sequence
from pathlib import Path

from workers.embedded.ports import LOOPBACK
from workers.embedded.process import ChildProcess
from workers.embedded.programs import temporal_program
from workers.embedded.server import EmbeddedServer, answers

RETENTION_DAYS = 30

_GRPC, _UI, _HTTP, _METRICS = range(4)

# The defaults suit a cluster of many shards. These double what the single shard here gets through.
_DYNAMIC_CONFIG = {
    "history.transferProcessorMaxPollRPS": 1000,
    "history.timerProcessorMaxPollRPS": 200,
    "matching.numTaskqueueReadPartitions": 1,
    "matching.numTaskqueueWritePartitions": 1,
}


class TemporalServer(EmbeddedServer):
    """Serves the namespace `default`, in which `keyword_attributes` can be searched."""

    name = "temporal"

    def __init__(
        self, folder: Path, *, program: Path | None = None, keyword_attributes: Sequence[str] = ()
    ) -> None:
        super().__init__(folder)
        self._program = program
        self._keyword_attributes = keyword_attributes

    @property
    def address(self) -> str:
        return f"{LOOPBACK}:{self._port(_GRPC)}"

    @property
    def ui_url(self) -> str:
        return f"http://{LOOPBACK}:{self._port(_UI)}"

    async def _prepare(self) -> ChildProcess:
        command = [
            str(await temporal_program(self._program)),
            "server",
            "start-dev",
            f"--ip={LOOPBACK}",
            f"--port={self._port(_GRPC)}",
            f"--ui-port={self._port(_UI)}",
            f"--http-port={self._port(_HTTP)}",
            f"--metrics-port={self._port(_METRICS)}",
            f"--db-filename={self.folder / 'temporal.db'}",
            "--sqlite-pragma=journal_mode=WAL",
            *(f"--dynamic-config-value={key}={value}" for key, value in _DYNAMIC_CONFIG.items()),
            *(f"--search-attribute={name}=Keyword" for name in self._keyword_attributes),
        ]
        environment = {"HOME": str(self.folder), "TEMPORAL_VERSION_CHECK_DISABLED": "1"}
        return ChildProcess(self.name, command, folder=self.folder, environment=environment)

    async def _is_ready(self) -> bool:
        # No flag sets the retention, which is one day; setting it also shows that writes work.
        return await answers(self.ui_url) and await answers(
            f"http://{LOOPBACK}:{self._port(_HTTP)}/api/v1/namespaces/default/update",
            method="POST",
            json={"config": {"workflowExecutionRetentionTtl": f"{RETENTION_DAYS * 86_400}s"}},
        )
