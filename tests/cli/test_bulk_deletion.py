"""Erasing a list of users from the command line."""

import json
import re

import pytest

from callmemory.deletion import receipt
from callmemory.errors import InvalidError
from gateway.cli.deletion_list import read_list
from tests.cli.commands import as_client, callmemory

LEEDS = "I live in Leeds"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "requests.csv"


@pytest.fixture
def erase(quick_api, file, tmp_path):
    async def erase(text, *options, into="receipts", **expected):
        file.write_text(text)
        start = ("deletions", "start", "--from", file, "--receipts", tmp_path / into)
        return await callmemory(*start, *options, env=as_client(quick_api), **expected)

    return erase


def receipts_in(folder):
    signed = (json.loads(path.read_text()) for path in folder.iterdir())
    return sorted(signed, key=lambda one: one.get("reference", ""))


async def test_a_list_is_previewed_erased_and_safe_to_run_again(
    erase, embedded_stack, quick_api, tmp_path
):
    for user in ("ana", "ben", "cy"):
        await quick_api.add(user, LEEDS)
    listed = "user_id,reference\nana,C-1\n,C-2\nanna,C-3\n"

    assert "1 to erase, 1 with nothing stored" in await erase(listed, "--dry-run", "-y", status=1)
    assert "ana (C-1)" in await erase(listed, typed="n\n", status=1)
    assert await quick_api.texts("ana") == [LEEDS]
    assert not (tmp_path / "receipts").exists()

    output = await erase(listed, typed="y\n", status=1)
    assert "requests.csv:3: failed. The row has no user id." in output
    assert "1 erased, 1 matched nothing, 0 held, 1 failed." in output
    first = receipts_in(tmp_path / "receipts")
    assert [(one["reference"], one["matched"]) for one in first] == [("C-1", True), ("C-3", False)]
    key = receipt.load_public_key(embedded_stack.worker.deletions.receipt_key.encode())
    receipt.verify(first[0], key)
    with pytest.raises(InvalidError):
        receipt.verify(first[0] | {"reference": "C-9"}, key)

    await quick_api.add("ana", "I have a cat")
    assert "stored since" in await erase("user_id,reference\nben,C-2\nana,C-1\n", "--yes")
    again = receipts_in(tmp_path / "receipts")
    assert (again[0::2], again[1]["reference"]) == (first, "C-2")
    texts = [await quick_api.texts(user) for user in ("ana", "ben", "cy")]
    assert texts == [["I have a cat"], [], [LEEDS]]


async def test_an_old_receipt_does_not_pass_for_a_new_request(erase, quick_api):
    await erase("user\nana\n", "--yes")
    await quick_api.add("ana", LEEDS)
    assert "another reference" in await erase("user\nana\n", "--yes", status=1)
    await erase("user\nana\n", "--yes", into="later")
    assert await quick_api.texts("ana") == []


async def test_a_held_user_gets_a_receipt_from_a_later_run(erase, quick_api, tmp_path):
    env = as_client(quick_api)
    for user in ("ana", "ben"):
        await quick_api.add(user, LEEDS)
        await callmemory("holds", "place", user, env=env)
    parked = await erase("user\nana\nben\n", "--yes", status=3)
    await callmemory("deletions", "cancel", re.findall(r"Hidden by (\w+)", parked)[1], env=env)
    for user in ("ana", "ben"):
        await callmemory("holds", "release", user, env=env)
    assert "was cancelled" in await erase("user\nana\nben\n", "--yes", status=1)
    assert len(receipts_in(tmp_path / "receipts")) == 1
    assert [await quick_api.texts(user) for user in ("ana", "ben")] == [[], [LEEDS]]


@pytest.mark.parametrize("options", [["--user", "ben"], ["--about", "Leeds"], ["--from", "x.csv"]])
async def test_a_list_goes_with_nothing_that_it_would_ignore(erase, options):
    await erase("user\nana\n", "--yes", *options, status=2)


@pytest.mark.parametrize(
    "text",
    [
        "user_id,reference\n007,C-1\nben,\n",
        "\ufeffErasures, May;;\r\n\r\nName;Case Number;Customer ID\r\nA;C-1; 007 \r\n;;\r\nB;;ben",
        'USER\tTicket\tScope\n"007"\tC-1\tUser\nben\tN/A\t\n007\tC-1\t\n',
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(file, text):
    file.write_text(text)
    listed = read_list(file, {}, "C-0")
    assert [(r.user_id, r.reference) for r in listed.requests] == [("007", "C-1"), ("ben", "C-0")]
    assert listed.faults == []


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("#N/A,C-1,", "no user id"),
        ("1.23457E+11,C-1,", "rounded"),
        ("ana,C-1,the cabin", "less than the whole user"),
        ("Smith, Ana,C-1,,x", "more cells"),
        (f"ana,{'C' * 999},", "reference: String should have at most"),
    ],
)
def test_a_bad_row_has_its_line_and_reason(file, row, cause):
    file.write_text(f"user_id,reference,topic\n{row}\nben,,\n")
    listed = read_list(file, {}, None)
    assert [request.user_id for request in listed.requests] == ["ben"]
    assert [(fault.place.line, cause in fault.reason) for fault in listed.faults] == [(2, True)]


@pytest.mark.parametrize(
    ("text", "columns", "cause"),
    [
        ("ana\nben\n", {}, "No header row has a user_id"),
        ("user_id\n\n", {}, "no row below"),
        ("user,customer id\nana,ben\n", {}, "could each be user_id"),
        ("login,account_id\nana,7\n", {"user_id": "logn"}, "No header row has a user_id"),
        ("user_id,case\nana,C-1\n", {"reference": "Dossier"}, "--column reference=HEADING"),
    ],
)
def test_an_unclear_list_is_refused_whole(file, text, columns, cause):
    file.write_text(text)
    with pytest.raises(InvalidError, match=cause):
        read_list(file, columns, None)
