"""A refusal belongs to the user, and stops every way in until it is lifted."""

import pytest

from callmemory.calls.consent import Answers
from callmemory.identity import standing_consent
from callmemory.values import now
from tests.calls.test_consent import change, upload
from tests.support.stack import EVERYTHING, caller
from tests.twilio.clients import Wire

KEEPS = {"consent": {"default": EVERYTHING}, "guests": {"by_phone": True}}
NOTHING = dict.fromkeys(EVERYTHING, False)
ANA = {"identity": {"user_id": "ana", "method": "login"}}
CAT = {"memories": [{"text": "Has a cat"}]}


@pytest.fixture
async def keeping(embedded_stack):
    """A tenant whose policy keeps everything of a call that gives no answer."""
    return await embedded_stack.api(policy=KEEPS)


async def answer(api, **answers):
    return await api.request("PUT", "/v1/users/ana/consent", answers)


async def refuse_aloud(stack, api, call_id):
    actor = await stack.worker.access.operator(api.tenant)
    call = await stack.worker.calls.get(stack.worker.calls.ref(actor.tenant, call_id))
    async with stack.worker.database.write(lock=call.profile_id) as records:
        await standing_consent.record_spoken_refusal(records, actor, call, Answers(memory=False))


async def test_a_withdrawal_for_the_user_outlasts_the_call_and_an_erasure(stack):
    api = await stack.api(policy=KEEPS)
    call_id = (await api.call("ana", "I have a cat.", consent=None))["call_id"]
    await change(api, call_id, "user", memory=False, audio=False)
    await api.delete("ana")
    started = await api.start("ana", consent=None)
    assert started["consent"] == {"memory": False, "transcript": True, "audio": False}
    assert "remember" not in started["disclosure"]
    assert (await upload(api, started["call_id"])).status_code == 403
    await api.say(started["call_id"], "I live in Austin.")
    await api.finish(started["call_id"])
    written = await api.http.post("/v1/users/ana/memories", json=CAT)
    assert (written.status_code, written.json()["code"]) == (403, "no_consent")
    assert await api.texts("ana") == []

    await api.call("ana", "I live in Leeds.", consent={"memory": True})
    assert await api.texts("ana") == ["I live in Leeds"]


async def test_only_a_consent_route_lifts_a_spoken_refusal(embedded_stack, keeping):
    await refuse_aloud(embedded_stack, keeping, (await keeping.start("ana"))["call_id"])
    started = await keeping.start("ana")
    assert not started["consent"]["memory"]
    await change(keeping, started["call_id"], memory=True)
    await keeping.say(started["call_id"], "I live in Leeds.")
    await keeping.finish(started["call_id"])
    assert await keeping.texts("ana") == ["I live in Leeds"]


async def test_a_refusal_applies_from_a_verification_in_mid_call(keeping):
    call_id = (await keeping.start())["call_id"]
    await upload(keeping, call_id)
    await change(
        keeping, (await keeping.start("ana"))["call_id"], "user", memory=False, audio=False
    )
    verified = await keeping.post(f"/v1/calls/{call_id}/verify", ANA)
    assert verified["consent"] == {"memory": False, "transcript": True, "audio": False}
    assert (await keeping.http.get(f"/v1/calls/{call_id}/audio")).status_code == 404


async def test_a_refusal_made_before_verifying_stands_for_the_user(keeping):
    call_id = (await keeping.start(phone="anonymous"))["call_id"]
    await change(keeping, call_id, "user", memory=False)
    await keeping.post(f"/v1/calls/{call_id}/verify", ANA)
    assert not (await keeping.start("ana", consent=None))["consent"]["memory"]


async def test_a_guest_s_refusal_outlasts_their_profile(keeping):
    first = await keeping.start(phone="+14155550123", consent=None)
    await change(keeping, first["call_id"], "user", **NOTHING)
    for clue in ({"phone": "+14155550123"}, {"guest_token": first["caller"]["guest_token"]}):
        assert (await keeping.start(consent=None, **clue))["consent"] == NOTHING
    assert (await keeping.start(phone="+14155550124", consent=None))["consent"] == EVERYTHING


async def test_a_refusal_deletes_once_and_only_its_class(api):
    await api.call("ana", "I have a cat.")
    unanswered = await api.get("/v1/users/ana/consent")
    assert [unanswered[name] for name in EVERYTHING] == [None] * 3

    refused = await answer(api, memory=False, audio=True)
    assert [refused[name] for name in EVERYTHING] == [False, None, True]
    assert await api.texts("ana") == []
    assert (await api.deletion(refused["deletion_id"]))["receipt"]["destroyed"]["memories"] == 1
    assert (await answer(api, memory=False))["deletion_id"] is None
    export = await api.export("ana")
    assert export["calls"][0]["transcript"]
    assert export["consent"] == await api.get("/v1/users/ana/consent")


@pytest.mark.parametrize("body", [{}, {"memory": "no"}, {"memories": False}])
async def test_an_unclear_answer_is_refused(quick_api, body):
    assert (await quick_api.http.put("/v1/users/ana/consent", json=body)).status_code == 422


async def test_a_standing_yes_outranks_only_the_policy_and_goes_with_an_erasure(quick_api):
    await answer(quick_api, memory=True)
    assert (await quick_api.start("ana", consent=None))["consent"]["memory"]
    assert not (await quick_api.start("ana", consent={"memory": False}))["consent"]["memory"]
    await quick_api.delete("ana")
    assert not (await quick_api.start("ana", consent=None))["consent"]["memory"]


async def test_a_refusal_stops_a_live_call_an_import_and_twilio_s_writes(keeping):
    wire = Wire(keeping)
    profile = await wire.create(userId="ana")
    live = (await keeping.start("ana"))["call_id"]
    await keeping.deletion((await answer(keeping, memory=False))["deletion_id"])

    await keeping.say(live, "I have a cat.")
    await keeping.finish(live)
    whole = {"turns": [caller("I have a dog.")], "started_at": now().isoformat()}
    imported = await keeping.post("/v1/imports", ANA | whole)
    await keeping.settled(imported["call_id"])
    for method, path, body in [
        ("POST", "/Observations", {"observations": [{"content": "Owns a van."}]}),
        ("POST", "/ConversationSummaries", {"summaries": [{"content": "Asked about a van."}]}),
        ("PATCH", "", {"traits": {"Contact": {"firstName": "Ana"}}}),
    ]:
        assert await wire.status(method, f"/{profile}{path}", body) == 403, path
    export = await keeping.export("ana")
    assert (export["memories"], export["summaries"]) == ([], [])

    await answer(keeping, memory=True)
    await wire.observe(profile, "Owns a van.")
    assert await wire.recalled(profile) == ["Owns a van."]


async def test_a_call_that_refuses_memory_is_told_none_on_any_route(quick_api):
    await quick_api.add("ana", "Has a cat")
    for opening in ({"user": "ana"}, {"phone": "anonymous"}):
        call_id = (await quick_api.start(**opening, consent={"memory": False}))["call_id"]
        in_call = await quick_api.post(f"/v1/calls/{call_id}/recall", {"query": "cat"})
        by_user = await quick_api.recall("ana", "cat", call_id=call_id)
        assert (in_call["memories"], by_user["memories"], by_user["degraded"]) == ([], [], False)
    assert (await quick_api.recall("ana", "cat"))["memories"]
