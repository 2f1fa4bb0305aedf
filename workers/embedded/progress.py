"""Tells a process that starts slowly, as on a busy machine, from one that is stuck."""

import asyncio
import sys
import time

import psutil

IDLE_SECONDS = 90.0
LONGEST_SECONDS = 1800.0
REPORT_SECONDS = 15.0

_SAMPLE_SECONDS = 0.05
_WAITING_FOR_THE_MACHINE = {psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP}


async def until_stuck(name: str, pid: int, idle_seconds: float) -> str:
    """Say now and then that the process is starting. Once it is stuck, return how that shows.

    Idle moments are added up, since a process that only retries still works a little.
    """
    started = reported = sampled = time.monotonic()
    idle = used = 0.0
    while idle < idle_seconds:
        await asyncio.sleep(_SAMPLE_SECONDS)
        now, used_before = time.monotonic(), used
        used, waiting = _activity(pid)
        if used == used_before and not waiting:
            idle += now - sampled
        sampled = now
        if now - started > LONGEST_SECONDS:
            return f"was busy, but not ready after {LONGEST_SECONDS:g} s"
        if now - reported > REPORT_SECONDS:
            reported = now
            say(
                f"{name} is still starting after {now - started:.0f} s, at a load of "
                f"{psutil.getloadavg()[0]:.0f}. Waiting while it makes progress."
            )
    return f"was not ready, and made no progress for {idle_seconds:g} s"


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _activity(pid: int) -> tuple[float, bool]:
    """The processor time used so far, and whether the process waits for a core or a disk."""
    try:
        process = psutil.Process(pid)
        times = process.cpu_times()
        return times.user + times.system, process.status() in _WAITING_FOR_THE_MACHINE
    except (psutil.NoSuchProcess, psutil.AccessDenied):
        return 0.0, False
