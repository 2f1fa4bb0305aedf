"""The connection to Temporal: a local server, a cluster, or Temporal Cloud."""

import logging
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from temporalio.api.errordetails.v1 import NamespaceNotFoundFailure
from temporalio.client import Client
from temporalio.contrib.opentelemetry import TracingInterceptor
from temporalio.converter import DataConverter
from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig
from temporalio.service import RPCError, RPCStatusCode, TLSConfig

from callmemory.errors import SetupError
from callmemory.settings import Settings
from callmemory.telemetry.tracing import tracer
from workers.failures import ContentFreeFailures

DATA_CONVERTER = replace(DataConverter.default, failure_converter_class=ContentFreeFailures)
_REFUSALS = (RPCStatusCode.UNAUTHENTICATED, RPCStatusCode.PERMISSION_DENIED)
_REFUSED_AT_CONNECTION = re.compile("Unauthenticated|PermissionDenied")


async def connect(settings: Settings, *, lazy: bool = False) -> Client:
    """A lazy client connects when it is first used, so it can be made while Temporal is down."""
    if settings.temporal_address is None:
        raise SetupError(
            "missing_setting", "Set CALLMEMORY_TEMPORAL_ADDRESS, or use `callmemory dev`."
        )
    return await Client.connect(
        settings.temporal_address,
        namespace=settings.temporal_namespace,
        api_key=settings.temporal_api_key.get_secret_value() if settings.temporal_api_key else None,
        tls=_tls(settings),
        data_converter=DATA_CONVERTER,
        interceptors=[TracingInterceptor(tracer())] if tracer() else [],  # workers inherit them
        runtime=_runtime(),
        lazy=lazy,
    )


def setup_fault(error: Exception, settings: Settings) -> SetupError | None:
    """The cause, if this failure is one that no wait will mend."""
    status = error.status if isinstance(error, RPCError) else None
    # A refused first connection is a RuntimeError, which gives the status only in its text.
    if status in _REFUSALS or (status is None and _REFUSED_AT_CONNECTION.search(str(error))):
        remedy = "Check CALLMEMORY_TEMPORAL_API_KEY and CALLMEMORY_TEMPORAL_NAMESPACE."
        return SetupError("temporal_refused", f"Temporal refused the credentials. {remedy}")
    details = error.grpc_status.details if isinstance(error, RPCError) else ()
    if any(detail.Is(NamespaceNotFoundFailure.DESCRIPTOR) for detail in details):
        remedy = "Create it, or set CALLMEMORY_TEMPORAL_NAMESPACE."
        message = f"There is no namespace {settings.temporal_namespace}. {remedy}"
        return SetupError("unknown_namespace", message)
    return None


@cache
def _runtime() -> Runtime:
    """The SDK's Rust core would otherwise print its own lines, with whatever their fields hold."""
    forwarding = LogForwardingConfig(
        logging.getLogger("temporalio"),
        prepend_target_on_message=False,
        append_log_fields_to_message=False,
    )
    logs = replace(LoggingConfig.default, forwarding=forwarding)
    return Runtime(telemetry=TelemetryConfig(logging=logs))


def _tls(settings: Settings) -> TLSConfig | bool:
    files = (settings.temporal_tls_ca, settings.temporal_tls_cert, settings.temporal_tls_key)
    if not any(files):
        return settings.temporal_tls or bool(settings.temporal_api_key)
    if bool(settings.temporal_tls_cert) != bool(settings.temporal_tls_key):
        raise SetupError(
            "bad_setting", "Set both CALLMEMORY_TEMPORAL_TLS_CERT and CALLMEMORY_TEMPORAL_TLS_KEY."
        )
    ca, cert, key = map(_read, files)
    return TLSConfig(server_root_ca_cert=ca, client_cert=cert, client_private_key=key)


def _read(file: Path | None) -> bytes | None:
    try:
        return file.read_bytes() if file else None
    except OSError as error:
        raise SetupError("bad_setting", f"Cannot read {file}: {error.strerror}.") from None
