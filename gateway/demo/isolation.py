"""A temporary folder and environment, so that the demo never reaches the user's own stores."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

import typer

from gateway.cli.running import err

# An allowlist, so that a setting added later cannot lead the demo to a real store.
_KEPT_VARIABLES = (
    "CALLMEMORY_INDEX",
    "CALLMEMORY_EXTRACTOR",
    "CALLMEMORY_CLAUDE_*",
    "CALLMEMORY_OPENAI_*",
    "CALLMEMORY_EMBEDDING_MODEL",
    "CALLMEMORY_LOG_LEVEL",
    "CALLMEMORY_*_PROGRAM",
)
# The servers have only just started, perhaps on a busy laptop.
_LONG_DEADLINES = {
    "CALLMEMORY_PREPARE_DEADLINE_MS": "20000",
    "CALLMEMORY_RECALL_DEADLINE_MS": "10000",
}


def isolate_environment() -> None:
    """For this process, and so for the worker that it starts."""
    for variable in list(os.environ):
        name = variable.upper()  # Settings are read in any letter case.
        is_kept = any(fnmatchcase(name, pattern) for pattern in _KEPT_VARIABLES)
        if name.startswith(("CALLMEMORY_", "OTEL_")) and not is_kept:
            del os.environ[variable]
    os.environ.update(_LONG_DEADLINES)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """Removed at the end or on Ctrl-C. After a failure it stays, for the logs in it."""
    folder = Path(tempfile.mkdtemp(prefix="callmemory-demo-"))
    try:
        yield folder
    except (typer.Exit, KeyboardInterrupt, SystemExit):  # A closed pipe raises SystemExit.
        shutil.rmtree(folder)
        raise
    else:
        shutil.rmtree(folder)
    finally:
        if folder.exists():
            err.print(f"The demo's logs are in {folder}.")
