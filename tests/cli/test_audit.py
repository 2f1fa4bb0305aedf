"""`audit list`, and `audit verify` against real edits in SQL."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.cli.commands import as_client, callmemory


@pytest.fixture
async def data(tmp_path):
    for tenant in ("acme", "acme", "acme", "acme", "other"):
        await callmemory("keys", "create", "--data", tmp_path, "--tenant", tenant, "--role", "data")
    return tmp_path


@pytest.mark.parametrize(
    ("statements", "finding"),
    [
        (["UPDATE audit_entries SET actor = 'x' WHERE {} AND number = 2"], "entry 2 was edited"),
        (["DELETE FROM audit_entries WHERE {} AND number = 2"], "entry 2 is missing"),
        (["DELETE FROM audit_entries WHERE {} AND number > 2"], "entries 3-4 are missing"),
        (
            ["DELETE FROM audit_entries WHERE {}", "DELETE FROM audit_heads WHERE {}"],
            "the mark of the log's end is missing",
        ),
    ],
)
async def test_a_change_to_the_log_is_named(data, statements, finding):
    verify = ("audit", "verify", "--data", data)
    assert "acme: intact, up to entry 4" in await callmemory(*verify)
    with closing(sqlite3.connect(data / "records.db")) as records, records:
        for statement in statements:
            records.execute(
                statement.format("tenant_id = (SELECT id FROM tenants WHERE name = 'acme')")
            )
    assert f"acme: {finding}" in await callmemory(*verify, status=1)
    assert await callmemory(*verify, "--tenant", "other") == "other: intact, up to entry 1\n"


@pytest.mark.parametrize("command", ["audit verify", "receipt key", "master-key rotate"])
async def test_a_mistyped_folder_is_not_taken_for_a_new_installation(tmp_path, command):
    told = await callmemory(*command.split(), "--data", tmp_path / "typo", status=1)
    assert "holds no callmemory records" in told
    assert not (tmp_path / "typo").exists()


async def test_the_log_is_listed_by_user_and_date(api):
    async def listed(*options, status=0):
        return await callmemory("audit", "list", *options, env=as_client(api), status=status)

    async def actions(*options):
        return [json.loads(line)["action"] for line in (await listed(*options)).splitlines()]

    for user in ("ana", "ben"):
        await api.add(user, "Has a cat")
    await api.recall("ana")
    added, recalled = map(json.loads, (await listed("--user", "ana")).splitlines())
    assert (added["action"], recalled["action"]) == ("memories.added", "memories.recalled")
    about_ana = ("--subject", added["subject"])
    assert await actions(*about_ana, "--since", recalled["at"]) == ["memories.recalled"]
    assert await actions(*about_ana, "--until", recalled["at"]) == ["memories.added"]
    assert await actions("--until", "10 March 2020") == []
    assert "more than one day" in await listed("--since", "01/02/2026", status=2)
    assert "not both" in await listed(*about_ana, "--user", "ana", status=1)
