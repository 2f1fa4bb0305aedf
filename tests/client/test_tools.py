"""The tools with which a model forgets and records consent."""

import json

from callmemory_client import CONSENT_TOOL, FORGET_TOOL
from tests.client.line import FACT, call_from, transcript

CABIN, SEAT = "Owns a cabin by the lake", "Prefers a window seat"


async def kept(memory):
    return sorted(each.text for each in await memory.list_memories("maria"))


async def test_the_model_is_told_whether_anything_was_deleted(memory):
    await memory.add_memories("maria", CABIN, SEAT)
    async with call_from(memory) as call:
        assert "none was deleted" in await call.run_forget_tool({"about": "my tax return"})
        assert "Nothing was deleted. Ask" in await call.run_forget_tool({"about": "the"})
        assert await kept(memory) == [CABIN, SEAT]
        answer = await call.run_tool(FORGET_TOOL["name"], json.dumps({"about": "the cabin"}))
        assert "being deleted" in answer
        call.tool_returned(FORGET_TOOL["name"], {}, answer)
        call.caller_said("Thanks.")
    assert await kept(memory) == [SEAT]
    assert await transcript(memory, call) == [("caller", "Thanks.")]


async def test_unclear_arguments_change_nothing(memory, line):
    unclear = ({}, "{", "[]", {"everything": "no"}, {"about": "the cabin", "everything": True})
    async with call_from(memory) as call:
        for arguments in unclear:
            assert "Nothing was deleted" in await call.run_forget_tool(arguments)
        for arguments in ({}, {"memory": "no"}):
            assert "Nothing was recorded" in await call.run_consent_tool(arguments)
        assert await call.run_tool("book", {}) is None
    assert line.bodies("forget") == line.bodies("consent") == []


async def test_everything_reaches_earlier_calls(memory):
    await memory.add_memories("maria", CABIN)
    async with call_from(memory) as call:
        assert "being deleted" in await call.run_forget_tool({"everything": True})
    assert await kept(memory) == []


async def test_everything_is_only_their_own_part_for_someone_else(memory):
    await memory.add_memories("maria", CABIN)
    async with call_from(memory) as call:
        call.caller_said("Hello, I'm her son.")
        assert "not the account holder" in await call.run_forget_tool({"everything": True})
    assert await kept(memory) == [CABIN]


async def test_a_yes_in_the_call_lets_it_be_remembered(memory):
    async with call_from(memory, consent=None) as call:
        assert await call.run_tool(CONSENT_TOOL["name"], {"memory": True}) == "Noted."
        call.caller_said(FACT)
    assert (await memory.wait_for_call(call.id)).added


async def test_in_an_outage_the_model_is_told_not_to_promise(broken_memory):
    async with call_from(broken_memory, deadline=0.01) as call:
        assert "not confirmed" in await call.run_forget_tool({"about": "the cabin"})
        assert "not confirmed" in await call.run_consent_tool({"memory": False})


async def test_forgetting_everything_stands_until_the_user_agrees_again(memory):
    async with call_from(memory) as call:
        await call.run_forget_tool({"everything": True})
    assert (await memory.get_consent("maria")).memory is False
    assert (await memory.set_consent("maria", {"memory": True})).audio is False
    async with call_from(memory, consent=None) as call:
        call.caller_said(FACT)
    assert (await memory.wait_for_call(call.id)).added


async def test_the_tools_reach_an_account_that_was_verified_in_mid_call(memory):
    await memory.add_memories("maria", CABIN, SEAT)
    async with call_from(memory, identity=None) as call:
        assert await call.verify({"user_id": "maria", "method": "otp"})
        assert "being deleted" in await call.run_forget_tool({"about": "the cabin"})
        assert [each.text for each in (await call.context()).memories] == [SEAT]
        assert await call.run_consent_tool({"memory": False}) == "Noted."
        assert (await call.recall("seat")).text == ""
        assert (await memory.get_call(call.id)).status == "live"
