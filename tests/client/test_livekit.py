import asyncio
from types import SimpleNamespace

import pytest
from livekit.agents import (
    NOT_GIVEN,
    ToolError,
    function_tool,
)
from livekit.agents.llm.chat_context import Instructions

from callmemory_client import CONSENT_TOOL, FORGET_TOOL, RECALL_TOOL
from callmemory_client.livekit import consent_tool, forget_tool
from tests.client.line import FACT, assert_told_once, call_from, transcript
from tests.client.livekit_sessions import UNFINISHED, ScriptedModel, session_of, text_session
from tests.support.stack import eventually


async def ring_example(example, *texts):
    model, shutdown = ScriptedModel("Hello!"), []
    job = SimpleNamespace(room=NOT_GIVEN, add_shutdown_callback=shutdown.append)
    async with asyncio.timeout(60), text_session(model) as session:
        await example("livekit_agent")["answer"](job, session, "maria")
        for text in texts:
            await session.run(user_input=text)
    await shutdown[0]()
    return model.inputs


async def test_the_second_call_holds_the_first_calls_fact_exactly_once(
    example, memory, quick_api, monkeypatch, patient_calls
):
    monkeypatch.setenv("CALLMEMORY_URL", quick_api.url)
    monkeypatch.setenv("CALLMEMORY_API_KEY", quick_api.key)
    await memory.set_consent("maria", {"memory": True})
    first = await ring_example(example, FACT)
    assert "caller_memory" not in "".join(first)
    await eventually(lambda: memory.list_memories("maria"))

    second = await ring_example(example, "A table, please.", "On Friday.", "Thanks.")
    assert len(second) == 4
    for model_input in second:
        assert_told_once(model_input)


async def test_the_call_goes_on_without_the_service(broken_memory):
    call = call_from(broken_memory, recall="each_turn", deadline=0.05)
    async with session_of(call, ScriptedModel()) as session:
        await session.run(user_input=FACT)
        await session.run(user_input="Bye.")
        assert [m.text_content for m in session.history.messages()][1::2] == ["Noted."] * 2


async def test_only_the_conversation_is_recorded(memory):
    @function_tool
    async def book(day: str):
        """Book a table."""
        if day == "Monday":
            raise ToolError("Closed")
        return {"error": "full"} if day == "Friday" else {"table": 4}

    await memory.add_memories("maria", "Is allergic to peanuts")
    uses = [("book", {"day": day}) for day in ("Monday", "Friday", "Sunday")]
    model = ScriptedModel(*uses, UNFINISHED, "Go on.")
    call = call_from(memory, recall="each_turn")
    async with session_of(call, model, [book]) as session:
        session.generate_reply(user_input="Book a table, without nuts.")
        await model.stalled.wait()

        async def is_speaking():
            return session.agent_state == "speaking"

        await eventually(is_speaking)
        await session.interrupt()
        await session.run(user_input="Wait.")
        assert "peanuts" not in str(session.history.to_dict())
    for model_input in model.inputs:
        assert_told_once(model_input)
    assert await transcript(memory, call) == [
        ("caller", "Book a table, without nuts."),
        ("book", "error", "Closed"),
        ("book", "error", {"error": "full"}),
        ("book", "ok", {"table": 4}),
        ("agent", UNFINISHED),
        ("caller", "Wait."),
        ("agent", "Go on."),
    ]


async def test_on_demand_adds_the_tool_and_does_not_record_it(memory):
    await memory.add_memories("maria", "Is allergic to peanuts")
    call = call_from(memory, recall="on_demand")
    model = ScriptedModel((RECALL_TOOL["name"], {"query": "allergic"}))
    async with session_of(call, model) as session:
        await session.run(user_input="What can I eat?")
    assert ["peanuts" in model_input for model_input in model.inputs] == [False, True]
    assert await transcript(memory, call) == [("caller", "What can I eat?"), ("agent", "Noted.")]


async def test_the_ready_tools_record_consent_and_forget(memory):
    await memory.add_memories("maria", "Is allergic to peanuts")
    call = call_from(memory)
    model = ScriptedModel(
        (CONSENT_TOOL["name"], {"audio": False}), (FORGET_TOOL["name"], {"about": "peanuts"})
    )
    async with session_of(call, model, [consent_tool(call), forget_tool(call)]) as session:
        await session.run(user_input="Forget my allergy, and no recording.")
    assert await memory.list_memories("maria") == []
    assert (await memory.export("maria"))["calls"][0]["consent"]["audio"] is False


@pytest.mark.parametrize(
    "prompt", ["Take bookings.", Instructions("Take bookings.", dynamic="It is Monday.")], ids=str
)
async def test_every_provider_gets_the_block_in_its_system_text(memory, prompt):
    await memory.add_memories("maria", "Is allergic to peanuts")
    model = ScriptedModel()
    async with session_of(call_from(memory), model, instructions=prompt) as session:
        await session.run(user_input="Hello.")
    own = prompt if isinstance(prompt, str) else prompt.render()
    for provider in ("anthropic", "google", "aws"):
        turns, more = model.contexts[0].to_provider_format(provider)
        (system,) = more.system_messages
        assert system.startswith(own)
        assert_told_once(system)
        assert "peanuts" not in str(turns)
    (system, said), _ = model.contexts[0].to_provider_format("openai")
    assert_told_once(system["content"])
    assert said == {"role": "user", "content": "Hello."}
