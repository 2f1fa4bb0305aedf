"""A call id proves nothing: a start that is sent again earns only what its own credential earns."""

import pytest

from callmemory.values import now
from tests.calls.test_consent import change, upload
from tests.support.stack import caller

ANA = {"identity": {"user_id": "ana", "method": "login"}}
BEN = {"identity": {"user_id": "ben", "method": "login"}}
CABIN = "Owns a cabin"


async def refusal(api, path, body=None, **options):
    response = await api.http.post(path, json=body, **options)
    return response.status_code, response.json().get("code")


@pytest.mark.parametrize("was_ended", [True, False])
async def test_the_line_s_next_caller_reaches_nothing_of_the_last(api, was_ended):
    await api.add("ana", CABIN)
    await api.start(call_id="line-1")
    await api.post("/v1/calls/line-1/verify", ANA)
    await api.say("line-1", "I live in Leeds.")
    if was_ended:
        await api.finish("line-1")

    again = await api.start(call_id="line-1")
    assert (again["caller"]["status"], again["context"]["text"]) == ("anonymous", "")
    for action, body in [
        ("recall", {"query": "cabin"}),
        ("forget", {"about": "the cabin"}),
        ("turns", {"turns": [caller("I have a dog.")]}),
        ("verify", BEN),
        ("consent", {"consent": {"memory": False}, "scope": "user"}),
    ]:
        assert (await refusal(api, f"/v1/calls/line-1/{action}", body))[0] == 409, action
    assert (await upload(api, "line-1")).status_code == 409
    whole = {"call_id": "line-1", "turns": [caller("I have a dog.")]}
    assert await refusal(api, "/v1/imports", whole) == (409, "call_id_in_use")
    assert "Leeds" not in str(await api.settled("line-1"))
    assert await api.texts("ana") == ["I live in Leeds", CABIN]


async def test_an_ended_call_serves_and_forgets_nothing(quick_api):
    call_id = (await quick_api.call("ana", "I have a cabin."))["call_id"]
    for action, body in [("recall", {"query": "cabin"}), ("forget", {"about": "the cabin"})]:
        assert await refusal(quick_api, f"/v1/calls/{call_id}/{action}", body) == (
            409,
            "call_ended",
        )
    assert await quick_api.texts("ana") == ["I have a cabin"]


async def test_a_repeat_that_shows_itself_to_be_the_same_call_is_greeted(quick_api):
    await quick_api.add("ana", CABIN)
    ring = {"call_id": "line-1", "started_at": now().replace(microsecond=1).isoformat()}
    await quick_api.start(**ring)
    await quick_api.post("/v1/calls/line-1/verify", ANA)
    for repeat in (ring, {"call_id": "line-1", **ANA}):
        assert CABIN in (await quick_api.start(**repeat))["context"]["text"]
    other = await refusal(quick_api, "/v1/calls", {"call_id": "line-1", **BEN})
    assert other == (409, "call_id_in_use")


async def test_a_guest_s_token_is_not_handed_to_the_line_s_next_caller(quick_api):
    assert (await quick_api.start(call_id="line-1"))["caller"]["guest_token"]
    await quick_api.say("line-1", "I live in Leeds.")
    assert (await quick_api.start(call_id="line-1"))["caller"]["guest_token"] is None
    await quick_api.finish("line-1")
    assert (await quick_api.start(call_id="line-1"))["caller"]["status"] == "anonymous"
    state = await quick_api.get("/v1/calls/line-1")
    assert (state["added"], state["caller"]["guest_token"]) == ([], None)


async def test_a_start_that_is_sent_again_with_a_refusal_withdraws(quick_api):
    await quick_api.add("ana", CABIN)
    await quick_api.start("ana", call_id="first")
    await quick_api.say("first", "I live in Leeds.")
    for consent in ({"memory": False}, {"memory": True}):
        again = await quick_api.start("ana", call_id="first", consent=consent)
        assert (again["consent"]["memory"], again["context"]["text"]) == (False, "")
    await quick_api.finish("first")
    assert await quick_api.texts("ana") == [CABIN]


async def test_a_repeat_of_the_first_refusal_leaves_a_later_yes(quick_api):
    opening = {"call_id": "first", "consent": {"memory": False}}
    await quick_api.start("ana", **opening)
    await change(quick_api, "first", memory=True)
    assert (await quick_api.start("ana", **opening))["consent"]["memory"]


@pytest.mark.parametrize("ids", [({}, {}), ({"call_id": "first"}, {"call_id": "second"})])
async def test_one_key_does_not_start_calls_for_two_users(quick_api, ids):
    key = {"headers": {"Idempotency-Key": "once"}}
    first = await quick_api.post("/v1/calls", ANA | ids[0], **key)
    assert (await quick_api.post("/v1/calls", ANA | ids[0], **key))["call_id"] == first["call_id"]
    assert (await refusal(quick_api, "/v1/calls", BEN | ids[1], **key))[0] == 409
    assert (await quick_api.export("ben"))["calls"] == []


async def test_an_undated_import_cannot_undo_a_deletion_or_a_refusal(quick_api):
    def whole(who, text, **more):
        return {**who, "consent": {"memory": True}, "turns": [caller(text)], **more}

    cai = {"identity": {"user_id": "cai", "method": "login"}}
    for user in ("ana", "ben"):
        await quick_api.call(user, "I have a cabin.")
    await quick_api.delete("ana")
    await quick_api.delete("ben", "topic", about="the cabin")
    await quick_api.request("PUT", "/v1/users/cai/consent", {"memory": False})
    for who in (ANA, BEN, cai):
        undated = whole(who, "I have a cabin.")
        assert await refusal(quick_api, "/v1/imports", undated) == (422, "date_needed")
        dated = await quick_api.post("/v1/imports", undated | {"started_at": "2020-03-10"})
        await quick_api.settled(dated["call_id"])
        assert await quick_api.texts(who["identity"]["user_id"]) == []

    unrelated = await quick_api.post("/v1/imports", whole(BEN, "I live in Leeds."))
    await quick_api.settled(unrelated["call_id"])
    assert await quick_api.texts("ben") == ["I live in Leeds"]
