"""`callmemory dev` as a user runs it: Ctrl-C stops everything, and kill -9 loses nothing."""

import asyncio
import signal
import sys
from pathlib import Path

import psutil

from tests.support.stack import Api, caller, eventually

CALLMEMORY = Path(sys.executable).with_name("callmemory")


async def command(*arguments):
    pipe = asyncio.subprocess.PIPE
    return await asyncio.create_subprocess_exec(CALLMEMORY, *arguments, stdout=pipe, stderr=pipe)


async def start_dev(data, key):
    dev = await command("dev", "--data", data, "--port", "0")
    first_line = (await asyncio.wait_for(dev.stdout.readline(), 180)).decode()
    assert first_line, await dev.stderr.read()
    return dev, Api(first_line.split()[-1].removesuffix("/docs"), key, "acme")


async def test_dev_survives_a_kill_and_stops_on_ctrl_c(tmp_path):
    creating = await command(
        "keys",
        "create",
        "--data",
        tmp_path,
        "--tenant",
        "acme",
        "--role",
        "voice",
        "--role",
        "data",
    )
    (key,) = (await creating.communicate())[0].decode().split()

    dev, api = await start_dev(tmp_path, key)
    try:
        assert (await api.http.get("/readyz")).status_code == 200
        second = await command("dev", "--data", tmp_path, "--port", "0")
        assert b"is running on" in (await second.communicate())[1]
        await api.start("ana", call_id="c1")
        await api.say("c1", caller("I have a cat."))
    finally:
        dev.kill()
        await dev.wait()
        await api.http.aclose()

    dev, api = await start_dev(tmp_path, key)
    try:
        children = psutil.Process(dev.pid).children()
        assert all(child.nice() == psutil.Process(dev.pid).nice() for child in children)
        assert (await api.finish("c1"))["status"] == "done"
        assert await api.texts("ana") == ["I have a cat"]
    finally:
        await api.http.aclose()
        dev.send_signal(signal.SIGINT)
    assert await dev.wait() == 0
    assert len(children) == 2

    async def are_gone():
        return not any(child.is_running() for child in children)

    await eventually(are_gone)
