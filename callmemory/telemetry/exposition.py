"""Serving the metrics to Prometheus, on a port of their own."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from itertools import product

from prometheus_client import (
    REGISTRY,
    CollectorRegistry,
    Metric,
    disable_created_metrics,
    start_http_server,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from callmemory.calls.call import CallStatus
from callmemory.errors import SetupError, UnavailableError
from callmemory.events.event import UNDELIVERED, EventStatus
from callmemory.extraction.evidence import Rejection
from callmemory.extraction.port import Action
from callmemory.records.backlog import backlog
from callmemory.records.engine import Engine
from callmemory.settings import Settings
from callmemory.telemetry import metrics
from callmemory.values import now

_BACKLOG_SECONDS = 5
_BOOLEANS = ("true", "false")


@asynccontextmanager
async def serving_metrics(
    settings: Settings, backlog_of: Engine | None = None
) -> AsyncIterator[None]:
    """Does nothing unless a port is set."""
    host, port = settings.metrics_host, settings.metrics_port
    if port is None:
        yield
        return
    disable_created_metrics()  # type: ignore[no-untyped-call]
    _start_at_zero()
    registry = CollectorRegistry()
    registry.register(REGISTRY)
    if backlog_of:
        registry.register(_Backlog(backlog_of))
    try:
        server, _ = start_http_server(port, host, registry)
    except OSError as error:
        message = f"Cannot serve metrics on {host}:{port}: {error.strerror}."
        raise SetupError("port_unusable", f"{message} Change CALLMEMORY_METRICS_PORT.") from None
    with server:
        try:
            yield
        finally:
            await asyncio.to_thread(server.shutdown)


def _start_at_zero() -> None:
    """`increase()` misses the first event of a series that was not there before it."""
    for counter, *labels in (
        (metrics.contexts, ("prepare", "recall"), _BOOLEANS),
        (metrics.calls_finished, (CallStatus.DONE, CallStatus.FAILED)),
        (metrics.calls_reported, _BOOLEANS),
        (metrics.event_attempts, (EventStatus.DELIVERED, *UNDELIVERED)),
        (metrics.facts, Action),
        (metrics.facts_rejected, Rejection),
        (metrics.model_tokens, ("input", "output")),
    ):
        for values in product(*labels):
            counter.labels(*values)


class _Backlog(Collector):
    """Read at each scrape, from the server's thread. Left out if the database is late."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._loop = asyncio.get_running_loop()

    def collect(self) -> Iterator[Metric]:
        reading = asyncio.wait_for(backlog(self._engine), _BACKLOG_SECONDS)
        try:
            found = asyncio.run_coroutine_threadsafe(reading, self._loop).result()
        except (TimeoutError, UnavailableError):
            return
        for kind, statuses in found.items():
            name = f"callmemory_backlog_{kind}"
            size = GaugeMetricFamily(name, f"Unfinished {kind}", labels=["status"])
            age = GaugeMetricFamily(
                f"{name}_oldest_seconds", "The age of the oldest, or 0", labels=["status"]
            )
            for status, waiting in statuses.items():
                size.add_metric([status], waiting.count)
                seconds = (now() - waiting.since).total_seconds() if waiting.since else 0
                age.add_metric([status], seconds)
            yield from (size, age)
