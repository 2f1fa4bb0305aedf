import socket

import pytest
from aiohttp import web
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Status

from callmemory.errors import SetupError, UnavailableError
from callmemory.settings import Settings
from callmemory.telemetry.exposition import serving_metrics
from callmemory.telemetry.tracing import tracer
from tests.operations.commands import free_port, sample, scrape
from tests.support.stack import eventually

USER, CALL, PHONE, SPEECH = "user-zqxuser", "call-zqxcall", "+14155550187", "zqxspeech"
MARKERS = ("zqx", PHONE[2:])
TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736"


class Collector:
    def __init__(self):
        self.bodies, self.spans = [], []

    async def receive(self, request):
        self.bodies.append(body := await request.read())
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
            self.spans += [span for scope in resource.scope_spans for span in scope.spans]
        return web.Response(content_type="application/x-protobuf")

    async def span(self, name, *, failed=False):
        async def arrived():
            named = (span for span in self.spans if span.name == name)
            return next(
                (s for s in named if (s.status.code == Status.STATUS_CODE_ERROR) == failed), None
            )

        return await eventually(arrived)


@pytest.fixture
def environment(monkeypatch):
    for kind in ("", "TRACES_"):
        monkeypatch.delenv(f"OTEL_EXPORTER_OTLP_{kind}ENDPOINT", raising=False)
    tracer.cache_clear()
    yield monkeypatch
    tracer.cache_clear()


@pytest.fixture
async def collector(environment):
    collector, app = Collector(), web.Application()
    app.router.add_post("/v1/traces", collector.receive)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    environment.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{runner.addresses[0][1]}")
    environment.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "1")
    environment.setenv("OTEL_BSP_SCHEDULE_DELAY", "50")
    yield collector
    await runner.cleanup()


def fail_once(monkeypatch, owner, method):
    """As a bug would, with the caller's words in the exception."""
    working = getattr(owner, method)

    async def failing(*_, **__):
        monkeypatch.setattr(owner, method, working)
        raise ValueError(f"{USER} on {PHONE} said {SPEECH}")

    monkeypatch.setattr(owner, method, failing)


async def test_spans_and_metrics_follow_a_call_and_hold_nothing_personal(
    collector, new_stack, monkeypatch
):
    async with (
        new_stack(metrics_port=free_port()) as stack,
        serving_metrics(stack.settings, stack.gateway.database.engine),
    ):
        api = await stack.api()
        api.http.headers["traceparent"] = f"00-{TRACE_ID}-00f067aa0ba902b7-01"
        api.http.headers["tracestate"] = api.http.headers["baggage"] = f"user={USER}"
        fail_once(monkeypatch, stack.worker.consolidation, "extract")
        await api.call(USER, f"I prefer {SPEECH} tea.", call_id=CALL, phone=PHONE)
        await api.recall(USER, SPEECH)
        await api.http.get(f"/{USER}?phone={PHONE}")
        await api.http.post(f"/v1/users/{USER}/recall", json={"limit": SPEECH})
        fail_once(monkeypatch, stack.gateway.cache, "get")
        await api.http.post(f"/v1/users/{USER}/recall", json={}, headers={"Connection": "close"})
        await api.delete(USER)

        page = await scrape(stack.settings.metrics_port)
        ref = stack.gateway.database.keyring.call_ref(
            (await stack.gateway.access.tenant_named(api.tenant)).id, CALL
        )
        history = await stack.temporal.get_workflow_handle(f"call-{ref}").fetch_history()
        await collector.span("CompleteWorkflow:DeletionWorkflow")

    for name in ("POST /v1/calls", "RunActivity:retrieve_context", "RunActivity:verify_identity"):
        assert (await collector.span(name)).trace_id.hex() == TRACE_ID
    for name in ("POST /v1/users/{user_id}/recall", "RunActivity:consolidate_call"):
        attributes = (await collector.span(name, failed=True)).attributes
        assert ("error.type", "ValueError") in [(a.key, a.value.string_value) for a in attributes]
    recall = {"method": "POST", "route": "/v1/users/{user_id}/recall"}
    for status in ("200", "422", "500"):
        assert sample(page, "callmemory_request_seconds_count", **recall, status=status) >= 1
    unknown = {"method": "GET", "route": "unmatched", "status": "404"}
    assert sample(page, "callmemory_request_seconds_count", **unknown) >= 1
    exposed = b"".join(collector.bodies) + history.to_json().encode()
    exposed += b"".join(event.SerializeToString() for event in history.events)
    assert not [marker for marker in MARKERS if marker.encode() in exposed + page.encode()]


@pytest.mark.parametrize(
    "variables",
    [
        {},
        {"OTEL_EXPORTER_OTLP_ENDPOINT": "http://127.0.0.1:1", "OTEL_TRACES_EXPORTER": "none"},
        {
            "OTEL_EXPORTER_OTLP_ENDPOINT": "http://127.0.0.1:1",
            "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc",
        },
    ],
)
def test_nothing_is_traced_unless_it_is_asked_for_and_can_be_sent(environment, variables):
    for name, value in variables.items():
        environment.setenv(name, value)

    assert tracer() is None


async def test_the_backlog_is_read_from_the_records(new_stack, monkeypatch):
    async with (
        new_stack(metrics_port=free_port(), prepare_deadline_ms=50) as stack,
        serving_metrics(stack.settings, stack.gateway.database.engine),
    ):
        api = await stack.api()
        idle = await scrape(stack.settings.metrics_port)
        await stack.stop_worker()
        await api.add("ana", "Prefers tea", reconcile=False)
        await api.post("/v1/deletions", {"user_id": "ana", "scope": "user"})
        for _ in range(2):
            await api.post(f"/v1/calls/{(await api.start('ben'))['call_id']}/end")
        busy = await scrape(stack.settings.metrics_port)

        async def outage(_engine):
            raise UnavailableError("database_unavailable", "The database is down.")

        monkeypatch.setattr("callmemory.telemetry.exposition.backlog", outage)
        blind = await scrape(stack.settings.metrics_port)

    for kind, status, count in (("calls", "consolidating", 2), ("deletions", "running", 1)):
        name = f"callmemory_backlog_{kind}"
        assert [sample(page, name, status=status) for page in (idle, busy, blind)] == [
            0,
            count,
            None,
        ]
        assert sample(idle, f"{name}_oldest_seconds", status=status) == 0
        assert sample(busy, f"{name}_oldest_seconds", status=status) > 0
    assert sample(busy, "callmemory_backlog_calls", status="failed") == 0
    assert sample(blind, "callmemory_calls_finished_total", status="failed") is not None
    assert sample(blind, "callmemory_foreign_hits_total") is not None


async def test_a_taken_metrics_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        settings = Settings(metrics_port=taken.getsockname()[1])
        with pytest.raises(SetupError, match="CALLMEMORY_METRICS_PORT"):
            async with serving_metrics(settings):
                pass
