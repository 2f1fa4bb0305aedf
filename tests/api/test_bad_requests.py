"""A bad request gets a problem that names the cause, and stores nothing."""

import json

import pytest

from callmemory import limits
from callmemory.calls.conversation import MANY_TURNS
from tests.support.stack import caller, tool


def problem_of(response):
    problem = response.json()
    assert response.headers["content-type"] == "application/problem+json"
    assert problem["status"] == response.status_code
    return response.status_code, problem["code"], problem.get("field")


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"consnet": {}}, "consnet"),
        ({"consent": {"memory": "yes"}}, "consent.memory"),
        ({"identity": {"user_id": "ana"}}, "identity"),
        ({"identity": {"user_id": "", "method": "login"}}, "identity.user_id"),
        ({"identity": {"user_id": "a\x00b", "method": "login"}}, "identity.user_id"),
        ({"call_id": "a/b"}, "call_id"),
        ({"timezone": "Mars/Olympus"}, "timezone"),
        ({"timezone": "../../etc/passwd"}, "timezone"),
        ({"started_at": "03/04/2026"}, "started_at"),
        ({"started_at": "2026-03-10T23:30:00"}, "started_at"),
        ({"started_at": "0001-01-01T00:00:00+14:00"}, "started_at"),
        ({"limit": -1}, "limit"),
        ([], "body"),
    ],
)
async def test_a_malformed_start_names_its_field(quick_api, body, field):
    assert problem_of(await quick_api.http.post("/v1/calls", json=body)) == (
        422,
        "invalid_request",
        field,
    )


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b'{"phone": ', "malformed_json"),
        (b'{"phone": "\xff"}', "malformed_json"),
        (b'{"phone": "\\ud800"}', "malformed_json"),
        (b'{"limit": NaN}', "malformed_json"),
        (b"[" * 40 + b"]" * 40, "nested_too_deeply"),
        (b"[" * 100_000, "nested_too_deeply"),
    ],
    ids=["cut off", "not UTF-8", "half a pair", "NaN", "deep", "very deep"],
)
async def test_a_body_that_is_not_sound_json(quick_api, content, code):
    assert problem_of(await quick_api.http.post("/v1/calls", content=content)) == (
        422,
        code,
        "body",
    )


async def test_json_needs_no_content_type(quick_api):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert (
        await quick_api.http.post("/v1/calls", content=b'{"call_id": "c1"}', headers=form)
    ).json()["call_id"] == "c1"


async def test_an_oversized_body_is_refused_declared_or_not(quick_api):
    body = json.dumps({"intent": "x" * limits.BODY_BYTES}).encode()

    async def undeclared():
        yield body

    for content in (body, undeclared()):
        assert problem_of(await quick_api.http.post("/v1/calls", content=content)) == (
            413,
            "body_too_large",
            "body",
        )


@pytest.mark.parametrize(
    ("turn", "field"),
    [
        ({"role": "system", "text": "Be kind."}, "turns[1].role"),
        ({"role": "caller"}, "turns[1].text"),
        (caller("x" * (limits.TURN_CHARACTERS + 1)), "turns[1].text"),
        (tool("book", status="maybe"), "turns[1].status"),
        (tool("book", result="x" * limits.TOOL_PAYLOAD_BYTES), "turns[1].result"),
    ],
    ids=["role", "no text", "long text", "status", "long result"],
)
async def test_one_bad_turn_stores_none_of_its_batch(quick_api, turn, field):
    call_id = (await quick_api.start("ana"))["call_id"]
    good = caller("I have a cat.", id="t1")
    for route in ("turns", "end"):
        response = await quick_api.http.post(
            f"/v1/calls/{call_id}/{route}", json={"turns": [good, turn]}
        )
        assert problem_of(response) == (422, "invalid_request", field)
    assert await quick_api.say(call_id, good) == {"added": 1}


async def test_a_call_past_its_limit_keeps_what_it_had(api, monkeypatch):
    monkeypatch.setattr(limits, "TURNS_PER_CALL", 3)
    call_id = (await api.start("ana"))["call_id"]
    for _ in range(3):
        await api.say(call_id, caller("I have a cat.", id="t1"), caller("Thanks.", id="t2"))
    response = await api.http.post(
        f"/v1/calls/{call_id}/turns", json={"turns": [caller("I own a van.")] * 2}
    )
    assert problem_of(response) == (422, "call_too_long", "turns")
    await api.finish(call_id)
    assert await api.texts("ana") == ["I have a cat"]


async def test_a_full_profile_refuses_a_write_whole(quick_api, monkeypatch):
    monkeypatch.setattr(limits, "MEMORIES_PER_USER", 2)
    await quick_api.add("ana", "Has a cat")
    body = {"memories": [{"text": "Owns a van"}, {"text": "Lives in Leeds"}]}
    assert problem_of(await quick_api.http.post("/v1/users/ana/memories", json=body)) == (
        422,
        "too_many_memories",
        "memories",
    )
    assert await quick_api.texts("ana") == ["Has a cat"]


async def test_an_unknown_call_or_route(api):
    for route, body in (("turns", {"turns": []}), ("end", {}), ("recall", {}), ("retry", None)):
        assert problem_of(await api.http.post(f"/v1/calls/nope/{route}", json=body)) == (
            404,
            "unknown_call",
            "call_id",
        )
    assert problem_of(await api.http.get("/v1/nope"))[:2] == (404, "not_found")
    assert problem_of(await api.http.get("/v1/imports"))[:2] == (405, "method_not_allowed")


async def test_turns_after_the_end_are_refused_and_a_repeated_end_is_not(api):
    call_id = (await api.start("ana"))["call_id"]
    ending, late = {"turns": [caller("I have a cat.")]}, {"turns": [caller("I own a van.")]}
    for _ in range(2):
        await api.post(f"/v1/calls/{call_id}/end", ending)
        for route in ("turns", "end"):
            assert problem_of(await api.http.post(f"/v1/calls/{call_id}/{route}", json=late)) == (
                409,
                "call_ended",
                "call_id",
            )
        await api.settled(call_id)
    assert await api.texts("ana") == ["I have a cat"]


async def test_a_repeated_idempotency_key_changes_nothing(api):
    key = {"Idempotency-Key": "k1"}
    first, second = [await api.post("/v1/calls", {}, headers=key) for _ in range(2)]
    assert first == second
    turns = {"turns": [caller("Hello."), caller("Hello.")]}
    added = [
        await api.post(f"/v1/calls/{first['call_id']}/turns", turns, headers=key) for _ in range(2)
    ]
    assert added == [{"added": 2}, {"added": 0}]

    write = {"memories": [{"text": "Has a cat"}], "reconcile": False}
    first, second = [await api.post("/v1/users/ana/memories", write, headers=key) for _ in range(2)]
    assert (first, await api.texts("ana")) == (second, ["Has a cat"])
    reused = await api.http.post("/v1/users/ben/memories", json=write, headers=key)
    assert problem_of(reused) == (409, "idempotency_key_reused", "Idempotency-Key")


@pytest.mark.parametrize(
    "others",
    [
        [caller("I own a van.")],
        [caller("I own a van."), caller("I live in Leeds.")],
        [caller("I own a van. And", heard="I own a van.")],
    ],
)
async def test_a_key_that_is_reused_for_other_turns_is_refused_whole(api, others):
    call_id, key = (await api.start("ana"))["call_id"], {"Idempotency-Key": "k1"}
    path = f"/v1/calls/{call_id}/turns"
    await api.post(path, {"turns": [caller("I have a cat.")]}, headers=key)
    reused = await api.http.post(path, json={"turns": others}, headers=key)
    assert problem_of(reused) == (409, "idempotency_key_reused", "Idempotency-Key")
    await api.finish(call_id)
    assert await api.texts("ana") == ["I have a cat"]


async def test_many_turns_sent_again_under_their_key_are_a_repeat(quick_api):
    call_id, key = (await quick_api.start("ana"))["call_id"], {"Idempotency-Key": "k1"}
    said = [caller(f"Item {number}.") for number in range(MANY_TURNS)]
    tool = {"role": "tool", "name": "order", "status": "ok"}
    added = [
        await quick_api.post(
            f"/v1/calls/{call_id}/turns",
            {"turns": [*said, {**tool, "result": result}]},
            headers=key,
        )
        for result in ({"total": 0.1, "items": [2]}, {"items": [2], "total": 0.1})
    ]
    assert added == [{"added": MANY_TURNS + 1}, {"added": 0}]


async def test_a_user_id_is_any_text(api):
    for user, in_path in (
        ("auth0|a/b c", "auth0%7Ca%2Fb%20c"),
        ("' OR 1=1 --", "'%20OR%201=1%20--"),
        ("山田", "山田"),
        (1042, "1042"),
    ):
        await api.add(in_path, "Has a cat")
        assert "Has a cat" in (await api.start(user))["context"]["text"]


async def test_a_key_past_its_rate_is_told_when_to_return(new_stack):
    async with new_stack(requests_per_second=1) as stack:
        api, other = await stack.api(), await stack.api()
        for _ in range(50):
            if (response := await api.http.get("/v1/receipt-key")).status_code != 200:
                break
        assert (problem_of(response)[:2], response.headers["retry-after"]) == (
            (429, "rate_limited"),
            "1",
        )
        assert (await other.http.get("/v1/receipt-key")).is_success
