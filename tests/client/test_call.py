import asyncio
import logging

import httpx
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from callmemory_client import RECALL_TOOL, CallMemory, Outcome
from tests.client.line import FACT, call_from, transcript
from tests.support.stack import eventually

SEAT = "Prefers a window seat on flights"
CABIN = "Owns a cabin by the lake"


async def answered(line, action):
    async def check():
        return line.bodies(action)

    return await eventually(check)


async def test_the_example_greets_a_second_call_with_the_first_calls_fact(
    quick_api, example, monkeypatch, capsys, patient_calls
):
    monkeypatch.setenv("CALLMEMORY_URL", quick_api.url + "/")
    monkeypatch.setenv("CALLMEMORY_API_KEY", quick_api.key + "\n")
    await example("two_calls")["main"]()
    assert "allergic to peanuts" in capsys.readouterr().out


async def test_retrieval_starts_at_the_ring_and_is_kept(memory, line):
    await memory.add_memories("maria", SEAT)
    async with call_from(memory) as call:
        await answered(line, "calls")
        for _ in range(3):
            call.caller_said("Hello?")
            assert SEAT in f"{await call.context()}"
        assert call.caller.status == "verified"
        assert "remember what you tell us" in await call.disclosure()
    assert len(line.bodies("calls")) == 1
    assert not line.bodies("recall")


async def test_an_outage_from_the_ring_to_past_the_end_loses_nothing(memory, line):
    texts = ["Hello" + "o" * n for n in range(150)]
    line.down = True
    async with call_from(memory, deadline=0.01) as call:
        assert (await call.context()).degraded
        assert await call.disclosure() is None
        for text in texts:
            call.caller_said(text)
    await line.failed.wait()
    line.down = False
    await answered(line, "end")
    assert await transcript(memory, call) == [("caller", text) for text in texts]
    assert len(line.bodies("turns")) == 2


async def test_requests_whose_answers_were_lost_count_once(memory, line):
    line.answers_to_lose = ["calls", "turns", "end"]
    async with call_from(memory) as call:
        call.caller_said("Yes.")
        call.caller_said("Yes.")
    assert await transcript(memory, call) == [("caller", "Yes.")] * 2
    assert [body["call_id"] for body in line.bodies("calls")] == [call.id] * 2


async def test_a_refused_turn_takes_no_other_with_it(memory):
    circular = []
    circular.append(circular)
    result = {"seats": {4}, "load": float("nan")}
    async with call_from(memory) as call:
        call.caller_said("One.")
        call.caller_said("x" * 10_001)
        call.upload_audio(b"RIFF", "audio/wav\n")
        call.agent_said("Two.")
        call.tool_returned("loop", result=circular)
        call.tool_returned("", result="It has no name.")
        call.tool_returned("look", result=result)
        result.clear()
    assert await transcript(memory, call) == [
        ("caller", "One."),
        ("agent", "Two."),
        ("look", "ok", {"seats": [4], "load": None}),
    ]


async def test_half_an_emoji_is_left_out_and_the_rest_is_kept(memory):
    await memory.add_memories("maria", SEAT)
    async with call_from(memory) as call:
        call.caller_said("I'm vegan.\ud83d")
        call.agent_said("Noted \ud83d" + "\ude00")
        call.tool_returned("look", result={"note": "\ude00Fine"})
        assert SEAT in (await call.recall(f"{SEAT} \ud83d")).text
    assert await transcript(memory, call) == [
        ("caller", "I'm vegan."),
        ("agent", "Noted \N{GRINNING FACE}"),
        ("look", "ok", {"note": "Fine"}),
    ]


async def test_an_interruption_cuts_a_turn_that_was_already_sent(memory, line):
    async with call_from(memory) as call:
        call.agent_said("That is a table for four on Friday.")
        await answered(line, "turns")
        call.agent_interrupted("That is a table")
    assert await transcript(memory, call) == [("agent", "That is a table")]


async def test_a_call_refused_for_using_anothers_id_neither_reads_nor_writes_it(memory):
    await memory.add_memories("maria", SEAT)
    async with call_from(memory, call_id="same") as first:
        await first.context()
        async with call_from(memory, "omar", call_id="same", recall="each_turn") as second:
            second.caller_said("Which seat do I prefer?")
            assert not (await second.context()).text
            assert not (await second.recall("seat")).text
            assert await second.forget("seat") == Outcome("call_id_in_use")
        first.caller_said("Still here.")
    assert await transcript(memory, first) == [("caller", "Still here.")]


async def test_no_method_raises_or_hangs_without_the_service(broken_memory):
    async with (
        asyncio.timeout(30),
        call_from(broken_memory, recall="each_turn", deadline=0.02) as call,
    ):
        call.caller_said(FACT)
        call.upload_audio(b"RIFF")
        assert (await call.context()).degraded
        assert (await call.recall("seat")).degraded
        assert "unavailable" in await call.run_recall_tool('{"query": "seat"}')
        assert await call.verify({"token": "jwt"}) == Outcome("pending")
        assert await call.set_consent({"audio": False}) == Outcome("pending")
        assert await call.forget() == Outcome("pending")
        assert await call.send_code("maria") == Outcome("unavailable")
        assert await call.verify_code("123456") == Outcome("unavailable")
    assert await call.forget() == Outcome("call_ended")


async def test_each_turn_follows_the_conversation_while_writes_hang(memory, line):
    await memory.add_memories("maria", SEAT, CABIN)
    line.held["turns"] = asyncio.Event()
    async with call_from(memory, recall="each_turn", limit=1) as call:
        for words, expected in [("A window seat on my flight", SEAT), ("My lake cabin", CABIN)] * 2:
            call.caller_said(words)
            assert [m.text for m in (await call.context(words)).memories] == [expected]
        assert len(line.bodies("recall")) == 4
        line.held["turns"].set()


@pytest.mark.parametrize(
    "answer",
    [
        httpx.Response(200, json={"text": "", "degraded": True, "from_a_newer_service": 1}),
        httpx.Response(200, json={"text": "less", "degraded": True}),
        httpx.Response(200, text="<html>Sign in to the proxy</html>"),
        httpx.Response(503),
    ],
)
async def test_a_degraded_or_failed_refresh_keeps_a_good_context(memory, line, answer):
    await memory.add_memories("maria", SEAT)
    line.forged["recall"] = answer
    async with call_from(memory, recall="each_turn") as call:
        call.caller_said("Which seat?")
        assert SEAT in (await call.context()).text
        assert line.bodies("recall")


async def test_a_greeting_that_came_back_empty_and_degraded_is_asked_for_again(memory, line):
    await memory.add_memories("maria", SEAT)
    late = {"caller": {"status": "verified"}, "context": {"degraded": True}, "disclosure": ""}
    line.forged["calls"] = httpx.Response(200, json=late)
    async with call_from(memory) as call:
        assert (await call.context()).degraded
        line.forged.clear()
    assert SEAT in (await call.context()).text


async def test_on_demand_gives_memory_only_through_the_tool(memory):
    await memory.add_memories("maria", SEAT)
    await memory.add_memories("omar", "Prefers an aisle seat")
    assert list(RECALL_TOOL["parameters"]["properties"]) == ["query"]
    async with call_from(memory, recall="on_demand") as call:
        assert not (await call.context()).text
        for arguments in ({"query": "seat", "user_id": "omar"}, '{"query": "seat"}', "{", "[]"):
            found = await call.run_recall_tool(arguments)
            assert SEAT in found
            assert "aisle" not in found
        call.tool_returned(RECALL_TOOL["name"], arguments, found)
        call.caller_said("Thanks.")
    assert await transcript(memory, call) == [("caller", "Thanks.")]


async def test_forgetting_drops_that_topic_from_the_kept_context(memory):
    await memory.add_memories("maria", SEAT, CABIN)
    async with call_from(memory) as call:
        assert await call.forget("the") == Outcome("vague_topic")
        assert CABIN in (await call.context()).text
        assert await call.forget("the cabin by the lake")
        assert [m.text for m in (await call.context()).memories] == [SEAT]


async def test_forget_that_follows_the_turn_that_it_means(memory):
    async with call_from(memory) as call:
        call.caller_said("I always want a window seat.")
        call.caller_said(FACT)
        assert await call.forget()
    await memory.wait_for_call(call.id)
    (kept,) = await memory.list_memories("maria")
    assert "window" in kept.text


async def test_an_answer_from_before_a_forget_does_not_bring_it_back(memory, line):
    await memory.add_memories("maria", CABIN)
    line.held["recall"] = asyncio.Event()
    async with call_from(memory, recall="each_turn") as call:
        call.caller_said("About my cabin")
        await answered(line, "recall")
        assert await call.forget("the cabin by the lake")
        line.held["recall"].set()
        assert not (await call.context()).text


async def test_a_withdrawal_in_an_outage_acts_at_once_and_arrives_before_the_end(memory, line):
    await memory.add_memories("maria", SEAT)
    async with call_from(memory) as call:
        assert SEAT in (await call.context()).text
        line.down = True
        call.caller_said(FACT)
        assert await call.set_consent({"memory": False}, deadline=0.01) == Outcome("pending")
        assert not (await call.context()).text
        line.down = False
    assert not (await memory.wait_for_call(call.id)).added
    assert not (await call.context()).text
    assert "remember" not in await call.disclosure()


async def test_a_guest_who_is_verified_gets_the_accounts_context(memory):
    await memory.add_memories("maria", SEAT)
    async with call_from(memory, identity=None) as call:
        refused = await call.verify({"user_id": "maria", "method": "caller_id"})
        assert refused == Outcome("method_not_accepted")
        assert not (await call.context()).text
        assert await call.verify({"user_id": "maria", "method": "ivr_pin"})
        assert SEAT in (await call.context()).text


async def test_a_one_time_code_verifies_the_caller(embedded_stack):
    codes = []

    async def take_code(request):
        codes.append((await request.json())["code"])
        return web.Response()

    async with RawTestServer(take_code) as webhook:
        code_policy = {"webhook_url": str(webhook.make_url("/")), "secret": "s" * 32}
        api = await embedded_stack.api(policy={"identity": {"one_time_code": code_policy}})
        await api.add("maria", SEAT)
        async with CallMemory(api.url, api.key) as memory, call_from(memory, identity=None) as call:
            assert await call.send_code("maria")
            assert await call.verify_code("0") == Outcome("wrong_code")
            assert await call.verify_code(codes[0])
            assert SEAT in (await call.context()).text


async def test_a_recording_is_stored_in_or_after_its_call(memory, quick_api):
    async with call_from(memory) as call:
        call.upload_audio(b"during")
    assert (await quick_api.http.get(f"/v1/calls/{call.id}/audio")).content == b"during"
    await memory.upload_audio(call.id, b"after", "audio/mpeg")
    stored = await quick_api.http.get(f"/v1/calls/{call.id}/audio")
    assert (stored.content, stored.headers["content-type"]) == (b"after", "audio/mpeg")


async def test_an_error_in_the_block_passes_through_and_the_call_still_ends(memory):
    call = call_from(memory)
    call.caller_said(FACT)
    with pytest.raises(ZeroDivisionError):
        async with call:
            raise ZeroDivisionError
    assert (await memory.wait_for_call(call.id)).added


async def test_logs_hold_no_content(memory, line, caplog):
    caplog.set_level(logging.DEBUG, "callmemory_client")
    caplog.set_level(logging.DEBUG, "httpx")
    caplog.set_level(logging.DEBUG, "httpcore")
    line.answers_to_lose = ["turns"]
    async with call_from(memory, "marker-user", call_id="marker-call") as call:
        call.caller_said("marker")
        call.caller_said("marker " * 2_000)
        await call.recall("marker", limit=-1)
    await memory.list_memories("marker-user")
    assert "refused 1 turn" in caplog.text
    assert "marker" not in caplog.text


async def test_turns_are_held_and_go_together_before_a_recall_that_reads_them(
    memory, line, monkeypatch
):
    monkeypatch.setattr("callmemory_client._outbox._HOLD_SECONDS", 3600)
    await memory.add_memories("maria", SEAT, CABIN)
    async with call_from(memory, limit=1) as call:
        call.agent_said("How can I help?")
        await call.context()
        await memory.get_call(call.id)
        call.caller_said("A window seat on my flight")
        assert [m.text for m in (await call.recall()).memories] == [SEAT]
        assert [len(body["turns"]) for body in line.bodies("turns")] == [2]
