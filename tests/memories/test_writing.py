"""Direct writes and corrections, with a memory's state."""

import json
from datetime import timedelta

import pytest

from callmemory.memories.memory import Evidence, Memory
from callmemory.memories.notes import Note, corrected
from callmemory.tenants.policy import Policy
from callmemory.values import now

CARD = "4111 1111 1111 1111"
MEMORIES = "/v1/users/ana/memories"
OUTAGE = {"text": "The broadband is down", "kind": "issue", "key": "ticket:INC-1"}


def in_days(days):
    return (now() + timedelta(days=days)).isoformat()


async def profile(api):
    return await api.get("/v1/users/ana/profile")


async def patch(api, memory, headers=None, **change):
    return await api.http.patch(f"{MEMORIES}/{memory['id']}", json=change, headers=headers)


@pytest.mark.parametrize("reconcile", [True, False])
async def test_a_key_updates_and_closes_one_memory(quick_api, reconcile):
    async def write(item):
        (memory,) = await quick_api.add("ana", item, reconcile=reconcile)
        return memory

    first = await write(OUTAGE | {"due_at": in_days(-1)})
    news = await write({"text": "An engineer is booked", "key": "ticket:inc-1"})
    assert (news["id"], news["kind"], news["overdue"]) == (first["id"], "issue", True)
    closed = await write({"key": "ticket:INC-1", "status": "closed"})
    assert (closed["text"], closed["status"]) == ("An engineer is booked", "closed")
    assert (await profile(quick_api))["open_items"] == []
    assert (await write(OUTAGE))["status"] == "open"
    assert len(await quick_api.memories("ana")) == 1


async def test_closing_an_unknown_key_says_so(quick_api):
    answer = await quick_api.post(MEMORIES, {"memories": [{"key": "t:1", "status": "closed"}]})
    assert [one["reason"] for one in answer["discarded"]] == ["No memory has this key."]


async def test_the_profile_has_each_persons_fields_and_what_is_open(api):
    assert (await profile(api))["fields"] == {}
    await api.add(
        "ana",
        {"field": "address", "value": "14 Mill Lane"},
        {"field": "address", "value": "2 Oak Row", "starts_at": in_days(9)},
        {"field": "phone", "value": 2025550143, "about": "Priya", "pinned": True},
        OUTAGE,
        {"text": "A refund", "kind": "commitment", "due_at": in_days(3)},
        {"text": "A callback", "kind": "commitment", "due_at": in_days(-3)},
        {"text": "A table", "kind": "commitment", "passes_at": in_days(-1)},
        reconcile=False,
    )
    known = await profile(api)
    assert known["fields"] == {"address": "14 Mill Lane"}
    assert known["people"] == [{"about": "Priya", "fields": {"phone": "2025550143"}}]
    assert [m["text"] for m in known["open_items"]] == ["A callback", "A refund", OUTAGE["text"]]
    assert [m["text"] for m in known["upcoming"]] == ["Address: 2 Oak Row"]
    assert [m["about"] for m in known["pinned"]] == ["Priya"]


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ({"field": "plan", "value": "Fibre"}, "name, address, email, phone"),
        ({"text": "Is Tom", "field": "name"}, "together"),
        ({"key": "ticket:1"}, "give text"),
        ({"text": "No signal", "status": "done"}, "'open' or 'closed'"),
    ],
)
async def test_a_bad_item_is_refused_with_its_cause(quick_api, item, cause):
    response = await quick_api.http.post(MEMORIES, json={"memories": [OUTAGE, item]})
    assert (response.status_code, cause in response.json()["detail"]) == (422, True)
    assert await quick_api.memories("ana") == []


async def test_no_field_keeps_a_secret_and_a_redacted_key_still_names_one_memory(quick_api):
    keys = [f"card:{CARD}", "card:5555 5555 5555 4444", f"card:{CARD}"]
    items = [{"text": f"Dispute {n}", "key": key, "about": CARD} for n, key in enumerate(keys)]
    await quick_api.add("ana", *items, {"field": "phone", "value": CARD, "text": "Has a number"})
    assert await quick_api.texts("ana") == ["Dispute 1", "Dispute 2"]
    assert "1111 1111" not in json.dumps(await quick_api.export("ana"))


async def test_nothing_hollow_is_stored_and_the_answer_says_why(quick_api):
    texts = ["I have diabetes", "I have diabetes, and I prefer mornings"]
    answer = await quick_api.post(MEMORIES, {"memories": [{"text": text} for text in texts]})
    assert [(d["text"], d["reason"]) for d in answer["discarded"]] == [
        ("I have [HEALTH]", "redacted")
    ]
    refused = await patch(quick_api, answer["memories"][0], text="I have diabetes")
    assert (refused.status_code, refused.json()["code"]) == (422, "redacted")
    assert await quick_api.texts("ana") == ["I have [HEALTH], and I prefer mornings"]


async def test_a_change_to_what_has_changed_meanwhile_is_refused(quick_api):
    (read,) = await quick_api.add("ana", OUTAGE)
    as_read = {"If-Match": f'"{read["version"]}"'}
    first = await patch(quick_api, read, as_read, text="The landline is down")
    assert (first.json()["key"], first.json()["status"]) == (OUTAGE["key"], "open")
    assert (await patch(quick_api, read, as_read, status="closed")).status_code == 412
    closed = await patch(quick_api, read, {"If-Match": first.headers["ETag"]}, status="closed")
    assert await quick_api.memories("ana") == [closed.json()]


async def test_a_call_neither_undoes_a_correction_nor_changes_a_pin(quick_api):
    await quick_api.call("ana", "My name is Shaun.", "Call me in the mornings.")
    memories = await quick_api.memories("ana")
    name, mornings = (next(m for m in memories if w in m["text"]) for w in ("Shaun", "mornings"))
    await patch(quick_api, name, text="My name is Sean")
    await patch(quick_api, mornings, pinned=True)
    before = await quick_api.texts("ana")
    await quick_api.call("ana", "my name is shaun", "Only call me in the evenings from now on.")
    assert await quick_api.texts("ana") == before


async def test_what_another_speaker_says_is_theirs_and_can_be_forgotten(quick_api):
    await quick_api.call("ana", "I live in Austin.")
    await quick_api.call("ana", "I live in Denver.", "I'm vegetarian.", speaker="Priya")
    assert [m["about"] for m in await quick_api.memories("ana")] == ["Priya", "Priya", None]
    await quick_api.delete("ana", "topic", about="Priya")
    export = json.dumps(await quick_api.export("ana"))
    assert [word in export for word in ("Austin", "Priya", "Denver")] == [True, False, False]


async def test_a_memory_that_would_pass_before_it_starts_is_refused(quick_api):
    away = {"text": "Is on holiday", "starts_at": in_days(9), "passes_at": in_days(2)}
    answer = await quick_api.http.post(MEMORIES, json={"memories": [away]})
    assert answer.status_code == 422
    assert "passes_at is before starts_at" in answer.json()["detail"]


async def test_a_hold_keeps_every_earlier_value(quick_api):
    (memory,) = await quick_api.add("ana", OUTAGE | {"text": "Value 0"})
    await quick_api.request("PUT", "/v1/users/ana/hold")
    await quick_api.add("ana", *(OUTAGE | {"text": f"Value {n}"} for n in range(1, 51)))
    await patch(quick_api, memory, text="Value 51")
    held = (await patch(quick_api, memory, kind="fact")).json()["revisions"]
    assert [old["text"] for old in held] == [f"Value {n}" for n in range(52)]
    await quick_api.request("DELETE", "/v1/users/ana/hold")
    assert len((await patch(quick_api, memory, text="Value 52")).json()["revisions"]) == 50


async def test_an_edit_while_paging_skips_nothing(quick_api):
    items = ({"text": f"Owns item {n}", "occurred_at": in_days(-n)} for n in range(1, 5))
    stored = await quick_api.add("ana", *items, reconcile=False)
    first = await quick_api.get(MEMORIES, limit=2)
    for memory in (stored[0], stored[-1]):
        await patch(quick_api, memory, text="Owns another")
    second = await quick_api.get(MEMORIES, limit=2, cursor=first["next"])
    listed = [memory["id"] for memory in first["memories"] + second["memories"]]
    assert sorted(listed) == sorted(memory["id"] for memory in stored)


async def test_metadata_does_not_pile_up_past_its_limit(quick_api):
    (memory,) = await quick_api.add("ana", {"text": "Has a cat", "metadata": {"a": "x " * 1500}})
    more = {"metadata": {"b": "y " * 1500}}
    written = await quick_api.http.post(MEMORIES, json={"memories": [{"text": "Has a cat"} | more]})
    assert (written.status_code, (await patch(quick_api, memory, **more)).status_code) == (422, 422)
    assert await quick_api.memories("ana") == [memory]


@pytest.mark.parametrize(
    ("text", "value", "change", "expected"),
    [
        ("My name is Shaun.", "Shaun", {"text": "My name is Sean Lowe."}, "Sean Lowe"),
        ("My name is Shaun", "Shaun", {"text": "My name is Shaun Lowe"}, "Shaun Lowe"),
        ("My name is Shaun", "Shaun", {"text": "Name: Sean"}, "Sean"),
        ("My name is Shaun", "Shaun", {"text": "Likes to be called Shaun"}, "Shaun"),
        ("Is at 14 Mill Lane now", "14 Mill Lane", {"text": "Is at 2 Oak Row now"}, "2 Oak Row"),
        ("my name is shaun", "Shaun", {"value": "Sean"}, "Sean"),
        ("Spelt S H A U N", "Shaun", {"value": "Sean"}, "Sean"),
    ],
)
def test_a_fields_text_and_value_are_corrected_together(text, value, change, expected):
    said = {"evidence": [Evidence(said_at=now(), source="voice")], "stored_at": now()}
    memory = Memory(id="m", text=text, kind="fact", field="name", value=value, **said)
    after = corrected(memory, Note(**change), Policy(), now(), is_held=False)
    assert (after.value, expected in after.text) == (expected, True)
