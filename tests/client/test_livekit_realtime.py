"""LiveKit's OpenAI Realtime and GPT-Live models, with a stand-in for OpenAI on loopback."""

import asyncio
import json
from contextlib import asynccontextmanager

import aiohttp
from livekit.agents import AgentSession, AgentTask
from livekit.agents.llm._realtime.gpt_live import GPTLiveModel
from livekit.agents.llm._realtime.openai import RealtimeModel
from livekit.agents.llm.chat_context import Instructions
from websockets.asyncio.server import serve

from callmemory_client.livekit import MemoryAgent, record_session
from tests.client.line import assert_told_once, call_from, transcript

PROMPT = "Take bookings."


class OpenAI:
    def __init__(self):
        self.instructions = asyncio.Queue()
        self.connected = asyncio.Future()

    async def serve(self, socket):
        self.connected.set_result(socket)
        async for message in socket:
            match json.loads(message):
                case {"type": kind, "session": {"instructions": str(text)}}:
                    self.instructions.put_nowait(text)
                    if kind == "session.start":
                        await self.send("session.started", session={"id": "s"})
                case {"type": "session.instructions.append", "content": text}:
                    self.instructions.put_nowait(text)
                case {"type": "session.close"}:
                    await self.send("session.closed")

    async def send(self, kind, **fields):
        await (await self.connected).send(json.dumps({"type": kind, "event_id": "e", **fields}))

    async def reply(self, item_id, text):
        response, place = {"id": item_id}, {"response_id": item_id, "output_index": 0}
        item = {"id": item_id, "type": "message", "role": "assistant", "content": []}
        part = place | {"item_id": item_id, "content_index": 0}
        await self.send("response.created", response=response)
        await self.send("response.output_item.added", item=item, **place)
        await self.send("response.content_part.added", part={"type": "text"}, **part)
        await self.send("response.output_text.delta", delta=text, **part)
        await self.send("response.output_item.done", item=item, **place)
        await self.send("response.done", response=response | {"status": "completed", "output": []})


@asynccontextmanager
async def session_of(call, agent, model_class=RealtimeModel, **options):
    openai = OpenAI()
    async with (
        asyncio.timeout(60),
        call,
        serve(openai.serve, "127.0.0.1", 0) as server,
        aiohttp.ClientSession() as http,
    ):
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        model = model_class(api_key="key", base_url=url, http_session=http, **options)
        turns = {"turn_detection": "realtime_llm"}
        async with AgentSession(llm=model, vad=None, turn_handling=turns) as session:
            record_session(call, session)
            await session.start(agent)
            yield openai, session


async def test_the_session_opens_with_the_block_and_follows_each_change(memory):
    await memory.add_memories("maria", "Is allergic to peanuts")
    call = call_from(memory, identity=None)
    agent = MemoryAgent(call, instructions=PROMPT)
    async with session_of(call, agent) as (openai, _):
        assert await openai.instructions.get() == PROMPT

        await call.verify({"user_id": "maria", "method": "ivr_pin"})
        assert_told_once(await openai.instructions.get())

        await agent.update_instructions(f"{agent.instructions}\nBe brief.")
        await openai.instructions.get()
        changed = await openai.instructions.get()
        assert changed.startswith(f"{PROMPT}\nBe brief.")
        assert_told_once(changed)

        await call.forget("allergic to peanuts")
        assert await openai.instructions.get() == f"{PROMPT}\nBe brief."


async def test_the_block_comes_back_after_a_task(memory):
    class Step(AgentTask):
        async def on_enter(self):
            self.complete(None)

    class Host(MemoryAgent):
        async def on_enter(self):
            await Step(instructions="Ask for the day.")

    await memory.add_memories("maria", "Is allergic to peanuts")
    call = call_from(memory)
    host = Host(call, instructions=Instructions(PROMPT, audio="Speak up.", dynamic="It is Monday."))
    async with session_of(call, host) as (openai, _):
        before, during, after = [await openai.instructions.get() for _ in range(3)]
    assert before.startswith(f"{PROMPT}\n\nSpeak up.\nIt is Monday.")
    assert_told_once(before)
    assert (during, after) == ("Ask for the day.", before)


async def test_a_model_whose_instructions_are_fixed_is_told_of_a_change(memory):
    await memory.add_memories("maria", "Is allergic to peanuts")
    call = call_from(memory)
    async with session_of(call, MemoryAgent(call, instructions=PROMPT), GPTLiveModel) as (
        openai,
        _,
    ):
        assert_told_once(await openai.instructions.get())
        await call.forget("allergic to peanuts")
        change = await openai.instructions.get()
    assert "memory has changed" in change
    assert "peanuts" not in change


async def test_an_answer_that_is_transcribed_after_the_reply_is_put_back_before_it(memory):
    call, added = call_from(memory), asyncio.Queue()
    agent = MemoryAgent(call, instructions=PROMPT)
    async with session_of(call, agent, modalities=["text"]) as (openai, session):
        session.on("conversation_item_added", added.put_nowait)
        await openai.reply("question", "What is your PIN?")
        await added.get()
        await openai.send("input_audio_buffer.speech_started", item_id="answer", audio_start_ms=0)
        await openai.send("input_audio_buffer.speech_stopped", item_id="answer", audio_end_ms=9)
        await openai.reply("thanks", "Thank you. How many guests?")
        await added.get()
        await openai.send(
            "conversation.item.input_audio_transcription.completed",
            item_id="answer",
            content_index=0,
            transcript="4821",
        )
        await added.get()
    assert await transcript(memory, call) == [
        ("agent", "What is your PIN?"),
        ("caller", "[PIN]"),
        ("agent", "Thank you. How many guests?"),
    ]
