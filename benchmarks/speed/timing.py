"""Latencies, in which an answer that was degraded or failed counts as never having come."""

import math
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence

import aiohttp

from benchmarks.harness.api import RefusedError
from benchmarks.results import Row

Timings = list[float]
"""In seconds."""

SPOILED = math.inf


async def timed(is_good: Awaitable[bool]) -> float:
    began = time.perf_counter()
    try:
        return time.perf_counter() - began if await is_good else SPOILED
    except (RefusedError, aiohttp.ClientError, TimeoutError):
        return SPOILED


async def alternate(rounds: int, *sides: Callable[[], Awaitable[Iterable[float]]]) -> list[Timings]:
    """Each side's timings. The order reverses every round, and one more round first warms up."""
    timings: list[Timings] = [[] for _ in sides]
    for side in sides:
        await side()
    order = list(zip(sides, timings, strict=True))
    for _ in range(rounds):
        for side, taken in order:
            taken += await side()
        order.reverse()
    return timings


def percentile(timings: Sequence[float], rank: int) -> float:
    """By nearest rank, so that it is always a figure that was seen."""
    return sorted(timings)[math.ceil(len(timings) * rank / 100) - 1]


def ratio(
    name: str, ours: Timings, theirs: Timings, rank: int, at_most: float | None = None
) -> Row:
    over, under = percentile(ours, rank), percentile(theirs, rank)
    detail = f"{_written(over)} against {_written(under)}; {spoiled(ours + theirs)}"
    figure = None if under == SPOILED else over / under
    return Row(name=name, figure=figure, unit="ratio", at_most=at_most, detail=detail)


def none_spoiled(name: str, timings: Timings, more_detail: str = "") -> Row:
    detail = f"of {len(timings):,}{more_detail}"
    return Row(name=name, figure=timings.count(SPOILED), unit="count", at_most=0, detail=detail)


def spoiled(timings: Timings) -> str:
    return f"{timings.count(SPOILED):,} of {len(timings):,} degraded or failed"


def _written(seconds: float) -> str:
    return "no answer" if seconds == SPOILED else f"{seconds * 1000:,.1f} ms"
