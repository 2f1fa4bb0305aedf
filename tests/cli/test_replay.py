"""A restored backup brings deleted things back, and the ledger takes them away again."""

import sqlite3
from contextlib import closing

import pytest

from tests.cli.commands import callmemory, data_of
from tests.support.stack import Api, unique
from workflows.names import deletion_workflow_id


def copy_database(source, target):
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


async def workflows_end(stack, deletions):
    """A workflow outlasts its receipt by a moment, and a replay would join it."""
    for deletion in deletions:
        workflow_id = deletion_workflow_id(deletion["deletion_id"])
        await stack.temporal.get_workflow_handle(workflow_id).result()


async def test_deletions_are_applied_again_after_a_restore(new_stack, tmp_path):
    data, backup = tmp_path / "data", tmp_path / "backup.db"
    replay = ("deletions", "replay", "--data", data)
    async with new_stack(data=data) as stack:
        api = await stack.api()
        await api.call("ana", "I have a cabin in Tahoe.", "I'm vegetarian.")
        await api.call("ben", "I live in Leeds.")
        copy_database(data / "records.db", backup)
        deletions = [await api.delete("ana", "topic", about="the cabin"), await api.delete("ben")]
        await workflows_end(stack, deletions)
    copy_database(backup, data / "records.db")

    async with new_stack(data=data) as stack:
        api = Api(stack.url, api.key, api.tenant)
        assert await api.texts("ana") == ["I have a cabin in Tahoe", "I'm vegetarian"]
        assert await api.texts("ben") == ["I live in Leeds"]
        await api.http.aclose()
    assert "Applied again: 2" in await callmemory(*replay)

    async with new_stack(data=data) as stack:
        api = Api(stack.url, api.key, api.tenant)
        assert (await api.texts("ana"), await api.texts("ben")) == (["I'm vegetarian"], [])
        for before in deletions:
            receipt = (await api.deletion(before["deletion_id"]))["receipt"]
            assert receipt["completed_at"] > before["receipt"]["completed_at"]
            assert receipt["destroyed"]["memories"] == 1
        assert "cabin" not in str(await api.export("ana"))
        assert "Applied again: 0" in await callmemory(*replay)

        await workflows_end(stack, deletions)
        await api.request("PUT", "/v1/users/ana/hold")
        waited = await callmemory(*replay, "--all", "--wait", "--ledger", data / "ledger", status=3)
        assert f"{deletions[0]['deletion_id']}  parked" in waited
        assert f"{deletions[1]['deletion_id']}  done" in waited
        await api.http.aclose()


async def test_refusals_and_holds_are_restored_as_they_last_stood(new_stack, tmp_path):
    data, backup = tmp_path / "data", tmp_path / "backup.db"
    async with new_stack(data=data) as stack:
        api = await stack.api()
        await api.add("ana", "Owns a cabin")
        await api.request("PUT", "/v1/users/ben/hold")
        refused = await api.request("PUT", "/v1/users/cai/consent", {"memory": False})
        await workflows_end(stack, [await api.deletion(refused["deletion_id"])])
        copy_database(data / "records.db", backup)
        await api.request("PUT", "/v1/users/ana/hold")
        await api.request("PUT", "/v1/users/ana/consent", {"memory": False})
        await api.request("DELETE", "/v1/users/ben/hold")
        await api.request("PUT", "/v1/users/cai/consent", {"memory": True})
    copy_database(backup, data / "records.db")
    assert "Restored: 4" in await callmemory("deletions", "replay", "--data", data)
    assert "Restored: 0" in await callmemory("deletions", "replay", "--data", data)

    async with new_stack(data=data) as stack:
        api = Api(stack.url, api.key, api.tenant)
        ana, ben = await api.export("ana"), await api.export("ben")
        assert (bool(ana["held_since"]), ana["consent"]["memory"]) == (True, False)
        assert (await api.recall("ana"))["text"] == ""
        assert ben["held_since"] is None
        assert await api.add("cai", "Owns a van")
        await api.http.aclose()


async def test_unfinished_deletions_are_restored_as_they_last_stood(new_stack, tmp_path):
    data, backup = tmp_path / "data", tmp_path / "backup.db"
    queue = unique("queue")  # The same for both, since the workflows outlive the restore.
    users = ("waiting", "held", "cancelled", "cancelled-since")

    async def deletion_of(user):
        (deletion,) = (await api.export(user))["deletions"]
        return deletion

    async def cancel(user):
        await api.post(f"/v1/deletions/{(await deletion_of(user))['deletion_id']}/cancel")

    async with new_stack(data=data, task_queue=queue) as stack:
        api = await stack.api()
        for user in users:
            await api.add(user, "Owns a cabin")
        await api.call("cancelled-since", "Please forget my cabin.")
        copy_database(data / "records.db", backup)
        for user in ("waiting", "cancelled"):
            await api.call(user, "Please forget my cabin.")
        await cancel("cancelled")
        await cancel("cancelled-since")
        await api.request("PUT", "/v1/users/held/hold")
        await api.post("/v1/deletions", {"user_id": "held", "scope": "user"})
        spoken = (await deletion_of("waiting"))["spoken"]
    copy_database(backup, data / "records.db")
    replay = ("deletions", "replay", "--data", data)
    told = await callmemory(*replay)
    assert "Applied again: 2" in told
    assert "Cancelled again: 2" in told
    told = await callmemory(*replay)
    assert "Applied again: 0" in told
    assert "Cancelled" not in told

    async with new_stack(data=data, task_queue=queue) as stack:
        api = Api(stack.url, api.key, api.tenant)
        statuses = [(await deletion_of(user))["status"] for user in users]
        assert statuses == ["waiting", "held", "cancelled", "cancelled"]
        assert [len(await api.texts(user)) for user in users] == [0, 0, 1, 1]
        assert (await deletion_of("waiting"))["spoken"] == spoken
        await cancel("waiting")
        assert await api.texts("waiting") == ["Owns a cabin"]
        await api.request("DELETE", "/v1/users/held/hold")
        done = await api.deletion((await deletion_of("held"))["deletion_id"])
        assert done["receipt"]["destroyed"]["memories"] == 1
        await api.http.aclose()


@pytest.mark.parametrize("location", ["{}/typo", "file://{}/typo", "{}", ""])
async def test_a_mistyped_ledger_is_an_error(embedded_stack, tmp_path, location):
    ledger = ("--ledger", location.format(tmp_path))
    told = await callmemory("deletions", "replay", *ledger, *data_of(embedded_stack), status=1)
    assert "There is no ledger" in told or "There are no deletions" in told
    assert not list(tmp_path.iterdir())
