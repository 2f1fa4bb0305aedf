"""Temporal's development server, on a SQLite file, with its UI."""

from collections.abc import Sequence
from pathlib import Path

from workers.embedded.ports import LOOPBACK
from workers.embedded.process import ChildProcess
from workers.embedded.programs import temporal_program
from workers.embedded.server import EmbeddedServer, fetch

RETENTION_DAYS = 30

_GRPC, _UI, _HTTP, _METRICS = range(4)
_NAMESPACE_PATH = "/api/v1/namespaces/default"

_DYNAMIC_CONFIG = {
    "frontend.enableServerVersionCheck": "false",
    # The defaults suit a cluster of many shards. These double what the one shard here gets through.
    "history.transferProcessorMaxPollRPS": 1000,
    "history.timerProcessorMaxPollRPS": 200,
    "matching.numTaskqueueReadPartitions": 1,
    "matching.numTaskqueueWritePartitions": 1,
    # Tenants take turns in a backlog.
    "matching.enableFairness": "true",
}


class TemporalServer(EmbeddedServer):
    """Serves the namespace `default`, in which `keyword_attributes` can be searched."""

    name = "temporal"

    def __init__(
        self,
        folder: Path,
        *,
        program: Path | None = None,
        keyword_attributes: Sequence[str] = (),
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
        return await self._cli(
            self.name,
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
        )

    async def _is_ready(self) -> bool:
        # The UI is asked last: if it dials the server too early, it backs off for a second.
        return (
            await self._set_retention()
            and await self._add_attributes()
            and await fetch(f"{self.ui_url}{_NAMESPACE_PATH}") is not None
        )

    async def _add_attributes(self) -> bool:
        """The server's own flag for this has no effect on a database that already exists."""
        response = await fetch(self._namespace_url("search-attributes"))
        if response is None:
            return False
        known = response.json().get("customAttributes", {})
        missing = [name for name in self._keyword_attributes if name not in known]
        if missing:
            creation = await self._cli(
                "temporal-attributes",
                *("operator", "search-attribute", "create", f"--address={self.address}"),
                *(option for name in missing for option in (f"--name={name}", "--type=Keyword")),
            )
            await creation.run()
        return not missing

    async def _set_retention(self) -> bool:
        """No flag does this, and the default is one day."""
        config = {"workflowExecutionRetentionTtl": f"{RETENTION_DAYS * 86_400}s"}
        url = self._namespace_url("update")
        return await fetch(url, method="POST", json={"config": config}) is not None

    def _namespace_url(self, action: str) -> str:
        return f"http://{LOOPBACK}:{self._port(_HTTP)}{_NAMESPACE_PATH}/{action}"

    async def _cli(self, name: str, *arguments: str) -> ChildProcess:
        # A home of its own keeps the user's Temporal profiles out.
        environment = {"HOME": str(self.folder), "TEMPORAL_VERSION_CHECK_DISABLED": "1"}
        command = [str(await temporal_program(self._program)), *arguments]
        return ChildProcess(name, command, folder=self.folder, environment=environment)
