"""After a rotation everything opens with the new key alone, and nothing with the old."""

import json
import sqlite3
from contextlib import aclosing, closing

import pytest

from callmemory.crypto import MasterKeys
from callmemory.errors import SetupError
from gateway.dev import folder_lock
from tests.cli.commands import callmemory
from tests.support.stack import Api

AUDIO = b"RIFF" * 1_000


async def fill(api, receipt_file):
    """Gives the id of a call with a recording."""
    call_id = (await api.start("ana"))["call_id"]
    await api.request("PUT", f"/v1/calls/{call_id}/audio", content=AUDIO)
    await api.say(call_id, "I live in Leeds.")
    await api.finish(call_id)
    receipt_file.write_text(json.dumps(await api.delete("ben")))
    return call_id


async def assert_all_is_there(stack, key, call_id):
    api = Api(stack.url, key, None)
    async with aclosing(api.http):
        assert "Leeds" in (await api.recall("ana", "where do they live?"))["text"]
        transcripts = [call["transcript"] for call in (await api.export("ana"))["calls"]]
        assert [turn["text"] for (turn,) in transcripts] == ["I live in Leeds."]
        assert (await api.http.get(f"/v1/calls/{call_id}/audio")).content == AUDIO


def assert_opens_nothing(key, data):
    with closing(sqlite3.connect(data / "records.db")) as records:
        for table in ("profiles", "calls", "root_keys"):
            rows = records.execute(f"SELECT wrapped_key, id FROM {table}").fetchall()
            assert rows
            for row in rows:
                with pytest.raises(SetupError):
                    MasterKeys.parse(key).unwrap(*row)


async def test_a_key_file_is_rotated_even_after_an_interruption(new_stack, tmp_path):
    data, receipt = tmp_path / "data", tmp_path / "receipt.json"
    rotate, file = ("master-key", "rotate", "--data", data), data / "master.key"
    async with new_stack(data=data) as stack:
        api = await stack.api()
        call_id = await fill(api, receipt)
    old = file.read_text().strip()

    lock = folder_lock(data)
    assert "Stop it first" in await callmemory(*rotate, status=1)
    lock.release()
    assert file.read_text().split() == [old]

    with closing(sqlite3.connect(data / "records.db")) as records:
        records.execute(
            "CREATE TRIGGER fault BEFORE UPDATE ON calls BEGIN SELECT RAISE(ABORT, ''); END"
        )
        await callmemory(*rotate, status=1)
        records.execute("DROP TRIGGER fault")
    new, kept = file.read_text().split()
    assert kept == old

    assert "interrupted" in await callmemory(*rotate)
    assert file.read_text().split() == [new]
    assert_opens_nothing(old, data)
    await callmemory(*rotate)
    assert_opens_nothing(new, data)
    async with new_stack(data=data) as stack:
        await assert_all_is_there(stack, api.key, call_id)
    await callmemory("receipt", "verify", receipt, "--data", data)
    await callmemory("audit", "verify", "--data", data)
    assert "in the ledger: 1" in await callmemory("deletions", "replay", "--data", data)


async def test_a_key_in_the_environment_is_rotated_beside_the_services(new_stack, tmp_path):
    data, receipt = tmp_path / "data", tmp_path / "receipt.json"
    old, new = [(await callmemory("master-key", "generate")).strip() for _ in range(2)]

    def given(keys):
        return {"CALLMEMORY_DATA": str(data), "CALLMEMORY_MASTER_KEY": keys}

    async with new_stack(data=data, master_key=old) as stack:
        api = await stack.api()
        call_id = await fill(api, receipt)
    assert "NEW,OLD" in await callmemory("master-key", "rotate", env=given(old), status=1)

    async with new_stack(data=data, master_key=f"{new},{old}") as stack:
        assert "key: 3." in await callmemory("master-key", "rotate", env=given(f"{new},{old}"))
        await assert_all_is_there(stack, api.key, call_id)

    async with new_stack(data=data, master_key=new) as stack:
        await assert_all_is_there(stack, api.key, call_id)
    await callmemory("receipt", "verify", receipt, env=given(new))
    await callmemory("audit", "verify", env=given(new))
    assert "was not given" in await callmemory("audit", "verify", env=given(old), status=1)
    assert_opens_nothing(old, data)
