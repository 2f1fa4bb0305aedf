"""A real PostgreSQL for tests, the chaos run and benchmarks."""

import os
import secrets
import shutil
import signal
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import psycopg

from workers.embedded.ports import LOOPBACK
from workers.embedded.process import ChildProcess
from workers.embedded.programs import conda_program
from workers.embedded.server import EmbeddedServer

USER = "callmemory"
NOBODY = 65534

# PostgreSQL does not run as root, so root runs it as nobody. One capability is kept, because the
# test folders and the cache of programs are inside folders that only root may enter.
AS_NOBODY = [
    "setpriv",
    f"--reuid={NOBODY}",
    f"--regid={NOBODY}",
    "--clear-groups",
    "--securebits=+no_setuid_fixup",
    "--inh-caps=+dac_override",
    "--ambient-caps=+dac_override",
]


class PostgresServer(EmbeddedServer):
    name = "postgres"

    async def create_database(self) -> str:
        """Return the URL of a new, empty database."""
        database = f"test_{secrets.token_hex(6)}"
        await query(self._url("postgres"), f"CREATE DATABASE {database}")
        return self._url(database)

    async def kill(self) -> None:
        """Also kill the backends: each has its own session, and would finish its query."""
        family = []
        if self._process and self._process.running:
            with suppress(psutil.NoSuchProcess):
                postmaster = psutil.Process(self.pid)
                postmaster.suspend()
                family = postmaster.children()
        for backend in family:
            with suppress(psutil.NoSuchProcess):
                backend.kill()
        await super().kill()

    def _url(self, database: str) -> str:
        return (
            f"postgresql://{USER}:{self._secret('password')}@{LOOPBACK}:{self._port(0)}/{database}"
        )

    async def _prepare(self) -> ChildProcess:
        programs = await find_programs()
        data = self.folder / "data"
        if not data.exists():
            await self._create_cluster(programs, data)
        # No postmaster is alive here, but one that nobody has reaped yet would look so.
        (data / "postmaster.pid").unlink(missing_ok=True)
        command: list[str | Path] = [
            programs / "postgres",
            *("-D", data),
            f"--listen_addresses={LOOPBACK}",
            f"--port={self._port(0)}",
            "--unix_socket_directories=",
            "--max_connections=300",
        ]
        # SIGTERM would wait for every client to leave.
        return self._child(self.name, command, stop_signal=signal.SIGINT)

    async def _create_cluster(self, programs: Path, data: Path) -> None:
        draft, password_file = self.folder / "data.draft", self.folder / "password"
        shutil.rmtree(draft, ignore_errors=True)
        password_file.touch(mode=0o600)
        password_file.write_text(self._secret("password"))
        initdb = self._child(
            "initdb",
            [
                programs / "initdb",
                f"--pgdata={draft}",
                f"--username={USER}",
                f"--pwfile={password_file}",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--no-sync",
            ],
        )
        await initdb.run()
        password_file.unlink()
        draft.rename(data)

    def _child(self, name: str, command: Sequence[str | Path], **options: Any) -> ChildProcess:
        return ChildProcess(
            name,
            [*(AS_NOBODY if os.geteuid() == 0 else ()), *map(str, command)],
            folder=self.folder,
            environment={"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"},
            **options,
        )

    async def _is_ready(self) -> bool:
        try:
            await query(self._url("postgres"), "SELECT 1")
        except psycopg.OperationalError:
            return False
        return True


async def query(url: str, statement: str) -> list[tuple[Any, ...]]:
    """Its rows, on a connection of its own."""
    async with await psycopg.AsyncConnection.connect(url, autocommit=True) as connection:
        cursor = await connection.execute(statement)
        return await cursor.fetchall() if cursor.description else []


async def find_programs() -> Path:
    """The folder that holds `postgres` and `initdb`. Debian keeps its own off PATH."""
    on_path = shutil.which("postgres")
    found = Path(on_path) if on_path else newest_from_debian()
    return (found or await conda_program("postgresql", "postgres")).resolve().parent


def newest_from_debian() -> Path | None:
    installed = Path("/usr/lib/postgresql").glob("*/bin/postgres")
    return max(installed, key=lambda path: float(path.parts[-3]), default=None)
