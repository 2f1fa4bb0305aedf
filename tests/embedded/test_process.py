import asyncio
import os
import signal
import subprocess
import sys

import psutil
import pytest

from callmemory.errors import SetupError
from workers.embedded import progress
from workers.embedded.process import ChildProcess

SLEEP = ["sleep", "60"]
DEAF = ["sh", "-c", "trap '' TERM; echo up; sleep 60"]
WORKS_FOR_A_SECOND = """
import time
end = time.monotonic() + 1
while time.monotonic() < end: pass
print("up", flush=True)
time.sleep(60)
"""

PARENT = """
import asyncio, pathlib, sys
from workers.embedded import progress
from workers.embedded.process import ChildProcess

async def main():
    child = ChildProcess("child", ["sleep", "60"], folder=pathlib.Path(sys.argv[1]))
    await child.start()
    print(child.pid, flush=True)
    await child.wait()

asyncio.run(main())
"""


async def never():
    return False


async def start_until_it_prints(child, **patience):
    async def has_printed():
        return bool(child.log.read_text())

    await child.start()
    await child.wait_until_ready(has_printed, **patience)


async def ends(pid):
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        await asyncio.sleep(0.05)
    return False


@pytest.fixture
def stranger():
    with subprocess.Popen(SLEEP, start_new_session=True) as process:
        yield process
        process.kill()


async def test_output_goes_to_the_log_and_arguments_stay_text(tmp_path):
    command = ["sh", "-c", 'echo "$WORD" "$0"; exit 3', "$(id) *"]
    child = ChildProcess("child", command, folder=tmp_path / "a b", environment={"WORD": "hello"})
    await child.start()
    assert await child.wait() == 3
    assert child.log.read_text() == "hello $(id) *\n"


async def test_stop_kill_and_start_again(tmp_path):
    child = ChildProcess("child", SLEEP, folder=tmp_path)
    await child.start()
    assert os.getsid(child.pid) == child.pid
    await child.stop()
    assert await child.wait() == -signal.SIGTERM
    await child.start()
    assert child.running
    await child.kill()
    assert await child.wait() == -signal.SIGKILL


async def test_a_child_that_ignores_the_stop_is_killed(tmp_path):
    child = ChildProcess("child", DEAF, folder=tmp_path)
    await start_until_it_prints(child)
    await child.stop(seconds=0.1)
    assert await child.wait() == -signal.SIGKILL


async def test_what_the_child_started_ends_with_it(tmp_path):
    child = ChildProcess("child", ["sh", "-c", "sleep 60 & echo $!; wait"], folder=tmp_path)
    await start_until_it_prints(child)
    await child.kill()
    assert await ends(int(child.log.read_text()))


@pytest.mark.parametrize(
    ("command", "seconds", "code"),
    [
        (["false"], 30, "process_exited"),
        (["/no/such/program"], 30, "process_exited"),
        (["sh", "-c", "kill -KILL $$"], 30, "process_crashed"),
        (SLEEP, 0.1, "process_late"),
    ],
)
async def test_a_child_that_is_never_ready_names_its_log(tmp_path, command, seconds, code):
    child = ChildProcess("child", command, folder=tmp_path)
    await child.start()
    with pytest.raises(SetupError, match=r"child\.log") as error:
        await child.wait_until_ready(never, idle_seconds=seconds)
    assert error.value.code == code
    assert not child.running


async def test_a_slow_child_is_awaited_while_it_works_and_that_is_said(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(progress, "REPORT_SECONDS", 0.2)
    child = ChildProcess("child", [sys.executable, "-c", WORKS_FOR_A_SECOND], folder=tmp_path)
    await start_until_it_prints(child, idle_seconds=0.5)
    await child.kill()
    assert "child is still starting" in capsys.readouterr().err


async def test_a_child_that_works_for_ever_is_given_up_on(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "LONGEST_SECONDS", 0.2)
    child = ChildProcess("child", ["sh", "-c", "while :; do :; done"], folder=tmp_path)
    with pytest.raises(SetupError, match=r"busy, but not ready .* wrote nothing"):
        await start_until_it_prints(child)
    assert not child.running


async def test_a_check_that_hangs_does_not_hide_a_stuck_child(tmp_path):
    child = ChildProcess("child", SLEEP, folder=tmp_path)
    await child.start()
    with pytest.raises(SetupError, match="no progress"):
        await child.wait_until_ready(asyncio.Event().wait, idle_seconds=0.1)


async def test_the_child_ends_when_its_parent_is_killed(tmp_path):
    parent = await asyncio.create_subprocess_exec(
        sys.executable, "-c", PARENT, tmp_path, stdout=subprocess.PIPE
    )
    pid = int(await parent.stdout.readline())
    assert psutil.pid_exists(pid)
    parent.kill()
    await parent.wait()
    assert await ends(pid)


@pytest.mark.parametrize(("age", "status"), [(0, -signal.SIGTERM), (60, None)])
async def test_a_leftover_is_ended_only_if_its_time_matches(tmp_path, stranger, age, status):
    created = psutil.Process(stranger.pid).create_time() - age
    (tmp_path / "child.pid").write_text(f"{stranger.pid} {created}")
    child = ChildProcess("child", ["true"], folder=tmp_path)
    await child.start()
    await child.wait()
    assert stranger.poll() == status


async def test_a_damaged_pid_file_is_ignored(tmp_path):
    (tmp_path / "child.pid").write_text("\0\0")
    child = ChildProcess("child", ["true"], folder=tmp_path)
    await child.start()
    assert await child.wait() == 0


async def test_a_folder_in_use_is_refused_and_left_running(tmp_path):
    first = ChildProcess("child", SLEEP, folder=tmp_path)
    await first.start()
    with pytest.raises(SetupError, match="already running"):
        await ChildProcess("child", SLEEP, folder=tmp_path).start()
    assert first.running
    await first.stop()
