"""The three modes of recall, with their filters and budgets."""

import pytest

from tests.support.stack import agent

NOTES = [
    {"text": "Owns a golden retriever called Biscuit", "occurred_at": "2026-01-05T10:00:00Z"},
    {"text": "Is allergic to peanuts", "kind": "constraint", "occurred_at": "2025-02-01T10:00:00Z"},
    {
        "text": "Prefers an aisle seat on flights",
        "occurred_at": "2026-03-05T10:00:00Z",
        "agent_id": "travel",
        "metadata": {"crm": "7", "tier": 2},
    },
    {"text": "Works night shifts at a bakery", "occurred_at": "2026-04-05T10:00:00Z"},
]


def texts(context):
    return [memory["text"] for memory in context["memories"]]


@pytest.fixture
async def api(api):
    await api.add("ana", *NOTES, reconcile=False)
    return api


async def test_a_query_finds_by_meaning_and_by_word(api):
    for query in ("what is her dog's name?", "Biscuit"):
        context = await api.recall("ana", query)
        assert (texts(context)[0], context["degraded"]) == (NOTES[0]["text"], False)


async def test_a_call_without_a_query_searches_for_what_was_last_needed(api):
    started = await api.start("ana")
    call_id = started["call_id"]
    await api.say(call_id, "I need to pick a seat for my flight.", agent("One moment."), "Sure.")
    assert texts(await api.post(f"/v1/calls/{call_id}/recall"))[0] == NOTES[2]["text"]
    assert texts(await api.recall("ana", call_id=call_id))[0] == NOTES[2]["text"]
    response = await api.http.post("/v1/users/ben/recall", json={"call_id": call_id})
    assert response.status_code == 404


async def test_with_neither_the_newest_come_first(api):
    assert texts(await api.recall("ana", limit=2)) == [NOTES[3]["text"], NOTES[2]["text"]]


async def test_dates_and_agent_narrow_any_mode(api):
    for query in (None, "seat, dog, work"):
        in_march = await api.recall("ana", query, since="2026-03-01", until="2026-04-05T10:00:00Z")
        assert (
            texts(in_march)
            == texts(await api.recall("ana", query, agent_id="travel"))
            == [NOTES[2]["text"]]
        )


async def test_kinds_and_metadata_narrow_any_mode(api):
    for query in (None, "seat, peanuts, work"):
        assert texts(await api.recall("ana", query, kinds=["constraint"])) == [NOTES[1]["text"]]
        assert texts(await api.recall("ana", query, metadata={"tier": 2})) == [NOTES[2]["text"]]
        assert texts(await api.recall("ana", query, metadata={"tier": 2, "crm": "8"})) == []


async def test_the_essentials_stay_in_view_whatever_is_asked(api):
    context = await api.recall("ana", "her dog's name", limit=2, essentials=True)
    assert texts(context) == [NOTES[1]["text"], NOTES[0]["text"]]


async def test_a_greeting_holds_ten_items_unless_a_limit_is_given(api):
    await api.add("ana", *(f"Likes the letter {letter}" for letter in "abcdefghi"), reconcile=False)
    assert len((await api.start("ana"))["context"]["memories"]) == 10
    assert len((await api.start("ana", limit=6))["context"]["memories"]) == 6


async def test_a_greeting_puts_constraints_first_and_heeds_the_intent(api):
    context = (await api.start("ana", intent="about my dog", limit=2))["context"]
    assert texts(context) == [NOTES[1]["text"], NOTES[0]["text"]]


async def test_the_budget_holds_and_the_list_matches_the_text(api):
    for budget in (0, 40, 70, 100, 300):
        context = await api.recall("ana", token_budget=budget)
        assert context["tokens"] <= budget
        assert texts(context) == [
            text for text in texts(await api.recall("ana")) if text in context["text"]
        ]


async def test_a_caller_who_refuses_memory_is_not_greeted_with_it(api):
    assert (await api.start("ana", consent={"memory": False}))["context"]["text"] == ""


async def test_pages_cover_every_memory_once(api):
    first = await api.get("/v1/users/ana/memories", limit=3)
    second = await api.get("/v1/users/ana/memories", limit=3, cursor=first["next"])
    assert sorted(texts(first) + texts(second)) == await api.texts("ana")
    assert second["next"] is None
