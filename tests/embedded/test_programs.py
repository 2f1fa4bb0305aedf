import asyncio
import os

import pytest

from callmemory.errors import SetupError
from workers.embedded.programs import temporal_program, weaviate_program
from workers.embedded.temporal import TemporalServer
from workers.embedded.weaviate import WeaviateServer

# Stands in for the compiler, which takes minutes. It leaves a program behind even when it fails.
GO = """
[ "$1" = version ] && echo "go version go1.25.0" && exit
PATH=/usr/bin:/bin
mkdir -p "$GOBIN" && touch "$GOBIN/weaviate-server"
exit "$GO_STATUS"
"""

# Stands in for py-rattler, whose threads crash a shutdown only now and then. This always does.
RATTLER = """
import atexit, os, pathlib, resource, signal

def crash():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.kill(os.getpid(), signal.SIGSEGV)

atexit.register(crash)

class VirtualPackage:
    detect = list

async def solve(*_, **__):
    {solving}

async def install(records, prefix, **_):
    pathlib.Path(prefix, "bin").mkdir(parents=True)
    pathlib.Path(prefix, "bin/temporal").touch()
"""


def write_program(path, script):
    path.write_text(f"#!/bin/sh\n{script}")
    path.chmod(0o755)
    return path


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    """A home with an empty cache, which is also all of PATH."""
    for variable in "HOME", "XDG_CACHE_HOME", "PATH":
        monkeypatch.setenv(variable, str(tmp_path))
    return tmp_path


@pytest.fixture
def install_temporal(bare_machine, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(bare_machine))

    def install_temporal(solving):
        (bare_machine / "rattler.py").write_text(RATTLER.format(solving=solving))
        return temporal_program()

    return install_temporal


async def test_a_finished_install_is_not_lost_to_a_crash_at_shutdown(install_temporal):
    assert (await install_temporal("pass")).exists()


async def test_a_failed_download_is_not_hidden_by_a_crash_at_shutdown(
    install_temporal, bare_machine
):
    with pytest.raises(SetupError, match=r"status 1.*\nCheck the network"):
        await install_temporal("raise OSError('no route')")
    assert "no route" in next(bare_machine.rglob("install-*.log")).read_text()


async def test_a_crash_names_its_signal_and_does_not_blame_the_network(install_temporal):
    with pytest.raises(SetupError, match=r"ended by SIGSEGV\. See .*\nTry again"):
        await install_temporal("crash()")


@pytest.mark.parametrize("name", ["missing", "folder", "text"])
@pytest.mark.parametrize("server", [TemporalServer, WeaviateServer])
async def test_a_bad_program_path_names_the_setting(tmp_path, server, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "text").touch()
    with pytest.raises(SetupError, match=f"CALLMEMORY_{server.name.upper()}_PROGRAM"):
        await server(tmp_path / "state", program=tmp_path / name).start()


async def test_a_program_that_is_no_server_names_the_log(tmp_path):
    program = write_program(tmp_path / "other", "echo unknown flag; exit 2")
    with pytest.raises(SetupError, match=r"status 2 .*temporal\.log"):
        await TemporalServer(tmp_path, program=program).start()
    assert (tmp_path / "temporal.log").read_text() == "unknown flag\n"


async def test_a_damaged_file_of_ports_and_secrets_is_named(tmp_path):
    (tmp_path / "weaviate.json").write_text("{")
    with pytest.raises(SetupError, match=r"weaviate\.json is damaged"):
        await WeaviateServer(tmp_path).start()


async def test_a_given_program_comes_before_the_one_on_path(bare_machine):
    on_path = write_program(bare_machine / "temporal", "")
    given = write_program(bare_machine / "mine", "")
    assert await temporal_program() == on_path
    assert await temporal_program(given) == given


async def test_a_failed_build_is_not_used_and_racing_starts_build_once(
    bare_machine, monkeypatch, capsys
):
    write_program(bare_machine / "go", GO)
    monkeypatch.setenv("GO_STATUS", "1")
    with pytest.raises(SetupError, match=r"weaviate\.log\n.*CALLMEMORY_WEAVIATE_PROGRAM"):
        await weaviate_program()
    capsys.readouterr()

    monkeypatch.setenv("GO_STATUS", "0")
    first, second = await asyncio.gather(weaviate_program(), weaviate_program())
    assert first == second
    assert first.is_relative_to(bare_machine)
    assert os.access(first, os.R_OK)
    assert capsys.readouterr().err.count("Building Weaviate") == 1


async def test_a_cache_that_cannot_be_written_is_named(bare_machine, monkeypatch):
    (bare_machine / "file").touch()
    for variable in "HOME", "XDG_CACHE_HOME":
        monkeypatch.setenv(variable, str(bare_machine / "file"))
    with pytest.raises(SetupError, match="Make that folder writable"):
        await temporal_program()
