"""The connection to Temporal: a local server, a cluster, or Temporal Cloud."""

from dataclasses import replace
from pathlib import Path

from temporalio.client import Client
from temporalio.converter import DataConverter
from temporalio.service import TLSConfig

from callmemory.errors import SetupError
from callmemory.settings import Settings
from workers.failures import ContentFreeFailures

DATA_CONVERTER = replace(DataConverter.default, failure_converter_class=ContentFreeFailures)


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
        lazy=lazy,
    )


def _tls(settings: Settings) -> TLSConfig | bool:
    files = (settings.temporal_tls_ca, settings.temporal_tls_cert, settings.temporal_tls_key)
    if not any(files):
        return settings.temporal_tls or bool(settings.temporal_api_key)
    ca, cert, key = map(_read, files)
    return TLSConfig(server_root_ca_cert=ca, client_cert=cert, client_private_key=key)


def _read(file: Path | None) -> bytes | None:
    try:
        return file.read_bytes() if file else None
    except OSError as error:
        raise SetupError("bad_setting", f"Cannot read {file}: {error.strerror}.") from None
