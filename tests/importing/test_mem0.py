"""export.json was written by Mem0 itself. The other shapes follow its clients and its docs."""

import json
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from gateway.importing.memories import mem0
from gateway.importing.memories.batch import Batch, documents

EXPORT = Path(__file__).parent / "mem0" / "export.json"
MEM0 = ("--format", "mem0")
ANAS = [
    "Is vegetarian",
    "Lives in Porto",
    "Owns a cabin by the lake",
    "Pays for her bookings by card [CARD]",
]
AT = "2026-03-10T10:00:00.123456-07:00"


def item(text, **more):
    return {"id": text, "memory": text, "user_id": "ana", "created_at": AT, **more}


def written(folder, document):
    (folder / "mem0.json").write_text(json.dumps(document))
    return folder / "mem0.json"


def read(path, **fallbacks):
    batch = Batch()
    mem0.read(documents([path], batch), batch, mem0.Fallbacks(**fallbacks))
    return batch


def texts(batch):
    return [memory.text for _, memory in batch.users["ana"].memories]


async def test_a_real_export_is_imported_once_with_a_reason_for_all_that_is_not(run, api):
    first = await run(api, *MEM0, EXPORT)
    memories = await api.memories("ana")
    second = await run(api, *MEM0, EXPORT)

    assert (first.exit_code, second.exit_code) == (0, 0)
    assert "5 imported, 0 updated, 1 unchanged, 5 skipped, 0 failed." in first.stdout
    assert "0 imported, 0 updated, 6 unchanged, 5 skipped, 0 failed." in second.stdout
    for reason in ("Redaction leaves", "assistant said", "expired", "instructs", "agent's memory"):
        assert reason in first.stdout
    assert "4111" not in first.output
    assert await api.texts("ana") == ANAS
    assert await api.memories("ana") == memories
    (diet,) = (await api.recall("ana", "What does she eat?", limit=1))["memories"]
    assert (diet["text"], diet["source"]) == ("Is vegetarian", "mem0")
    assert datetime.fromisoformat(diet["confirmed_at"]) == datetime(2026, 3, 10, 17, tzinfo=UTC)
    assert diet["metadata"] == {"topic": "food", "run_id": "r1"}


async def test_a_dry_run_shows_the_tenants_redaction_and_stores_nothing(
    run, embedded_stack, tmp_path
):
    extra = [{"name": "policy_number", "cues": ["policy number"]}]
    api = await embedded_stack.api(policy={"redaction": {"extra": extra}})
    said = "Insures the boat under policy number AB 77123"
    file = written(tmp_path, [item(said, metadata={"password": "hunter2"})])

    lines = (await run(api, *MEM0, "--dry-run", file)).stdout.splitlines()

    assert f"  - text: {said}" in lines
    assert "  + text: Insures the boat under policy number [POLICY_NUMBER]" in lines
    assert ["hunter2" in line for line in lines if "metadata:" in line] == [True, False]
    assert lines[-1].startswith("Dry run: 1 imported")
    assert (await api.export("ana"))["on_record_since"] is None


async def test_a_dry_run_needs_no_service(run):
    result = await run(None, *MEM0, "--dry-run", EXPORT)
    assert result.exit_code == 0
    assert "  + text: Pays for her bookings by card [CARD]" in result.stdout
    assert "5 imported, 0 updated, 1 unchanged, 5 skipped, 0 failed." in result.stdout


async def test_what_was_deleted_or_refused_does_not_come_back(run, quick_api):
    await quick_api.delete("ana", "topic", about="cabin")
    await quick_api.request("PUT", "/v1/users/ben/consent", {"memory": False})
    result = await run(quick_api, *MEM0, EXPORT)
    assert "has refused memory" in result.stdout
    assert await quick_api.texts("ben") == []
    assert await quick_api.texts("ana") == [text for text in ANAS if "cabin" not in text]

    diet = next(m for m in await quick_api.memories("ana") if m["text"] == "Is vegetarian")
    await quick_api.delete("ana", "memories", memory_ids=[diet["id"]])
    assert (await run(quick_api, *MEM0, EXPORT)).stdout.count("A deletion covers it") == 3
    assert await quick_api.texts("ana") == [ANAS[1], ANAS[3]]

    await quick_api.delete("ana")
    await run(quick_api, *MEM0, EXPORT)
    assert (await quick_api.export("ana"))["on_record_since"] is None


async def test_the_more_recent_of_two_versions_stays(run, quick_api, tmp_path):
    async def imported(text, **more):
        file = written(tmp_path, [item(text, id="home", **more)])
        return (await run(quick_api, *MEM0, file)).stdout

    await imported("Lives in Leeds")
    assert "1 updated" in await imported("Lives in York", updated_at="2026-04-01T00:00:00Z")
    assert "at least as recent" in await imported("Lives in Leeds")
    assert "in the future" in await imported("Lives in Hull", updated_at="2126-04-01T00:00:00Z")
    (home,) = await quick_api.memories("ana")
    assert [said["text"] for said in (home, *home["revisions"])] == [
        "Lives in York",
        "Lives in Leeds",
    ]

    await quick_api.request("PATCH", f"/v1/users/ana/memories/{home['id']}", {"text": "Is in Bath"})
    assert "1 skipped" in await imported("Lives in York", updated_at="2026-04-01T00:00:00Z")
    assert await quick_api.texts("ana") == ["Is in Bath"]


async def test_a_file_in_the_wrong_format_names_the_right_one(run):
    assert "Give --format mem0" in (await run(None, "--dry-run", EXPORT)).stderr
    assert (await run(None, *MEM0, "--consent", "no", EXPORT)).exit_code == 2


A, B = item("Has a cat"), item("Has a van")
CAMEL = {"id": "1", "memory": "Has a van", "userId": "ana", "createdAt": "2026-03-10T17:00:00.000Z"}


@pytest.mark.parametrize(
    "document",
    [
        {"results": [A, B]},
        [A, B],
        [[A], [B]],
        {"count": 2, "next": None, "previous": None, "results": [A, B]},
        {"count": 2, "next": None, "previous": None, "results": {"results": [A, B]}},
        [{"count": 2, "next": "?page=2", "results": [A]}, {"count": 2, "results": [B]}],
        {"results": [A | {"metadata": None, "updated_at": None, "categories": None}, CAMEL]},
    ],
)
def test_each_shape_gives_the_same_memories(tmp_path, document):
    batch = read(written(tmp_path, document))
    assert texts(batch) == ["Has a cat", "Has a van"]
    assert (batch.faults, batch.skipped, batch.warnings) == ([], [], [])


def test_pages_may_be_lines_or_the_files_of_a_folder(tmp_path):
    (tmp_path / "more.jsonl").write_text(f"{json.dumps({'results': [B]})}\n\n{{\n")
    batch = read(written(tmp_path, {"results": [A]}).parent)
    assert texts(batch) == ["Has a cat", "Has a van"]
    assert [fault.place.line for fault in batch.faults] == [3]


@pytest.mark.parametrize(
    ("document", "warning"),
    [
        ({"count": 3, "next": "?page=2", "results": [A, B]}, "Pages may be missing"),
        ({"results": [item(f"Has {n} cats") for n in range(20)]}, "Raise top_k"),
    ],
)
def test_an_export_that_looks_cut_short_is_pointed_out(tmp_path, document, warning):
    (given,) = read(written(tmp_path, document)).warnings
    assert warning in given


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (B | {"user_id": None}, "--user"),
        (B | {"created_at": None}, "created_at"),
        (B | {"created_at": "2026-03-10 10:00"}, "--timezone"),
        (B | {"created_at": "01/02/2026"}, "--date-order"),
        (B | {"memory": "x" * 5000}, "4096"),
        (B | {"metadata": {"note": "x" * 5000}}, "4 KiB"),
        ("Has a van", "not from Mem0"),
    ],
)
def test_a_bad_memory_fails_alone(tmp_path, bad, reason):
    batch = read(written(tmp_path, {"results": [A, bad]}))
    (fault,) = batch.faults
    assert (texts(batch), fault.place.item) == (["Has a cat"], "memory 2")
    assert reason in fault.reason


def test_options_say_what_a_memory_leaves_out(tmp_path):
    bare = {"id": 1, "memory": "Is away", "created_at": "2026-03-10 10:00"}
    file = written(tmp_path, [bare | {"expiration_date": "2026-03-24", "categories": ["travel"]}])
    ((_, memory),) = read(file, user="ana", zone=ZoneInfo("Asia/Tokyo")).users["ana"].memories
    assert memory.evidence[0].said_at == datetime(2026, 3, 10, 1, tzinfo=UTC)
    assert memory.expires_at == datetime(2026, 3, 24, 23, 59, 59, 999_999, UTC)
    assert memory.metadata == {"categories": ["travel"]}
