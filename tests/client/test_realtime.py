import asyncio
import json

from openai import AsyncOpenAI
from openai.types.realtime import RealtimeClientEvent, RealtimeServerEvent
from pydantic import TypeAdapter
from websockets.asyncio.server import serve

from callmemory_client import FORGET_TOOL, RECALL_TOOL
from callmemory_client.realtime import RealtimeMemory
from tests.client.line import FACT, assert_told_once, call_from, transcript

SERVER_EVENT, CLIENT_EVENT = TypeAdapter(RealtimeServerEvent), TypeAdapter(RealtimeClientEvent)


def event(kind, **fields):
    """Checked against the SDK's own schema."""
    given = {"type": kind, "event_id": "event", **fields}
    SERVER_EVENT.validate_python(given)
    return given


def added(item_id, after, **item):
    return event("conversation.item.added", previous_item_id=after, item={"id": item_id, **item})


def speech(item_id, after=None):
    return added(item_id, after, type="message", role="user", content=[{"type": "input_audio"}])


def heard(item_id, text):
    kind = "conversation.item.input_audio_transcription.completed"
    usage = {"type": "duration", "seconds": 1}
    return event(kind, item_id=item_id, content_index=0, transcript=text, usage=usage)


def reply(item_id, after, text):
    place = {"response_id": "response", "output_index": 0, "content_index": 0}
    return [
        added(item_id, after, type="message", role="assistant", status="in_progress", content=[]),
        event("response.output_audio_transcript.done", item_id=item_id, transcript=text, **place),
    ]


def truncated(item_id, ms):
    return event("conversation.item.truncated", item_id=item_id, content_index=0, audio_end_ms=ms)


def use(call_id, name):
    arguments = '{"query": "allergic"}'
    return {"type": "function_call", "call_id": call_id, "name": name, "arguments": arguments}


def tool(call_id, name, output):
    return [
        added(f"use-{call_id}", None, **use(call_id, name)),
        added(
            f"result-{call_id}", None, type="function_call_output", call_id=call_id, output=output
        ),
    ]


def done(*output):
    return event("response.done", response={"status": "completed", "output": list(output)})


async def feed(realtime, *events):
    replies = [sent for given in events for sent in await realtime.handle(given)]
    for sent in replies:
        CLIENT_EVENT.validate_python(sent)
    return replies


async def ring_example(example, memory, call_id, *events):
    """Gives the instructions that were in force for the greeting."""
    session = {}

    async def vendor(socket):
        while (received := json.loads(await socket.recv()))["type"] != "response.create":
            session.update(received["session"])
        for given in events:
            await socket.send(json.dumps(given))

    async with asyncio.timeout(60), serve(vendor, "127.0.0.1", 0) as server:
        address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        urls = {"base_url": f"http://{address}", "websocket_base_url": f"ws://{address}"}
        async with AsyncOpenAI(api_key="key", **urls) as openai:
            await example("openai_realtime")["answer"](memory, openai, call_id, "maria")
    return session["instructions"]


async def test_the_second_call_is_greeted_with_the_first_calls_fact(example, memory, patient_calls):
    events = [speech("u1"), *reply("a1", "u1", "Noted."), heard("u1", FACT)]
    await memory.set_consent("maria", {"memory": True})
    assert "caller_memory" not in await ring_example(example, memory, "rtc_1", *events)
    await memory.wait_for_call("rtc_1")
    assert_told_once(await ring_example(example, memory, "rtc_2"))


async def test_the_call_goes_on_without_the_service(broken_memory):
    async with (
        asyncio.timeout(30),
        call_from(broken_memory, recall="on_demand", deadline=0.02) as call,
    ):
        realtime = RealtimeMemory(call, instructions="Be brief.")
        assert (await realtime.session_update())["session"]["instructions"] == "Be brief."
        asked = done(use("c1", RECALL_TOOL["name"]))
        output, go_on = await feed(realtime, speech("u1"), heard("u1", FACT), asked)
    assert "unavailable" in output["item"]["output"]
    assert go_on == {"type": "response.create"}


async def test_turns_are_recorded_in_the_conversations_order(memory):
    async with call_from(memory) as call:
        await feed(
            RealtimeMemory(call, instructions=""),
            added("s1", None, type="message", role="system", content=[{"text": "Be kind."}]),
            speech("u1", "s1"),
            *reply("a1", "u1", "That is a table for four on Friday."),
            truncated("a1", 1_300),
            speech("u2", "a1"),
            heard("u2", "Sunday."),
            heard("u1", "A table, please."),
            *tool("c1", "book", '{"error": "full"}'),
            *tool("c2", RECALL_TOOL["name"], "Is vegan"),
            *tool("c3", "book", '{"table": 4}'),
            *reply("a2", "result-c3", "Booked for Sunday."),
            truncated("a2", 600),
            {"type": "conversation.item.added", "item": None},
            speech("never-transcribed", "a2"),
            *reply("a3", "never-transcribed", "Goodbye."),
        )
    assert await transcript(memory, call) == [
        ("caller", "A table, please."),
        ("agent", "That is a table"),
        ("caller", "Sunday."),
        ("book", "error", {"error": "full"}),
        ("book", "ok", {"table": 4}),
        ("agent", "Booked"),
        ("agent", "Goodbye."),
    ]


async def test_the_instructions_are_sent_again_only_when_memory_changes(memory):
    await memory.add_memories("maria", "Is allergic to peanuts")
    async with call_from(memory) as call:
        realtime = RealtimeMemory(call, instructions="Be brief.")
        assert_told_once((await realtime.session_update())["session"]["instructions"])
        assert not await feed(realtime, done())
        await call.forget("allergic to peanuts")
        (update,) = await feed(realtime, done(), done())
    assert update["session"] == {"type": "realtime", "instructions": "Be brief."}


async def test_the_tool_is_offered_and_answered_beside_the_applications(memory):
    await memory.add_memories("maria", "Is allergic to peanuts")
    async with call_from(memory, recall="on_demand") as call:
        realtime = RealtimeMemory(
            call, instructions="", tools=[{"type": "function", "name": "book"}]
        )
        update = CLIENT_EVENT.validate_python(await realtime.session_update())
        assert [tool.name for tool in update.session.tools] == ["book", RECALL_TOOL["name"]]
        (output,) = await feed(realtime, done(use("c1", "book"), use("c2", RECALL_TOOL["name"])))
    assert output["item"]["call_id"] == "c2"
    assert_told_once(output["item"]["output"])


async def test_the_forget_tool_is_answered_after_the_block_has_been_replaced(memory):
    await memory.add_memories("maria", "Is allergic to peanuts")
    forget = use("c1", FORGET_TOOL["name"]) | {"arguments": '{"about": "peanuts"}'}
    async with call_from(memory) as call:
        realtime = RealtimeMemory(
            call, instructions="Hi.", tools=[{"type": "function", **FORGET_TOOL}]
        )
        CLIENT_EVENT.validate_python(await realtime.session_update())
        update, output, _ = await feed(realtime, done(forget))
    assert update["session"]["instructions"] == "Hi."
    assert "being deleted" in output["item"]["output"]
