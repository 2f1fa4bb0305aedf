"""Deletions, holds, exports and receipts from the command line."""

import asyncio
import json
import re
from functools import partial

import pytest

from tests.cli.commands import as_client, callmemory, data_of


@pytest.fixture
def command(quick_api):
    return partial(callmemory, env=as_client(quick_api))


async def test_a_deletion_is_previewed_asked_about_and_followed(command, quick_api, tmp_path):
    await quick_api.add("ana", "I have a cabin \x1b[2Jin Tahoe", "I am vegetarian")
    start = ("deletions", "start", "--user", "ana", "--about", "the cabin")

    for answer in ("n\n", ""):
        asked = await command(*start, typed=answer, status=1)
        assert "User: ana" in asked
        assert "I have a cabin" in asked
        assert "vegetarian" not in asked.partition("These stay")[0]
        assert "\x1b" not in asked
    assert len(await quick_api.texts("ana")) == 2

    done = await command(*start, "--receipt", tmp_path / "receipt.json", typed="y\n")
    steps = re.findall(r"^  (\w+) +done$", done, re.MULTILINE)
    signed = json.loads((tmp_path / "receipt.json").read_text())
    deletion = await quick_api.deletion(signed["deletion_id"])
    assert (steps, signed) == (deletion["finished_steps"], deletion["receipt"])
    assert await quick_api.texts("ana") == ["I am vegetarian"]


async def test_a_preview_that_goes_stale_is_shown_and_asked_about_again(
    command, quick_api, monkeypatch
):
    await quick_api.add("ana", "Has a dog")
    loop, late = asyncio.get_running_loop(), ["Has a guide dog"]

    def confirm(*_, **__):
        if late:
            adding = quick_api.add("ana", late.pop(), reconcile=False)
            asyncio.run_coroutine_threadsafe(adding, loop).result()

    monkeypatch.setattr("typer.confirm", confirm)
    output = await command("deletions", "start", "--user", "ana", "--about", "dog")
    first, _, second = output.partition("has changed")
    assert ("guide dog" in first, "guide dog" in second) == (False, True)
    assert await quick_api.texts("ana") == []


async def test_each_option_narrows_the_deletion(command, quick_api):
    delete = partial(command, "deletions", "start", "--yes")
    call = await quick_api.call("ana", "I have a boat.")
    van, _ = await quick_api.add("ana", "I own a van", "I live in Leeds")
    guest = (await quick_api.call(None, "I have a dog."))["caller"]["guest_token"]

    await delete("--user", "ana", "--class", "Transcript")
    assert (await quick_api.export("ana"))["calls"][0]["transcript"] is None
    assert len(await quick_api.texts("ana")) == 3
    await delete("--call", call["call_id"])
    await delete("--user", "ana", "--memory", van["id"])
    assert await quick_api.texts("ana") == ["I live in Leeds"]
    assert "I have a dog" in await delete("--guest-token", guest)
    assert (await quick_api.start(guest_token=guest))["context"]["text"] == ""
    await delete("--user", "ana")
    assert "Nothing is stored" in await delete("--user", "ana")


@pytest.mark.parametrize(
    ("options", "status"),
    [
        (["--user", "ana", "--about", ""], 1),
        (["--user", "ana", "--call", ""], 1),
        (["--user", "ana", "--memory", ""], 1),
        (["--user", "ana", "--about", "Leeds", "--memory", "x"], 2),
        (["--user", "ana", "--about", "Leeds", "--class", "audio"], 2),
        (["--user", "ana", "--receipt", "no/such/folder/receipt.json"], 2),
        (["--about", "Leeds"], 2),
        (["--user", "ben", "--user", "ana"], 2),
        (["--user", "ana", "--about", "cats", "--about", "Leeds"], 2),
        (["--user", "ana", "--receipts", "receipts"], 2),
        (["--user", "ana", "--dry-run"], 0),
    ],
)
async def test_an_unclear_request_deletes_nothing(command, quick_api, options, status):
    await quick_api.add("ana", "I live in Leeds")
    await command("deletions", "start", "--yes", *options, status=status)
    assert await quick_api.texts("ana") == ["I live in Leeds"]


@pytest.mark.parametrize("user", ["crm/7?a#b é", ".."])
async def test_a_hold_parks_a_deletion_until_it_is_cancelled(command, quick_api, user, tmp_path):
    await quick_api.call(user, "I live in Leeds.")
    await command("holds", "place", user)
    parked = await command("deletions", "start", "--user", user, "--yes", status=3)
    deletion_id = re.search(r"deletions cancel (\w+)", parked)[1]
    show = ("deletions", "show", deletion_id)
    assert "held" in await command(*show, "--receipt", tmp_path / "receipt.json", status=1)

    assert "Cancelled" in await command("deletions", "cancel", deletion_id)
    await command("holds", "release", user)
    export = json.loads(await command("export", user))
    assert (export["user_id"], export["held_since"]) == (user, None)
    assert [memory["text"] for memory in export["memories"]] == ["I live in Leeds"]


@pytest.fixture(scope="module")
async def deletion(embedded_stack):
    api = await embedded_stack.api()
    await api.add("ana", "I live in Leeds")
    return await api.delete("ana")


@pytest.fixture
async def verify(embedded_stack, tmp_path):
    key, file = tmp_path / "key.pem", tmp_path / "receipt.json"
    key.write_text(await callmemory("receipt", "key", *data_of(embedded_stack)))

    async def verify(text, *, status, key_from=("--public-key", key)):
        file.write_text(text)
        return await callmemory("receipt", "verify", file, *key_from, status=status)

    return verify


async def test_a_receipt_verifies_however_it_was_saved(verify, deletion, embedded_stack):
    resaved = "\ufeff" + json.dumps(deletion["receipt"], indent="\t", sort_keys=True)
    assert deletion["deletion_id"] in await verify(resaved, status=0)
    assert "valid" in await verify(json.dumps(deletion), status=0, key_from=data_of(embedded_stack))
    assert "--public-key" in await verify(resaved, status=1, key_from=())


async def test_a_bad_receipt_is_refused_with_the_cause(verify, deletion):
    signed = deletion["receipt"]
    for text, cause in [
        (json.dumps(signed | {"tenant": "other"}), "changed after it was signed"),
        (json.dumps(signed | {"key_id": "0" * 16}), "not signed with this key"),
        ('{"tenant": "other", ' + json.dumps(signed)[1:], "'tenant' twice"),
        (json.dumps(deletion | {"profile_id": "other"}), "profile_id differs"),
        (json.dumps(deletion | {"receipt": None}), "was not done"),
        (json.dumps(signed)[:-9], "line 1 is not JSON"),
        ("[" * 100_000, "holds no receipt"),
        ("{}", "not a callmemory receipt"),
    ]:
        assert cause in await verify(text, status=1)
