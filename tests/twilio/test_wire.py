"""Ids, and what becomes of bad requests."""

import asyncio
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from callmemory import limits
from gateway.twilio import ids
from tests.twilio.clients import PHONE, Wire


@settings(derandomize=True, database=None, deadline=None)
@given(st.binary(min_size=16, max_size=16))
def test_ids_map_both_ways(bits):
    outer = ids.outer_id(ids.PROFILE, bits.hex())
    assert re.fullmatch("mem_profile_[0-7][0-9a-z]{25}", outer)
    assert ids.inner_id(ids.PROFILE, outer) == bits.hex()
    assert ids.inner_id(ids.SUMMARY, outer) is None


async def test_bad_requests_are_refused_in_twilios_shape(wire):
    ann = "/" + await wire.create(userId="ann")
    observations, recall = f"{ann}/Observations", f"{ann}/Recall"
    for status, cause, method, path, body in (
        (400, "Contact.phone", "POST", "", {"traits": {"Contact": {"firstName": "Ann"}}}),
        (400, "userId", "POST", "", {"traits": {"Contact": {"userId": ["a", "b"]}}}),
        (400, "userId", "POST", "", {"traits": {"Contact": {"userId": "a\0"}}}),
        (400, "traits.A.b", "PATCH", ann, {"traits": {"A": {"b": {"c": 1}}}}),
        (400, "50 groups", "PATCH", ann, {"traits": {f"G{n}": {"a": 1} for n in range(51)}}),
        (400, "64 KiB", "PATCH", ann, {"traits": {"A": {"b": "x" * 70_000}}}),
        (400, "idType", "POST", "/Lookup", {"value": PHONE}),
        (400, "observations", "POST", observations, {"observations": [{"content": "x"}] * 11}),
        (400, "[0].content", "POST", observations, {"observations": [{"content": " "}]}),
        (400, "beginDate", "POST", recall, {"beginDate": "9999-12-31T23:59:59-23:00"}),
        (400, "observationsLimit", "POST", recall, {"observationsLimit": 101}),
        (400, "qeury", "POST", recall, {"qeury": "seat"}),
        (400, "pageToken", "GET", f"{observations}?pageToken=%00", None),
        (400, "pageSize", "GET", f"{observations}?pageSize=0", None),
        (404, "no such profile", "GET", "/mem_profile_%00", None),
        (404, "no such memory", "GET", f"{observations}/mem_observation_{'u' * 26}", None),
        (404, "no such identifier", "DELETE", f"{ann}/Identifiers/phone", None),
        (404, "not served", "PUT", "/Bulk", {}),
    ):
        refusal = await wire.send(method, path, body)
        assert (refusal.status_code, refusal.json()["status"]) == (status, status), refusal.text
        assert refusal.json().keys() == {"code", "message", "more_info", "status"}
        assert cause in refusal.json()["message"]

    for content, code in (
        (b"\xff{", "malformed_json"),
        (b"[" * 40 + b"]" * 40, "nested_too_deeply"),
        (b" " * (limits.BODY_BYTES + 1), "body_too_large"),
    ):
        assert (await wire.send("POST", recall, content=content)).json()["more_info"] == code


async def test_a_key_past_its_rate_is_told_when_to_retry(new_stack):
    async with new_stack(requests_per_second=1) as stack:
        wire = Wire(await stack.api())
        answers = await asyncio.gather(*(wire.send("GET", "/unknown") for _ in range(10)))
    refusal = next(answer for answer in answers if answer.status_code == 429)
    assert (refusal.json()["code"], refusal.headers["Retry-After"]) == (20429, "1")
