"""How a command that is given the folder of a running `dev` finds the servers inside it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from callmemory.settings import Settings

_FILE = "dev.json"
_TEMPORAL = ("temporal_address", "temporal_namespace", "task_queue")
_WEAVIATE = ("index", "weaviate_url", "weaviate_grpc_address", "weaviate_collection")


@contextmanager
def announced(data: Path, given: Settings, running: Settings) -> Iterator[None]:
    """Lists the servers that `dev` started. Outside ones are left out, with their secrets."""
    found = {"embedding_model": running.embedding_model}
    if given.temporal_address is None:
        found |= {name: getattr(running, name) for name in _TEMPORAL}
    if given.weaviate_url is None and running.weaviate_url and running.weaviate_api_key:
        found |= {name: getattr(running, name) for name in _WEAVIATE}
        found["weaviate_api_key"] = running.weaviate_api_key.get_secret_value()
    file = data / _FILE
    draft = file.with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_text(json.dumps({"pid": os.getpid(), "settings": found}))
    draft.replace(file)
    try:
        yield
    finally:
        file.unlink(missing_ok=True)


def settings_beside_dev(data: Path | None) -> Settings:
    """Settings that the environment leaves unset come from the `dev` running on the folder."""
    settings = Settings.load(data)
    if settings.data is None or not (file := settings.data / _FILE).is_file():
        return settings
    dev = json.loads(file.read_text())
    if not psutil.pid_exists(dev["pid"]):
        return settings
    unset = dev["settings"].keys() - settings.model_fields_set
    return Settings.load(data, **{name: dev["settings"][name] for name in unset})
