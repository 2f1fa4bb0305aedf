"""The demo, as a process of its own."""

import asyncio
import os
import re
import signal
from contextlib import aclosing

import pytest

from callmemory.errors import CallMemoryError
from gateway.demo import erased_caller
from gateway.demo.backend import Backend
from tests.cli.commands import spawn
from tests.support.stack import Api


@pytest.mark.servers
async def test_the_demo_tells_its_story_and_stays_until_ctrl_c(tmp_path):
    real, scratch = tmp_path / "real", tmp_path / "scratch"
    scratch.mkdir()
    production = {
        "CALLMEMORY_DATA": str(real),
        "callmemory_database_url": f"sqlite:///{real}.db",
        "CALLMEMORY_AUDIO_URL": str(real),
        "CALLMEMORY_LEDGER_URL": str(real),
    }
    environment = os.environ | production | {"TMPDIR": str(scratch), "COLUMNS": "80"}
    demo = await spawn("demo", "--keep", env=environment)
    try:
        shown = (await asyncio.wait_for(demo.stdout.readuntil(b"Ctrl-C"), 240)).decode()
        api = Api(re.search(r"(\S+)/console", shown)[1], re.search(r"cmk_\w+", shown)[0], None)
        async with aclosing(api.http):
            assert any(memory["revisions"] for memory in await api.memories("maya"))
            assert (await api.export("tomas"))["deletions"][0]["status"] == "held"
    finally:
        if demo.returncode is None:
            demo.send_signal(signal.SIGINT)
        await demo.communicate()

    assert demo.returncode == 0
    for sight in (
        "[CARD]",
        "<caller_memory>",
        "overdue",
        "replaced",
        "forgotten",
        "valid",
        "builtin",
    ):
        assert sight in shown
    assert all(len(line) <= 80 for line in shown.splitlines() if str(scratch) not in line)
    assert list(tmp_path.iterdir()) == [scratch]
    assert not list(scratch.glob("callmemory-demo-*"))


async def test_the_demo_fails_when_the_stack_does_not_do_what_it_tells_of(embedded_stack):
    api = await embedded_stack.api(policy={"authoritative_tools": []})
    with pytest.raises(CallMemoryError, match="expected a memory with 'Lisbon'"):
        await erased_caller.tell(Backend(api.http))
