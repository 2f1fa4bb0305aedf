"""Timing and tracing requests. They are labelled by route template, since paths hold user ids."""

from http import HTTPMethod, HTTPStatus
from time import perf_counter

from opentelemetry.trace import SpanKind, StatusCode, Tracer
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from callmemory.telemetry import metrics

_METHODS = frozenset(HTTPMethod.__members__)


class ObservedRequests:
    def __init__(self, app: ASGIApp, tracer: Tracer | None) -> None:
        self._app = app
        self._tracer = tracer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        reply, began = _Reply(send), perf_counter()
        try:
            if self._tracer:
                await self._traced(self._tracer, scope, receive, reply)
            else:
                await self._app(scope, receive, reply.send)
        finally:
            latency = metrics.request_seconds.labels(*_operation(scope), reply.status)
            latency.observe(perf_counter() - began)

    async def _traced(
        self, tracer: Tracer, scope: Scope, receive: Receive, reply: "_Reply"
    ) -> None:
        # Not baggage or tracestate, which can hold anything and would enter workflow history.
        carrier = {"traceparent": Headers(scope=scope).get("traceparent", "")}
        parent = TraceContextTextMapPropagator().extract(carrier)
        with tracer.start_as_current_span("request", parent, SpanKind.SERVER) as span:
            try:
                await self._app(scope, receive, reply.send)
            finally:
                method, route = _operation(scope)
                span.update_name(f"{method} {route}")
                span.set_attribute("http.request.method", method)
                span.set_attribute("http.route", route)
                span.set_attribute("http.response.status_code", reply.status)
                if reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                    span.set_status(StatusCode.ERROR)


class _Reply:
    def __init__(self, send: Send) -> None:
        self._send = send
        self.status = 500  # what the server answers if the app starts no response

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = int(message["status"])
        await self._send(message)


def _operation(scope: Scope) -> tuple[str, str]:
    method = scope["method"] if scope["method"] in _METHODS else "other"
    return method, getattr(scope.get("route"), "path_format", "unmatched")
