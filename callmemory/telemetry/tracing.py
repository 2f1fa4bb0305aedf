"""OpenTelemetry traces, when the standard variables ask for them. Spans hold no content."""

import logging
import os
from collections.abc import Sequence
from functools import cache

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter, SpanExportResult
from opentelemetry.trace import Status, Tracer

logger = logging.getLogger(__name__)

_PROTOCOL = "http/protobuf"
_ATTRIBUTES = frozenset(
    {
        "http.request.method",
        "http.response.status_code",
        "http.route",
        "temporalActivityID",
        "temporalRunID",
        "temporalWorkflowID",
    }
)


@cache
def tracer() -> Tracer | None:
    """Its provider is not made the global one, so no library adds spans of its own."""
    if not _otlp_option("ENDPOINT") or os.environ.get("OTEL_TRACES_EXPORTER") == "none":
        return None
    if (_otlp_option("PROTOCOL") or _PROTOCOL) != _PROTOCOL:
        logger.warning("No traces are sent: OTEL_EXPORTER_OTLP_PROTOCOL must be %s", _PROTOCOL)
        return None
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

    name = os.environ.get("OTEL_SERVICE_NAME") or "callmemory"
    provider = TracerProvider(resource=Resource.create({"service.name": name}))
    provider.add_span_processor(BatchSpanProcessor(_ContentFreeExporter(OTLPSpanExporter())))
    return provider.get_tracer("callmemory")


def _otlp_option(name: str) -> str | None:
    option = os.environ.get
    return option(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or option(f"OTEL_EXPORTER_OTLP_{name}")


class _ContentFreeExporter(SpanExporter):
    def __init__(self, exporter: SpanExporter) -> None:
        self._exporter = exporter

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        return self._exporter.export([_content_free(span) for span in spans])

    def shutdown(self) -> None:
        self._exporter.shutdown()


def _content_free(span: ReadableSpan) -> ReadableSpan:
    """An exception's text is in the span's events and status. Only its type is kept."""
    attributes = {k: v for k, v in (span.attributes or {}).items() if k in _ATTRIBUTES}
    for event in span.events:
        if kind := (event.attributes or {}).get("exception.type"):
            attributes["error.type"] = kind
    return ReadableSpan(
        name=span.name,
        context=span.context,
        parent=span.parent,
        resource=span.resource,
        attributes=attributes,
        links=span.links,
        kind=span.kind,
        status=Status(span.status.status_code),
        start_time=span.start_time,
        end_time=span.end_time,
        instrumentation_scope=span.instrumentation_scope,
    )
