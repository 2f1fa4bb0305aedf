"""A gateway or worker with a probe on its event loop, which two signals switch on and off.

As a program, it is the ordinary command line, except that the probe takes the place of its idle
wait. The process's readings go to a file that is named for its id.
"""

import asyncio
import os
import signal
import time
import tracemalloc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from benchmarks.harness.lab import Deployment
from gateway.cli.running import forever

PROGRAM = "benchmarks.speed.probe"
_TICK_SECONDS = 0.005
_ANSWER_SECONDS = 60
_SIGNALS = {"loop": signal.SIGUSR1, "heap": signal.SIGUSR2}


class Reading(BaseModel):
    longest_stall: float = 0
    """In seconds. It includes any wait for a core, or for another thread to let go of Python."""
    longest_work: float = 0
    """The most processor time that the loop's own thread took between two ticks."""
    heap_peak: int = 0
    """Bytes that Python and NumPy allocated, and held at one time."""


@asynccontextmanager
async def probing(
    deployment: Deployment, what: Literal["loop", "heap"]
) -> AsyncIterator[dict[str, Reading]]:
    """Each process's reading is there once the block has ended."""
    readings: dict[str, Reading] = {}
    await _toggle(deployment, _SIGNALS[what])
    yield readings
    readings |= await _toggle(deployment, _SIGNALS[what])


async def _toggle(deployment: Deployment, number: signal.Signals) -> dict[str, Reading]:
    readings = {}
    for name, process in deployment.processes.items():
        file = _file(deployment.store.folder, process.pid)
        await _written(file)  # The first is written once the probe listens for signals.
        file.unlink()
        os.kill(process.pid, number)
        readings[name] = Reading.model_validate_json(await _written(file))
    return readings


async def _written(file: Path) -> bytes:
    async with asyncio.timeout(_ANSWER_SECONDS):
        while not await asyncio.to_thread(file.exists):  # noqa: ASYNC110 - it sets no event
            await asyncio.sleep(_TICK_SECONDS)
    return await asyncio.to_thread(file.read_bytes)


def _file(folder: Path, pid: int) -> Path:
    return folder / f"probe-{pid}.json"


class _Probe:
    def __init__(self) -> None:
        self._file = _file(Path(os.environ["CALLMEMORY_DATA"]), os.getpid())
        self._reading = Reading()
        self._ticker: asyncio.Task[None] | None = None

    async def listen(self) -> None:
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(_SIGNALS["loop"], self._toggle_ticker)
        loop.add_signal_handler(_SIGNALS["heap"], self._toggle_heap)
        self._report()
        await forever()

    def _toggle_ticker(self) -> None:
        if self._ticker:
            self._ticker.cancel()
        self._ticker = None if self._ticker else asyncio.create_task(self._tick())
        self._report()

    def _toggle_heap(self) -> None:
        self._reading.heap_peak = tracemalloc.get_traced_memory()[1]
        if tracemalloc.is_tracing():
            tracemalloc.stop()
        else:
            tracemalloc.start()
        self._report()

    async def _tick(self) -> None:
        while True:
            began, worked = time.perf_counter(), time.thread_time()
            await asyncio.sleep(_TICK_SECONDS)
            reading, stall = self._reading, time.perf_counter() - began - _TICK_SECONDS
            reading.longest_stall = max(reading.longest_stall, stall)
            reading.longest_work = max(reading.longest_work, time.thread_time() - worked)

    def _report(self) -> None:
        draft = self._file.with_suffix(".draft")
        draft.write_text(self._reading.model_dump_json())
        draft.replace(self._file)
        self._reading = Reading()


if __name__ == "__main__":
    from gateway.cli import main, processes

    processes.forever = _Probe().listen  # type: ignore[attr-defined]
    main.main()
