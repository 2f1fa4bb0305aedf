"""A user's export from the embedded stack, imported into another tenant or installation."""

import json
from pathlib import Path

import pytest

RELEASES = sorted((Path(__file__).parents[1] / "compatibility" / "releases").iterdir())
STATE = (
    "text kind status pinned field value key about starts_at passes_at due_at overdue "
    "said_at confirmed_at expires_at metadata source"
)
NOTES = [
    {"field": "name", "value": "Ana Silva"},
    {"field": "address", "value": "1 Mill Lane", "occurred_at": "2026-01-05T09:00:00Z"},
    {"field": "address", "value": "2 Quay Road", "starts_at": "2126-01-01T00:00:00Z"},
    {"text": "Works nights", "kind": "constraint", "about": "Rui", "pinned": True},
    {"text": "The line is down", "kind": "issue", "key": "ticket:1", "due_at": "2026-03-01"},
    {"text": "The line is down", "kind": "issue", "key": "ticket:2", "status": "closed"},
    {"text": "Is away", "passes_at": "2026-02-01", "metadata": {"crm": "c-7"}},
]


@pytest.fixture
async def source(embedded_stack):
    return await embedded_stack.api()


@pytest.fixture
def carry(run, tmp_path):
    async def carry(export, target, *options):
        (tmp_path / "ana.json").write_text(json.dumps(export))
        return await run(target, "--format", "callmemory", *options, tmp_path / "ana.json")

    return carry


def kept(export):
    def described(item):
        sources = [{**one, "turns": None} for one in item["evidence"]]
        earlier = [(old["text"], old["ended_at"], old["reason"]) for old in item["revisions"]]
        return json.dumps([[item[name] for name in STATE.split()], sources, earlier])

    return sorted(map(described, export["memories"] + export["summaries"]))


async def consent(api, answers):
    await api.request("PUT", "/v1/users/ana/consent", answers)


async def test_memories_keep_their_dates_state_and_history(source, api, carry):
    await source.call("ana", "I'd like to book a table.", "I'm vegetarian.")
    await source.add("ana", *NOTES, reconcile=False)
    export = await source.export("ana")
    assert export["summaries"]

    first, second = await carry(export, api), await carry(export, api)

    count = len(kept(export))
    assert f"{count} imported, 0 updated, 0 unchanged, 1 skipped, 0 failed." in first.stdout
    assert "calls: skipped. Transcripts and recordings are not imported" in first.stdout
    assert f"0 imported, 0 updated, {count} unchanged" in second.stdout
    assert kept(await api.export("ana")) == kept(export)
    greetings = [(await one.start("ana"))["context"]["text"] for one in (source, api)]
    assert sorted(greetings[0].splitlines()) == sorted(greetings[1].splitlines())
    assert f"0 imported, 0 updated, {count} unchanged" in (await carry(export, source)).stdout


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
async def test_each_releases_export_is_read(run, tmp_path, release):
    exports = json.loads((release / "expected.json").read_text())["exports"]
    (tmp_path / "users.json").write_text(json.dumps(list(exports.values())))
    result = await run(None, "--format", "callmemory", "--dry-run", tmp_path)
    assert result.exit_code == 0
    assert all(memory["text"] in result.stdout for memory in exports["ana"]["memories"])


async def test_a_newer_value_or_a_pin_here_stays(source, quick_api, carry):
    await quick_api.add("ana", {"field": "email", "value": "a@old.example", "pinned": True})
    await quick_api.add("ana", {"field": "address", "value": "1 Mill Lane"})
    values = {"email": "a@new.example", "address": "2 Quay Road", "name": "Ana"}
    await source.add("ana", *({"field": name, "value": value} for name, value in values.items()))
    await quick_api.add("ana", {"field": "name", "value": "Ana Silva"})

    result = await carry(await source.export("ana"), quick_api)

    assert "0 imported, 1 updated, 0 unchanged, 2 skipped" in result.stdout
    assert (await quick_api.get("/v1/users/ana/profile"))["fields"] == {
        "email": "a@old.example",
        "address": "2 Quay Road",
        "name": "Ana Silva",
    }


async def test_a_merged_user_arrives_under_their_new_id(source, quick_api, carry):
    await source.add("ana-old", "Has a cat")
    await source.merge("ana-old", into="ana")

    result = await carry(await source.export("ana-old"), quick_api)

    assert await quick_api.texts("ana") == ["Has a cat"]
    assert "merged_users: skipped." in result.stdout


async def test_a_field_that_the_policy_lacks_is_named(embedded_stack, quick_api, carry):
    source = await embedded_stack.api(policy={"memory": {"fields": {"plan": {"description": "-"}}}})
    await source.add("ana", {"field": "plan", "value": "Fibre"})
    assert "has no plan" in (await carry(await source.export("ana"), quick_api)).stdout


async def test_an_old_export_does_not_undo_the_deletion_of_a_call(source, carry):
    await source.call("ana", "I'm vegetarian.", call_id="c1")
    export = await source.export("ana")
    await source.delete("ana", "call", call_id="c1")
    assert "0 imported" in (await carry(export, source)).stdout
    assert kept(await source.export("ana")) == []


async def test_what_a_hold_preserves_is_not_overwritten(source, quick_api, carry):
    await source.add("ana", "Owns a cabin")
    export = await source.export("ana")
    await carry(export, quick_api)
    (memory,) = await quick_api.memories("ana")
    await quick_api.request("PUT", "/v1/users/ana/hold")
    expired = {"expires_at": "2026-01-01"}
    await quick_api.request("PATCH", f"/v1/users/ana/memories/{memory['id']}", expired)
    assert "legal hold" in (await carry(export, quick_api)).stdout


async def test_a_refusal_keeps_its_date_and_gives_way_to_a_later_yes(source, quick_api, carry):
    await consent(source, {"memory": False, "audio": True})
    export = await source.export("ana")
    export["consent"]["heard_in_speech"] = ["memory"]
    await quick_api.add("ana", "Owns a cabin")

    assert "1 imported" in (await carry(export, quick_api, "--dry-run")).stdout
    assert await quick_api.texts("ana") == ["Owns a cabin"]
    assert "A yes is not imported" in (await carry(export, quick_api)).stdout
    assert await quick_api.texts("ana") == []
    assert await quick_api.get("/v1/users/ana/consent") == export["consent"] | {
        "audio": None,
        "since": {"memory": export["consent"]["since"]["memory"]},
    }
    assert "1 unchanged" in (await carry(export, quick_api)).stdout

    await consent(quick_api, {"memory": True})
    await quick_api.add("ana", "Owns a boat")
    assert "agreed here since" in (await carry(export, quick_api)).stdout
    assert await quick_api.texts("ana") == ["Owns a boat"]


async def test_a_yes_in_a_later_call_here_outranks_a_posted_refusal(source, quick_api, carry):
    await consent(source, {"memory": False})
    await quick_api.start("ana")
    assert "agreed here since" in (await carry(await source.export("ana"), quick_api)).stdout


async def test_a_data_key_alone_cannot_import_a_refusal(embedded_stack, source, carry):
    await consent(source, {"memory": False})
    target = await embedded_stack.api(roles=["data"])
    result = await carry(await source.export("ana"), target)
    assert result.exception.code == "role_missing"
    assert (await target.get("/v1/users/ana/consent"))["memory"] is None
