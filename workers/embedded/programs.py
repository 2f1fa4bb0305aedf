"""Finds the servers' programs, and installs those that are missing into the user's cache."""

import asyncio
import os
import re
import shutil
import sys
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path

import platformdirs
from filelock import AsyncFileLock

from callmemory.errors import SetupError
from workers.embedded.process import ChildProcess
from workers.embedded.progress import REPORT_SECONDS, say

TEMPORAL_VERSIONS = ">=1.7,<2"
WEAVIATE_VERSION = "1.35.2"
OLDEST_GO = (1, 25)

_TEMPORAL_SETTING = "CALLMEMORY_TEMPORAL_PROGRAM"
_WEAVIATE_SETTING = "CALLMEMORY_WEAVIATE_PROGRAM"
_CONDA_INSTALLER = (sys.executable, "-P", "-X", "faulthandler", "-m", "workers.embedded.conda")


async def temporal_program(given: Path | None = None) -> Path:
    return _find("temporal", given, _TEMPORAL_SETTING) or await conda_program(
        "temporalio-cli",
        "temporal",
        versions=TEMPORAL_VERSIONS,
        remedy=f"install the Temporal CLI and put it on PATH or name it in {_TEMPORAL_SETTING}",
    )


async def weaviate_program(given: Path | None = None) -> Path:
    return _find("weaviate-server", given, _WEAVIATE_SETTING) or await _cached(
        f"weaviate-{WEAVIATE_VERSION}", "weaviate-server", _build_weaviate
    )


async def conda_program(
    package: str,
    program: str,
    *,
    versions: str = "*",
    libraries: Sequence[str] = (),
    remedy: str | None = None,
) -> Path:
    """The path of a program in a conda-forge package, which is installed on first use.

    `libraries` are packages that it needs and does not declare.
    """

    async def install(draft: Path, final: Path) -> None:
        say(f"Installing {package} from conda-forge into {final} (once).")
        await _run_installer(
            package,
            [*_CONDA_INSTALLER, draft, final, f"{package} {versions}", *libraries],
            remedy=remedy or f"install {program} and put it on PATH",
        )

    return await _cached(package, program, install)


def _find(program: str, given: Path | None, setting: str) -> Path | None:
    found = shutil.which(given.expanduser() if given else program)
    if given and not found:
        raise SetupError(
            "bad_program",
            f"{given} is not an executable file. "
            f"Set {setting} to the path of {program}, or unset it to have that installed.",
        )
    return Path(found).absolute() if found else None


def _cache() -> Path:
    return platformdirs.user_cache_path("callmemory") / "programs"


async def _cached(
    name: str, program: str, install: Callable[[Path, Path], Awaitable[None]]
) -> Path:
    """Have `install` fill a draft folder and rename it, so that half an install is never used."""
    final, draft = _cache() / name, _cache() / f"{name}.draft"
    path = final / "bin" / program
    if path.exists():
        return path
    try:
        _cache().mkdir(parents=True, exist_ok=True)
        async with AsyncFileLock(_cache() / f"{name}.lock"):
            if not path.exists():
                shutil.rmtree(draft, ignore_errors=True)
                await install(draft, final)
                shutil.rmtree(final, ignore_errors=True)
                draft.rename(final)
    except OSError as error:
        raise SetupError(
            "install_failed",
            f"Cannot install {program} into {_cache()}: {error.strerror}. "
            f"Make that folder writable, or put {program} on PATH.",
        ) from None
    return path


async def _build_weaviate(draft: Path, final: Path) -> None:
    remedy = f"put a weaviate-server on PATH or name it in {_WEAVIATE_SETTING}"
    go = await _recent_go() or await conda_program(
        "go-nocgo", "go", versions=">={}.{}".format(*OLDEST_GO), remedy=remedy
    )
    say(f"Building Weaviate {WEAVIATE_VERSION} with Go into {final} (once, about 4 minutes).")
    package = f"github.com/weaviate/weaviate/cmd/weaviate-server@v{WEAVIATE_VERSION}"
    # Each Go knows its own root and this machine's platform; the shell may describe others.
    environment = {k: v for k, v in os.environ.items() if k not in {"GOROOT", "GOOS", "GOARCH"}}
    await _run_installer(
        "weaviate",
        [go, "install", "-v", package],
        environment=environment | {"CGO_ENABLED": "0", "GOBIN": str(draft / "bin")},
        remedy=remedy,
    )


async def _recent_go() -> Path | None:
    if not (go := shutil.which("go")):
        return None
    child = await asyncio.create_subprocess_exec(go, "version", stdout=asyncio.subprocess.PIPE)
    output, _ = await child.communicate()
    version = re.search(rb"go(\d+)\.(\d+)", output)
    return Path(go) if version and (int(version[1]), int(version[2])) >= OLDEST_GO else None


async def _run_installer(
    name: str,
    command: Sequence[str | Path],
    *,
    remedy: str,
    environment: Mapping[str, str] | None = None,
) -> None:
    installer = ChildProcess(f"install-{name}", command, folder=_cache(), environment=environment)
    installer.log.unlink(missing_ok=True)
    progress = asyncio.create_task(_show_progress(installer.log))
    try:
        await installer.run()
    except SetupError as error:
        advice = (
            "Check the network and try again" if error.code == "process_exited" else "Try again"
        )
        raise SetupError("install_failed", f"{error}\n{advice}, or {remedy}.") from None
    finally:
        progress.cancel()


async def _show_progress(log: Path) -> None:
    started = time.monotonic()
    while True:
        await asyncio.sleep(REPORT_SECONDS)
        lines = (await asyncio.to_thread(log.read_text, errors="replace")).splitlines()
        say(f"  {time.monotonic() - started:3.0f} s  {lines[-1] if lines else 'working'}")
