"""A child process that is stopped in order, and does not outlive its parent."""

import asyncio
import fcntl
import os
import signal
import subprocess
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TextIO

import psutil

from callmemory.errors import SetupError
from workers.embedded.progress import IDLE_SECONDS, until_stuck

POLL_SECONDS = 0.05
STOP_SECONDS = 15.0

# Becomes the command, and leaves a watcher in its process group. The watcher reads a pipe that
# only the parent holds, so it wakes however the parent ends, and then ends the group. Unlike
# PR_SET_PDEATHSIG, this also works on macOS, across a change of user and from any thread.
_WITH_WATCHER = """
exec 3<&0 </dev/null
( (
    trap '' INT TERM
    read -r _ <&3
    kill -TERM 0
    for _ in 1 2 3 4 5 6 7 8 9 10; do kill -0 $$ && sleep 1; done
    kill -KILL 0
) >/dev/null 2>&1 & )
exec "$@" 3<&-
"""


class ChildProcess:
    """Runs `command` with its output in `folder/NAME.log` and its id in `folder/NAME.pid`.

    The child has a session of its own: Ctrl-C reaches only the parent, which orders the shutdown.
    `environment` is the child's whole environment; by default it inherits the parent's.
    """

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        *,
        folder: Path,
        environment: Mapping[str, str] | None = None,
        stop_signal: signal.Signals = signal.SIGTERM,
    ) -> None:
        self.name = name
        self.log = folder / f"{name}.log"
        self._command = command
        self._environment = environment
        self._stop_signal = stop_signal
        self._pid_file = PidFile(folder / f"{name}.pid")
        self._child: subprocess.Popen[bytes] | None = None
        self._held = ExitStack()

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    @property
    def pid(self) -> int:
        return self._started().pid

    async def start(self) -> None:
        """Start the child, unless it is running, after ending any that a dead parent left."""
        if self.running:
            return
        self._held.close()
        with ExitStack() as held:
            record = held.enter_context(await self._pid_file.take_over())
            self._child = held.enter_context(self._spawn())
            self._pid_file.write(record, self._child.pid)
            self._held = held.pop_all()

    async def run(self) -> None:
        """Run a command that ends by itself, and must succeed."""
        await self.start()
        try:
            status = await self.wait()
        finally:
            await self.kill()
        if status != 0:
            raise self._exit_error(status)

    async def wait_until_ready(
        self, is_ready: Callable[[], Awaitable[bool]], *, idle_seconds: float = IDLE_SECONDS
    ) -> None:
        """Poll `is_ready` for as long as the child makes progress. One that is stuck is killed."""
        ready = asyncio.create_task(self._poll(is_ready))
        stuck = asyncio.create_task(until_stuck(self.name, self.pid, idle_seconds))
        try:
            await asyncio.wait([ready, stuck], return_when=asyncio.FIRST_COMPLETED)
        finally:
            ready.cancel()
            stuck.cancel()
        if ready.done():
            return ready.result()
        await self.kill()
        raise SetupError("process_late", f"{self.name} {stuck.result()}. {self._where_to_look()}")

    async def wait(self) -> int:
        """Wait for the child to exit, and return its status (minus the signal, if one ended it)."""
        child = self._started()
        while (status := child.poll()) is None:  # noqa: ASYNC110 - an exit sets no event
            await asyncio.sleep(POLL_SECONDS)
        if child is self._child:
            self._held.close()
        return status

    async def stop(self, *, seconds: float = STOP_SECONDS) -> None:
        """Ask the child to stop, and kill it if it has not after `seconds`."""
        if self._child is None:
            return
        self._child.send_signal(self._stop_signal)
        with suppress(TimeoutError):
            await asyncio.wait_for(self.wait(), seconds)
        await self.kill()

    async def kill(self) -> None:
        """End the child at once, as a crash would."""
        if self._child is not None:
            self._child.kill()
            await self.wait()

    async def _poll(self, is_ready: Callable[[], Awaitable[bool]]) -> None:
        while self.running:
            if await is_ready():
                return
            await asyncio.sleep(POLL_SECONDS)
        raise self._exit_error(await self.wait(), " before it was ready")

    def _exit_error(self, status: int, when: str = "") -> SetupError:
        if status < 0:
            code, ending = "process_crashed", f"was ended by {_signal_name(-status)}"
        else:
            code, ending = "process_exited", f"exited with status {status}"
        return SetupError(code, f"{self.name} {ending}{when}. {self._where_to_look()}")

    def _where_to_look(self) -> str:
        return f"See {self.log}" if self.log.stat().st_size else f"It wrote nothing to {self.log}"

    def _started(self) -> subprocess.Popen[bytes]:
        if self._child is None:
            raise RuntimeError(f"{self.name} has not been started")
        return self._child

    def _spawn(self) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            return subprocess.Popen(
                ["/bin/sh", "-c", _WITH_WATCHER, self.name, *self._command],
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )


class PidFile:
    """Names a child by id and creation time. Its parent holds a lock on it while the child runs."""

    def __init__(self, path: Path) -> None:
        self._path = path

    async def take_over(self) -> TextIO:
        """Return the file, locked until it is closed, once the child that it names is gone."""
        with ExitStack() as held:
            record = held.enter_context(self._open_locked())
            with suppress(psutil.NoSuchProcess):
                if leftover := self._recorded_process(record):
                    await _end(leftover)
            held.pop_all()
        return record

    def write(self, record: TextIO, pid: int) -> None:
        record.truncate(0)
        with suppress(psutil.NoSuchProcess):
            print(pid, psutil.Process(pid).create_time(), file=record, flush=True)

    def _open_locked(self) -> TextIO:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        record = self._path.open("a+")
        try:
            fcntl.flock(record, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            record.close()
            raise SetupError(
                "folder_in_use",
                f"{self._path.stem} is already running in {self._path.parent}. "
                "Stop the command that started it, or use another folder.",
            ) from None
        return record

    def _recorded_process(self, record: TextIO) -> psutil.Process | None:
        record.seek(0)
        try:
            pid, created = record.read().split()
            process = psutil.Process(int(pid))
            # Ids are reused. Linux derives the time from the boot time, which can slip a second.
            return process if abs(process.create_time() - float(created)) < 1.5 else None
        except ValueError:
            return None


def _signal_name(number: int) -> str:
    return next((each.name for each in signal.Signals if each == number), f"signal {number}")


async def _end(process: psutil.Process) -> None:
    process.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    while _holds_its_files(process):
        if time.monotonic() > deadline:
            os.killpg(process.pid, signal.SIGKILL)
        await asyncio.sleep(POLL_SECONDS)


def _holds_its_files(process: psutil.Process) -> bool:
    # A process shows as a zombie once its first thread has ended; its ports close with the last.
    return process.is_running() and (
        process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    )
