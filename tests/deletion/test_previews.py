"""A deletion takes exactly what its preview lists, and says so when that is nothing."""

import pytest

from callmemory.deletion import receipt, requests
from tests.support.stack import agent

MARCH = "2026-03-10T12:00:00Z"


def topic(about, **more):
    return {"user_id": "ana", "scope": "topic", "about": about, **more}


def texts(items):
    return sorted(item["text"] for item in items)


async def recorded(api, *turns, **fields):
    call_id = (await api.call("ana", *turns, **fields))["call_id"]
    await api.request("PUT", f"/v1/calls/{call_id}/audio", content=b"audio")
    return call_id


async def previewed(api, request):
    """The preview, and the request that is bound to it."""
    preview = await api.post("/v1/deletions/preview", request)
    return preview, request | {"preview_id": preview["preview_id"]}


async def carry_out(api, request):
    return await api.deletion((await api.post("/v1/deletions", request))["deletion_id"])


async def calls_of(api):
    return {call["call_id"]: call for call in (await api.export("ana"))["calls"]}


async def test_a_call_that_only_shares_a_stem_is_untouched(quick_api):
    other = await recorded(quick_api, "My broadband is down.", agent("Sorry to hear that."))
    meant = await recorded(quick_api, "I'm hard of hearing. I'd like to pay a bill.")
    before = await calls_of(quick_api)
    preview, bound = await previewed(quick_api, topic("my hearing"))
    assert texts(preview["memories"]) == ["I'm hard of hearing"]
    listed = [*preview["turns"], *preview["recordings"], *preview["summaries"][0]["evidence"]]
    assert [item["call_id"] for item in listed] == [meant] * 3

    await carry_out(quick_api, bound)
    after = await calls_of(quick_api)
    assert (after[other], after[meant]["audio"]) == (before[other], None)
    (summary,) = (await quick_api.export("ana"))["summaries"]
    assert "broadband" in summary["text"]


async def test_what_is_only_probably_meant_stays_until_it_is_named(quick_api):
    await recorded(quick_api, "I live at 14 Mill Lane.", "My email address is tom@example.com.")
    before = await quick_api.export("ana")
    begun = await quick_api.post("/v1/deletions", topic("my address"))
    assert (begun["matched"], texts(begun["candidates"])) == (False, texts(before["memories"]))
    done = await quick_api.deletion(begun["deletion_id"])
    assert not any(done["receipt"]["destroyed"].values())
    assert (await quick_api.export("ana"))["calls"] == before["calls"]

    street = next(item["id"] for item in begun["candidates"] if "Mill" in item["text"])
    await carry_out(quick_api, topic("my address", memory_ids=[street]))
    assert await quick_api.texts("ana") == ["My email address is tom@example.com"]


@pytest.mark.parametrize("body", [topic("my diet"), {"user_id": "anna", "scope": "user"}])
async def test_the_answer_and_the_receipt_say_that_nothing_matched(quick_api, body):
    await quick_api.add("ana", "I am vegetarian")
    begun = await quick_api.post("/v1/deletions", body)
    signed = (await quick_api.deletion(begun["deletion_id"]))["receipt"]
    for answer in (begun, signed):
        assert (answer["matched"], answer["message"][:7]) == (False, "Nothing")
    assert texts(begun["candidates"]) == (["I am vegetarian"] if "about" in body else [])
    key = (await quick_api.http.get("/v1/receipt-key")).content
    receipt.verify(signed, receipt.load_public_key(key))


async def test_an_agent_is_offered_candidates_and_names_one(quick_api):
    await quick_api.add("ana", "I am vegetarian")
    call_id = (await quick_api.start("ana"))["call_id"]
    await quick_api.say(call_id, "Please forget my diet.", agent("Your diet? One moment."))
    asked = await quick_api.post(f"/v1/calls/{call_id}/forget", {"about": "my diet"})
    (candidate,) = asked["candidates"]
    assert (asked["matched"], "evidence" in candidate) == (False, False)
    named = await quick_api.post(f"/v1/calls/{call_id}/forget", {"memory_ids": [candidate["id"]]})
    assert (named["matched"], await quick_api.texts("ana")) == (True, [])


async def test_a_call_reaches_no_memory_that_it_could_not_recall(quick_api):
    await quick_api.add("ana", "I am vegetarian")
    (others,) = await quick_api.add("ben", "I am vegan")
    path = (
        f"/v1/calls/{(await quick_api.start('ana', consent={'memory': False}))['call_id']}/forget"
    )
    assert (await quick_api.post(path, {"about": "my diet"}))["candidates"] == []
    assert (await quick_api.http.post(path, json={"memory_ids": [others["id"]]})).status_code == 404


async def test_a_later_reference_goes_and_a_paraphrase_is_offered(quick_api):
    await quick_api.call("ana", "I have a cabin in Tahoe.")
    await quick_api.call("ana", "Send it to the cabin.")
    await quick_api.call("ana", "I own my little lodge up north.")
    preview, bound = await previewed(quick_api, topic("the cabin in Tahoe"))
    assert texts(preview["turns"]) == ["I have a cabin in Tahoe.", "Send it to the cabin."]
    assert texts(preview["candidates"]) == ["I own my little lodge up north"]
    await carry_out(quick_api, bound)
    left = str(await quick_api.export("ana"))
    assert ("cabin" in left, "lodge" in left) == (False, True)


async def test_deleting_a_call_leaves_only_what_the_others_said(quick_api):
    first = await quick_api.call(
        "ana", "I have a grey Persian cat.", "I live in Leeds.", started_at=MARCH
    )
    second = await quick_api.call("ana", "I have a cat.", "I live in York now.")
    request = {"user_id": "ana", "scope": "call"}
    preview, _ = await previewed(quick_api, request | {"call_id": second["call_id"]})
    assert texts(preview["restored"]) == ["I live in Leeds"]

    preview, bound = await previewed(quick_api, request | {"call_id": first["call_id"]})
    assert texts(preview["restored"]) == ["I have a cat"]
    assert [call["call_id"] for call in preview["calls"]] == [first["call_id"]]
    await carry_out(quick_api, bound)
    assert "I have a cat" in await quick_api.texts("ana")
    assert "Persian" not in str(await quick_api.export("ana"))


async def test_a_preview_binds_the_deletion_to_what_it_listed_and_to_nothing_else(api):
    await api.add("ana", "Has a dog")
    _, bound = await previewed(api, topic("dog"))
    await api.add("ana", "Has a guide dog", reconcile=False)
    refused = await api.http.post("/v1/deletions", json=bound)
    assert (refused.status_code, refused.json()["code"]) == (409, "preview_outdated")
    assert (await api.export("ana"))["deletions"] == []

    preview, bound = await previewed(api, topic("dog"))
    assert texts(preview["memories"]) == ["Has a dog", "Has a guide dog"]
    assert (
        await api.http.post("/v1/deletions", json=bound | {"user_id": "ben"})
    ).status_code == 409
    await api.call("ana", "I have a cat.", "I live in Leeds.")
    await api.delete("ana", "topic", about="Leeds")
    for _ in ("sent", "sent again"):
        await api.post("/v1/deletions", bound, headers={"Idempotency-Key": "once"})
    assert await api.texts("ana") == ["I have a cat"]


async def test_a_preview_shows_neither_what_is_hidden_nor_an_unredacted_turn(quick_api):
    await quick_api.add("ana", "Owns a cabin", "Has a cat")
    await quick_api.request("PUT", "/v1/users/ana/hold")
    await quick_api.post("/v1/deletions", topic("the cabin"))
    await quick_api.say((await quick_api.start("ana"))["call_id"], "My PIN is 4471.")
    preview, _ = await previewed(quick_api, {"user_id": "ana", "scope": "user"})
    assert (texts(preview["memories"]), preview["hidden"]) == (["Has a cat"], 1)
    assert [turn["text"] for turn in preview["turns"]] == [None]


async def test_a_write_during_planning_is_not_held_up_and_is_planned_for(api, monkeypatch):
    await api.add("ana", "Has a dog")
    plan, late = requests.plan, ["Walks the dog at six"]

    async def plan_while_a_memory_is_written(*arguments):
        planned = await plan(*arguments)
        if late:
            await api.add("ana", late.pop(), reconcile=False)
        return planned

    monkeypatch.setattr(requests, "plan", plan_while_a_memory_is_written)
    assert len((await api.delete("ana", "topic", about="dog"))["memory_ids"]) == 2
