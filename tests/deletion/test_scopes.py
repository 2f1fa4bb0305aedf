"""What each scope of deletion takes, and what it leaves."""

import asyncio
import json

import pytest

from callmemory.deletion import receipt
from callmemory.errors import InvalidError
from tests.support import claude as reply
from tests.support.stack import EVERYTHING, agent, caller, tool

MARCH = "2026-03-10T12:00:00Z"
CABIN_CALL = (
    caller("I own a cabin in Tahoe and my parcel is late."),
    agent("Is the cabin far from the depot?"),
    tool("find_depot", {"near": "the cabin"}),
    caller("I'm vegetarian."),
)


def whole_call(call_id, turns, started_at=MARCH):
    identity = {"user_id": "ana", "method": "login"}
    return {
        "call_id": call_id,
        "identity": identity,
        "consent": EVERYTHING,
        "started_at": started_at,
        "turns": turns,
    }


async def everything_about(api, user, query):
    found = [await api.export(user), await api.recall(user, query), await api.start(user)]
    return json.dumps(found).lower()


async def test_erasing_a_user_leaves_their_namesake_in_another_tenant(stack):
    north, south = await stack.api(), await stack.api()
    for api in (north, south):
        call_id = (await api.call("42", "I'd like to book a table.", "I have a cat."))["call_id"]
        await api.request("PUT", f"/v1/calls/{call_id}/audio", content=b"audio")
    done = await north.delete("42")

    export = await north.export("42")
    assert (export["memories"], export["summaries"], export["calls"]) == ([], [], [])
    assert await south.texts("42") == ["I have a cat"]
    assert (await south.http.get(f"/v1/calls/{call_id}/audio")).content == b"audio"
    assert (await south.http.get(f"/v1/deletions/{done['deletion_id']}")).status_code == 404

    counts = {
        "audio": 1,
        "transcripts": 1,
        "summaries": 1,
        "memories": 1,
        "embeddings": 2,
        "keys": 2,
    }
    assert done["receipt"]["destroyed"] == counts
    receipt.verify(
        done["receipt"], receipt.load_public_key((await north.http.get("/v1/receipt-key")).content)
    )


@pytest.mark.parametrize(
    "request_body",
    [
        {"user_id": "", "scope": "user"},
        {"user_id": " ", "scope": "user"},
        {"scope": "user"},
        {"user_id": "ana", "scope": "user", "about": "the cat"},
        {"user_id": "ana", "scope": "user", "classes": []},
        {"user_id": "ana", "scope": "memories", "memory_ids": []},
        {"user_id": "ana", "scope": "memories", "memory_ids": ["unknown"]},
        {"user_id": "ana", "scope": "call", "call_id": "unknown"},
        {"user_id": "ana", "scope": "topic", "about": "forget that"},
    ],
)
async def test_an_unclear_request_deletes_nothing(quick_api, request_body):
    await quick_api.add("ana", "Has a cat")
    assert (await quick_api.http.post("/v1/deletions", json=request_body)).status_code in {404, 422}
    assert await quick_api.texts("ana") == ["Has a cat"]


async def test_more_memories_than_a_page_all_go(stack, api):
    for start in (0, 550):
        await api.add("ana", *(f"Note {n}" for n in range(start, start + 550)), reconcile=False)
    assert (await api.recall("ana", "Note 7"))["memories"]
    done = await api.delete("ana")
    assert done["receipt"]["destroyed"]["memories"] == 1100
    async with stack.gateway.database.read() as records:
        assert await records.memories.of(done["profile_id"]) == []
        assert await records.shards.names_of(done["profile_id"]) == []


async def test_erasing_a_user_in_mid_call_empties_every_way_in_at_once(api):
    await api.call("ana", "I own a cabin.")
    call_id = (await api.start("ana"))["call_id"]
    await api.say(call_id, "I have a cat.")
    begun = await api.post("/v1/deletions", {"user_id": "ana", "scope": "user"})

    for _ in ("fenced", "destroyed"):
        assert await api.memories("ana") == []
        for query in (None, "cabin", "a house in the woods"):
            assert (await api.recall("ana", query))["text"] == ""
            assert (await api.post(f"/v1/calls/{call_id}/recall", {"query": query}))["text"] == ""
        await api.deletion(begun["deletion_id"])
    await api.say(call_id, "I live in Leeds.")
    assert (await api.finish(call_id))["erased"]
    assert await api.memories("ana") == []


async def test_forgetting_a_topic_leaves_no_mention_and_every_other_fact(api):
    call_id = (await api.call("ana", *CABIN_CALL))["call_id"]
    await api.request("PUT", f"/v1/calls/{call_id}/audio", content=b"audio")
    other = (await api.call("ana", "I have a cat."))["call_id"]
    await api.request("PUT", f"/v1/calls/{other}/audio", content=b"audio")
    await api.add(
        "ana",
        {"text": "Skis in winter", "quote": "I ski from the cabin", "metadata": {"at": "cabin"}},
    )

    preview = await api.post(
        "/v1/deletions/preview", {"user_id": "ana", "scope": "topic", "about": "the cabin"}
    )
    assert [memory["text"] for memory in preview["memories"]] == ["I own a cabin in Tahoe"]
    assert "cabin" in await everything_about(api, "ana", "cabin")
    await api.delete("ana", "topic", about="forget the cabin")

    left = await everything_about(api, "ana", "cabin") + str(await api.get(f"/v1/calls/{call_id}"))
    assert "cabin" not in left
    assert "tahoe" not in left
    assert await api.texts("ana") == [
        "I have a cat",
        "I'm vegetarian",
        "My parcel is late",
        "Skis in winter",
    ]
    calls = {call["call_id"]: call for call in (await api.export("ana"))["calls"]}
    assert calls[call_id]["transcript"][-1]["text"] == "I'm vegetarian."
    assert (calls[call_id]["audio"], bool(calls[other]["audio"])) == (None, True)


async def test_a_poor_match_deletes_nothing(quick_api):
    await quick_api.call("ana", *CABIN_CALL)
    before = await quick_api.export("ana")
    done = await quick_api.delete("ana", "topic", about="my late grandmother's piano")
    assert not any(done["receipt"]["destroyed"].values())
    after = await quick_api.export("ana")
    assert (after["memories"], after["calls"]) == (before["memories"], before["calls"])


@pytest.mark.parametrize(
    ("about", "matched"),
    [
        ("my sister Anna's birthday", ["Her sister Anna's birthday is in May"]),
        ("that I am a vegetarian eater", ["Is vegetarian"]),
        ("locker number 4472", []),
        ("my nickname zqbmarker", []),
        ("my brother", []),
    ],
)
async def test_a_topic_does_not_take_its_neighbours(quick_api, about, matched):
    sisters = [f"Her sister {name}'s birthday is in May" for name in ("Anna", "Maria")]
    others = ("Is vegetarian", "Locker number is 4471", "Nickname is zqamarker")
    await quick_api.add("ana", *sisters, *others, reconcile=False)
    preview = await quick_api.post(
        "/v1/deletions/preview", {"user_id": "ana", "scope": "topic", "about": about}
    )
    assert [memory["text"] for memory in preview["memories"]] == matched


async def test_an_earlier_value_can_be_forgotten_without_the_current_one(quick_api):
    await quick_api.call("ana", "I live in Leeds.", started_at=MARCH)
    await quick_api.call("ana", "I live in York now.")
    await quick_api.delete("ana", "topic", about="Leeds")
    assert "leeds" not in await everything_about(quick_api, "ana", "Leeds")
    assert "York" in (await quick_api.texts("ana"))[0]


async def test_a_memory_goes_with_its_revisions(api):
    await api.call("ana", "I live in Leeds.", "I have a cat.", started_at=MARCH)
    (home,) = (await api.call("ana", "I live in York now."))["updated"]
    await api.delete("ana", "memories", memory_ids=[home["memory_id"]])
    left = await everything_about(api, "ana", "where does she live")
    assert ("leeds" in left, "york" in left, await api.texts("ana")) == (
        False,
        False,
        ["I have a cat"],
    )


async def test_deleting_a_call_takes_only_the_facts_that_rest_on_it_alone(api):
    await api.call("ana", "I'm vegetarian.", started_at=MARCH)
    call_id = (await api.call("ana", "I'm vegetarian.", "I own a cabin."))["call_id"]
    refused = await api.http.post(
        "/v1/deletions", json={"user_id": "ben", "scope": "call", "call_id": call_id}
    )
    assert refused.status_code == 404
    await api.delete("ana", "call", call_id=call_id)
    (memory,) = await api.memories("ana")
    assert (memory["text"], memory["confirmed_at"]) == ("I'm vegetarian", MARCH)
    assert "cabin" not in await everything_about(api, "ana", "cabin")


@pytest.mark.parametrize("data_class", ["audio", "transcript", "summary", "memory"])
async def test_one_class_goes_alone(quick_api, data_class):
    call_id = (await quick_api.call("ana", "I'd like to book a table.", "I have a cat."))["call_id"]
    await quick_api.request("PUT", f"/v1/calls/{call_id}/audio", content=b"audio")
    await quick_api.delete("ana", classes=[data_class])
    export = await quick_api.export("ana")
    (call,) = export["calls"]
    kept = {
        "audio": call["audio"],
        "transcript": call["transcript"],
        "summary": export["summaries"],
        "memory": export["memories"],
    }
    assert [name for name, content in kept.items() if not content] == [data_class]


async def test_a_guest_is_erased_by_token_phone_or_call(stack):
    api = await stack.api(policy={"guests": {"by_phone": True}})
    for whose in ("guest_token", "phone", "call_id"):
        call = await api.call(None, "I have a cat.", phone="+14155550123")
        names = {
            "guest_token": call["caller"]["guest_token"],
            "phone": "415 555 0123",
            "call_id": call["call_id"],
        }
        assert call["added"]
        await api.delete(None, "call" if whose == "call_id" else "user", **{whose: names[whose]})
        assert (await api.start(phone="+14155550123"))["context"]["text"] == ""


@pytest.mark.parametrize("about", ["the cabin", None])
async def test_forget_that_in_a_call_is_served_and_never_remembered(api, about):
    await api.call("ana", "I own a cabin in Tahoe.")
    call_id = (await api.start("ana"))["call_id"]
    await api.say(call_id, "My parcel is late.", "I own a cabin.", "Actually, forget that.")
    begun = await api.post(f"/v1/calls/{call_id}/forget", {"about": about})
    assert len(begun["memory_ids"]) == 1
    await api.say(
        call_id, agent("I have forgotten the cabin."), "I never want the cabin mentioned."
    )
    await api.finish(call_id)
    await api.deletion(begun["deletion_id"])
    assert await api.texts("ana") == ["My parcel is late"]
    assert "cabin" not in await everything_about(api, "ana", "cabin")


@pytest.mark.parametrize(
    "scope",
    [{"scope": "user"}, {"scope": "topic", "about": "cabin"}, {"scope": "call", "call_id": "c1"}],
)
async def test_an_earlier_call_cannot_bring_a_fact_back_but_a_later_one_can(quick_api, scope):
    api = quick_api
    await api.post("/v1/imports", whole_call("c1", CABIN_CALL))
    await api.settled("c1")
    await api.delete("ana", **scope)
    for call_id, turns in (("c1", CABIN_CALL), ("c1", CABIN_CALL[:1]), ("c2", CABIN_CALL)):
        await api.post("/v1/imports", whole_call(call_id, turns))
        await api.settled(call_id)
        assert "cabin" not in await everything_about(api, "ana", "cabin")
    await api.call("ana", "I own a cabin in Tahoe.")
    assert "I own a cabin in Tahoe" in await api.texts("ana")


async def test_no_model_request_holds_an_erased_users_words(claude_stack, scripted_claude):
    api = await claude_stack.api()
    for thing in ("cabin", "van"):
        scripted_claude.reset()
        fact = reply.fact(f"Owns a {thing}", quote=f"I own a {thing}")
        scripted_claude.extract.queue(
            reply.facts(fact, reply.fact("Has a cat", quote="I have a cat"))
        )
        await api.call("ana", f"I own a {thing}.", "I have a cat.")
        assert await api.texts("ana") == ["Has a cat", f"Owns a {thing}"]
        await api.delete("ana")
    assert len(scripted_claude.requests) == 2
    assert not any("cabin" in str(request.data) for request in scripted_claude.requests)


@pytest.mark.parametrize("paused", ["extract", "judge"])
@pytest.mark.parametrize("scope", [{"scope": "user"}, {"scope": "topic", "about": "cabin"}])
async def test_a_write_that_began_before_a_deletion_is_refused(
    claude_stack, scripted_claude, paused, scope
):
    api, resume = await claude_stack.api(), asyncio.Event()
    await api.add("ana", "Has a cat")
    cabin = reply.facts(
        reply.fact("Owns a cabin", quote="I own a cabin"), summary="Spoke of a cabin."
    )
    scripted_claude.extract.default = cabin
    script = getattr(scripted_claude, paused)
    script.queue(reply.held(script.default, until=resume))
    call_id = (await api.start("ana"))["call_id"]
    await api.post(f"/v1/calls/{call_id}/end", {"turns": [caller("I own a cabin.")]})
    await script.received()

    await api.delete("ana", **scope)
    resume.set()
    assert (await api.settled(call_id))["status"] == "done"
    assert "cabin" not in await everything_about(api, "ana", "cabin")


async def test_a_reference_is_signed_into_the_receipt(quick_api):
    done = await quick_api.delete("ana", reference="DSAR-2026-041")
    key = receipt.load_public_key((await quick_api.http.get("/v1/receipt-key")).content)
    assert done["reference"] == done["receipt"]["reference"] == "DSAR-2026-041"
    receipt.verify(done["receipt"], key)
    with pytest.raises(InvalidError, match="changed"):
        receipt.verify({**done["receipt"], "reference": "DSAR-2026-042"}, key)


async def test_a_phone_that_cannot_be_looked_up_is_not_taken_for_nothing_kept(quick_api):
    await quick_api.call(None, "I have a cat.", phone="+14155550123")
    request = {"phone": "+14155550123", "scope": "user"}
    for path in ("/v1/deletions/preview", "/v1/deletions"):
        refused = await quick_api.http.post(path, json=request)
        assert (refused.status_code, refused.json()["code"]) == (422, "no_phone_lookup")
