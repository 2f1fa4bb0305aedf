"""Whose memory a call gets."""

import asyncio
import hmac
import json
import time

import jwt
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.support.receiver import Receiver
from tests.support.stack import eventually

PHONE = "+14155550123"
SECRET = "a-secret-for-the-webhook"
ISSUER_KEY = ec.generate_private_key(ec.SECP256R1())
ISSUER_PEM = (
    ISSUER_KEY.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()
)


async def verify(api, call_id, **identity):
    return await api.http.post(f"/v1/calls/{call_id}/verify", json={"identity": identity})


async def test_one_user_id_in_two_tenants_is_two_people(stack):
    north, south = await stack.api(), await stack.api()
    state = await north.call("42", "My locker number is 4471.", call_id="c1")
    assert state["added"]
    assert (await south.http.get("/v1/calls/c1")).status_code == 404
    assert (await south.start("42", call_id="c1"))["context"]["text"] == ""
    assert (await south.recall("42", "locker number"))["text"] == ""


async def test_metadata_cannot_move_a_memory_to_another_user(api):
    (memory,) = await api.add("ana", "Likes jazz")
    edit = {"text": "Likes blues", "metadata": {"user_id": "ben"}}
    await api.request("PATCH", f"/v1/users/ana/memories/{memory['id']}", edit)
    assert (await api.texts("ana"), await api.texts("ben")) == (["Likes blues"], [])
    assert (
        await api.http.patch(f"/v1/users/ben/memories/{memory['id']}", json=edit)
    ).status_code == 404


async def test_twenty_callers_at_once_each_keep_their_own_words(api):
    words = {f"user-{n}": f"zq{letter}marker" for n, letter in enumerate("abcdefghijklmnopqrst")}
    await asyncio.gather(
        *(api.call(user, f"My nickname is {word}.") for user, word in words.items())
    )
    for user, word in words.items():
        assert await api.texts(user) == [f"My nickname is {word}"]


async def test_a_stranger_on_the_same_number_gets_nothing(api):
    await api.call("ana", "I'm vegetarian.", phone=PHONE)
    await api.call(None, "I have a cat.", phone=PHONE)
    by_caller_id = {"user_id": "ana", "method": "caller_id"}
    stranger = await api.start(phone=PHONE, identity=by_caller_id)
    assert (stranger["caller"]["status"], stranger["caller"]["refusal"]) == (
        "guest",
        "method_not_accepted",
    )
    assert (await api.post(f"/v1/calls/{stranger['call_id']}/recall"))["text"] == ""


@pytest.mark.parametrize(
    "number", ["anonymous", "+266696687", "7378742833", "", "client:user4155552671", "0000000000"]
)
async def test_withheld_numbers_share_nothing_even_where_guests_go_by_phone(embedded_stack, number):
    api = await embedded_stack.api(policy={"guests": {"by_phone": True}})
    first = await api.call(None, "I have a cat.", phone=number)
    assert (first["caller"]["status"], first["added"]) == ("anonymous", [])
    assert (await api.start(phone=number))["context"]["text"] == ""


async def test_a_tenant_may_know_guests_by_phone(stack):
    api = await stack.api(policy={"guests": {"by_phone": True}})
    await api.call("ana", "I'm vegetarian.", phone=PHONE)
    await api.call(None, "I have a cat.", phone=PHONE)
    context = (await api.start(phone="(415) 555-0123"))["context"]
    assert [memory["text"] for memory in context["memories"]] == ["I have a cat"]


async def test_a_guest_is_remembered_by_token_until_they_expire(stack):
    api = await stack.api()
    token = (await api.call(None, "I have a cat."))["caller"]["guest_token"]
    assert "cat" in (await api.start(guest_token=token))["context"]["text"]
    assert (await api.start(guest_token="made-up"))["caller"]["guest_token"] not in {
        token,
        "made-up",
    }
    assert (await (await stack.api()).start(guest_token=token))["context"]["text"] == ""

    await stack.apply_policy(api, {"guests": {"hours": 1 / 3600}})
    brief = (await api.start())["caller"]["guest_token"]

    async def is_a_new_guest():
        return (await api.start(guest_token=brief))["caller"]["guest_token"] != brief

    await eventually(is_a_new_guest)


async def test_verifying_in_mid_call_moves_this_call_and_no_earlier_one(api):
    await api.add("ana", "Is vegetarian")
    token = (await api.call(None, "I have a cat."))["caller"]["guest_token"]
    call_id = (await api.start(guest_token=token))["call_id"]
    await api.say(call_id, "I live in Leeds.")

    assert (await verify(api, call_id, user_id="ana", method="caller_id")).status_code == 403
    verified = (await verify(api, call_id, user_id="ana", method="ivr_pin")).json()
    assert verified["caller"]["status"] == "verified"
    assert [memory["text"] for memory in verified["context"]["memories"]] == ["Is vegetarian"]
    assert (await verify(api, call_id, user_id="ben", method="login")).json()[
        "code"
    ] == "another_user"

    await api.finish(call_id)
    assert await api.texts("ana") == ["I live in Leeds", "Is vegetarian"]
    assert "Leeds" not in (await api.start(guest_token=token))["context"]["text"]


async def test_voice_chat_and_sms_share_a_profile(quick_api):
    await quick_api.call("ana", "I have a cat.", channel="sms")
    assert "sms: I have a cat" in (await quick_api.start("ana", channel="chat"))["context"]["text"]


async def test_a_call_id_cannot_be_reused_for_someone_else(api):
    await api.add("ana", "Is vegetarian")
    first, again = await api.start("ana", call_id="c1"), await api.start("ana", call_id="c1")
    assert first == again
    for other in ({"identity": {"user_id": "ben", "method": "login"}}, {}):
        response = await api.http.post("/v1/calls", json={"call_id": "c1", **other})
        assert response.json()["code"] == "call_id_in_use"


def token(key=ISSUER_KEY, algorithm="ES256", **changes):
    claims = {"iss": "https://id.example", "aud": "calls", "sub": "ana", "exp": time.time() + 600}
    return jwt.encode(
        {k: v for k, v in (claims | changes).items() if v is not None}, key, algorithm
    )


async def test_a_jwt_that_no_longer_verifies_earns_no_working_call_token(embedded_stack):
    issuer = {"issuer": "https://id.example", "audience": "calls", "public_keys": [ISSUER_PEM]}
    api = await embedded_stack.api(policy={"identity": {"jwt": issuer}})
    start = {"identity": {"token": token()}, "call_id": "c1"}
    first = await api.start(**start)
    await embedded_stack.apply_policy(api, {"identity": {"jwt": issuer | {"audience": "other"}}})
    again = await api.start(**start)
    for started, status in (first, 200), (again, 401):
        headers = {"Authorization": f"Bearer {started['call_token']}"}
        assert (await api.http.post("/v1/calls/c1/recall", headers=headers)).status_code == status


async def test_only_a_sound_jwt_verifies(embedded_stack):
    issuer = {"issuer": "https://id.example", "audience": "calls", "public_keys": [ISSUER_PEM]}
    api = await embedded_stack.api(policy={"identity": {"jwt": issuer}})
    await api.add("ana", "Is vegetarian")
    assert "vegetarian" in (await api.start(identity={"token": token()}))["context"]["text"]
    for bad in (
        token(exp=time.time() - 60),
        token(exp=None),
        token(iss="https://other.example"),
        token(aud="billing"),
        token(sub=None),
        token(ec.generate_private_key(ec.SECP256R1())),
        token(None, "none"),
        token("x" * 32, "HS256"),
        "not a token",
    ):
        started = await api.start(identity={"token": bad})
        assert (started["caller"]["refusal"], started["context"]["text"]) == ("invalid_token", "")


@pytest.fixture
async def coded(stack):
    """A tenant with one-time codes, and the messages that its webhook has received."""
    sent = []

    async def receive(request):
        body = await request.text()
        stamp, signature = (
            part.partition("=")[2] for part in request.headers["Callmemory-Signature"].split(",")
        )
        assert hmac.digest(SECRET.encode(), f"{stamp}.{body}".encode(), "sha256").hex() == signature
        sent.append(json.loads(body))
        return web.Response()

    app = web.Application()
    app.router.add_post("/", receive)
    async with TestServer(app) as server:
        codes = {"webhook_url": str(server.make_url("/")), "secret": SECRET}
        yield await stack.api(policy={"identity": {"one_time_code": codes}}), sent


async def test_a_one_time_code_verifies_its_own_call_once(coded):
    api, sent = coded
    await api.add("ana", "Is vegetarian")
    ours, theirs = [(await api.start(phone=PHONE))["call_id"] for _ in range(2)]
    await api.post(f"/v1/calls/{ours}/code", {"user_id": "ana"})
    code = sent[0]["code"]
    assert (await verify(api, theirs, code=code)).json()["code"] == "no_code_sent"
    assert "vegetarian" in (await verify(api, ours, code=" ".join(code))).json()["context"]["text"]
    assert (await verify(api, ours, code=code)).is_success
    assert (await verify(api, theirs, code=code)).json()["code"] == "no_code_sent"


async def test_a_code_goes_to_no_private_address_that_the_operator_has_not_allowed(new_stack):
    async with Receiver() as receiver, new_stack(event_networks=None) as stack:
        codes = {"webhook_url": receiver.policy["url"], "secret": SECRET}
        api = await stack.api(policy={"identity": {"one_time_code": codes}})
        call_id = (await api.start(phone=PHONE))["call_id"]
        answer = await api.http.post(f"/v1/calls/{call_id}/code", json={"user_id": "ana"})
    assert receiver.wire == []
    assert answer.json()["code"] == "code_not_sent"
    assert "address_not_allowed" in answer.json()["detail"]


async def test_a_verified_call_accepts_no_code_but_the_one_that_it_was_sent(coded):
    api, sent = coded
    call_id = (await api.start("ana"))["call_id"]
    assert (await verify(api, call_id, code="000000")).json()["code"] == "no_code_sent"
    await api.post(f"/v1/calls/{call_id}/code", {"user_id": "ana"})
    assert (await verify(api, call_id, code=sent[0]["code"])).is_success
    assert (await verify(api, call_id, code="1")).json()["code"] == "no_code_sent"
    assert (await verify(api, call_id, code=sent[0]["code"])).is_success


async def test_wrong_codes_lock_the_user_out_across_calls(coded):
    api, sent = coded
    for _ in range(3):
        call_id = (await api.start(phone=PHONE))["call_id"]
        await api.post(f"/v1/calls/{call_id}/code", {"user_id": "ana"})
        assert (await verify(api, call_id, code="x")).json()["code"] == "wrong_code"
    assert (await verify(api, call_id, code=sent[-1]["code"])).json()["code"] == "locked_out"
    again = await api.http.post(f"/v1/calls/{call_id}/code", json={"user_id": "ana"})
    assert (again.status_code, len(sent)) == (429, 3)


async def test_an_ended_calls_id_opens_nothing_and_takes_no_strangers_words(quick_api):
    await quick_api.add("ana", "Is vegetarian")
    await quick_api.start(call_id="room-1")
    await verify(quick_api, "room-1", user_id="ana", method="login")
    await quick_api.finish("room-1")
    assert (await quick_api.start(call_id="room-1"))["context"]["text"] == ""
    stranger = {"call_id": "room-1", "phone": PHONE, "turns": []}
    assert (await quick_api.http.post("/v1/imports", json=stranger)).json()[
        "code"
    ] == "call_id_in_use"
