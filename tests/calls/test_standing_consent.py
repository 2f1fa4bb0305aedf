"""A refusal belongs to the user, and stops every way in until it is lifted."""

import pytest

from callmemory.calls.consent import Answers
from callmemory.identity import standing_consent
from tests.calls.test_consent import change, upload
from tests.support.stack import EVERYTHING

KEEPS = {"consent": {"default": EVERYTHING}, "guests": {"by_phone": True}}
NOTHING = dict.fromkeys(EVERYTHING, False)
ANA = {"identity": {"user_id": "ana", "method": "login"}}
CAT = {"memories": [{"text": "Has a cat"}]}


@pytest.fixture
async def keeping(embedded_stack):
    """A tenant whose policy keeps everything of a call that gives no answer."""
    return await embedded_stack.api(policy=KEEPS)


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
