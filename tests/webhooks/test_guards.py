"""Signatures, limits and payloads that make no sense."""

import json
import time
from itertools import cycle

import pytest
from elevenlabs import ElevenLabs as ElevenLabsClient

from callmemory import limits
from tests.support.stack import caller, tool
from tests.webhooks.platforms import POLICY, ElevenLabs, PhoneCall, Retell, Vapi, hmac_hex

UNUSED = {"message": {"type": "status-update"}, "event": "call_started", "type": "post_call_audio"}
BODY = json.dumps(UNUSED).encode()


async def test_an_event_that_is_not_used_is_acknowledged(platform):
    assert await platform.send(UNUSED) == {"status": "ignored"}


async def test_every_failure_to_authenticate_looks_the_same(platform, connect, kind):
    unconfigured, signed = await connect(kind, platforms={}), platform.signed(BODY)
    requests = [
        (platform.url, BODY, {}),
        (platform.url, b"{not json", signed),
        (platform.url, BODY + b" ", signed),
        (platform.url, BODY, platform.signed(BODY, age=31 * 60)),
        (platform.url, BODY, platform.signed(BODY, age=-6 * 60)),
        (platform.url, BODY, {name: value.encode() + b"\xff" for name, value in signed.items()}),
        (platform.url, BODY, {"authorization": f"Bearer {platform.api.key}"}),
        (f"{platform.url}-unknown", BODY, signed),
        (f"{platform.url}%00", BODY, signed),
        (unconfigured.url, BODY, signed),
    ]
    answers = [
        await platform.http.post(url, content=body, headers=headers)
        for url, body, headers in requests
    ]
    assert {answer.status_code for answer in answers} == {401}
    assert len({answer.text for answer in answers}) == 1


async def test_tools_and_rings_are_authenticated_too(platform):
    call = PhoneCall()
    for document, path, *_ in (platform.ringing(call), platform.tool_request(call, "x", {})):
        assert (await platform.http.post(platform.url + path, json=document)).status_code == 401


async def test_vapis_other_credentials_are_accepted(connect):
    vapi, seconds = await connect(Vapi), str(int(time.time()))
    for secret, status in ((vapi.secret, 200), (vapi.secret + "x", 401)):
        signature = hmac_hex(secret, f"{seconds}.".encode() + BODY)
        for headers in (
            {"authorization": f"Bearer {secret}"},
            {"x-vapi-secret": secret},
            {"x-timestamp": seconds, "x-signature": signature},
        ):
            answer = await vapi.http.post(vapi.url, content=BODY, headers=headers)
            assert answer.status_code == status


async def test_a_signature_that_elevenlabs_sdk_accepts_is_accepted(connect):
    elevenlabs = await connect(ElevenLabs)
    headers = elevenlabs.signed(BODY, age=20 * 60)
    verify = ElevenLabsClient(api_key="unused").webhooks.construct_event
    assert verify(BODY.decode(), headers["elevenlabs-signature"], elevenlabs.secret) == UNUSED
    assert (await elevenlabs.post(BODY, headers=headers)).status_code == 200


@pytest.mark.parametrize("token", ["", "None", POLICY["platforms"]["elevenlabs"]["secret"]])
async def test_without_a_header_secret_no_header_will_do(connect, token):
    secret = POLICY["platforms"]["elevenlabs"]["secret"]
    elevenlabs = await connect(ElevenLabs, platforms={"elevenlabs": {"secret": secret}})
    answer = await elevenlabs.post({}, "/initiation", {"authorization": f"Bearer {token}".strip()})
    assert answer.status_code == 401


async def test_a_body_past_the_limits_is_refused(connect):
    retell = await connect(Retell)
    for body, code in [
        (b" " * (limits.BODY_BYTES + 1), "body_too_large"),
        (b"[" * 40 + b"]" * 40, "nested_too_deeply"),
        (b"{not json", "malformed_json"),
    ]:
        assert (await retell.post(body)).json()["code"] == code


def spoilt(document, junk):
    """The document with each of its values in turn replaced by the next piece of junk."""
    yield next(junk)
    if isinstance(document, dict):
        for key, value in document.items():
            yield from (document | {key: other} for other in spoilt(value, junk))
    elif isinstance(document, list):
        for at, value in enumerate(document):
            yield from ([*document[:at], v, *document[at + 1 :]] for v in spoilt(value, junk))


async def test_no_malformed_payload_is_a_server_error(platform):
    call = PhoneCall()
    report = platform.report(call, caller("Hello."), tool("book", {}, {}))
    await platform.api.settled((await platform.send(report))["call_id"])
    asked = platform.tool_request(call, "callmemory_forget", {"about": "x"})
    statuses, junk = set(), cycle((None, [{}], "\0/", 1e300, {}))
    for document, *rest in ((report,), platform.ringing(call), asked):
        for other in spoilt(document, junk):
            statuses.add((await platform.post(other, *rest)).status_code)
    assert statuses == {200, 422}
