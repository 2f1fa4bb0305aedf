"""Real LiveKit sessions around scripted models."""

import asyncio
import json
from contextlib import asynccontextmanager

from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, AgentSession, llm

from callmemory_client.livekit import MemoryAgent, record_session

UNFINISHED = "That is a table for"


class ScriptedModel(llm.LLM):
    """Each step is a reply, or a tool's (name, arguments). After the last it says "Noted."."""

    def __init__(self, *script):
        super().__init__()
        self.script, self.inputs, self.contexts = list(script), [], []
        self.stalled = asyncio.Event()

    def chat(self, *, chat_ctx, tools=None, **_):
        texts = (getattr(i, "text_content", "") or getattr(i, "output", "") for i in chat_ctx.items)
        self.inputs.append("\n".join(texts))
        self.contexts.append(chat_ctx.copy())
        return Reply(self, chat_ctx=chat_ctx, tools=tools, conn_options=DEFAULT_API_CONNECT_OPTIONS)


class Reply(llm.LLMStream):
    async def _run(self):
        model = self._llm
        step, step_id = model.script.pop(0) if model.script else "Noted.", str(len(model.inputs))
        if isinstance(step, str):
            delta = llm.ChoiceDelta(role="assistant", content=step)
        else:
            use = llm.FunctionToolCall(name=step[0], arguments=json.dumps(step[1]), call_id=step_id)
            delta = llm.ChoiceDelta(role="assistant", tool_calls=[use])
        self._event_ch.send_nowait(llm.ChatChunk(id=step_id, delta=delta))
        if step == UNFINISHED:
            model.stalled.set()
            await asyncio.Future()


def text_session(model):
    """Without the default voice and turn detectors, which are hosted services."""
    return AgentSession(llm=model, vad=None, turn_handling={"turn_detection": "manual"})


@asynccontextmanager
async def session_of(call, model, tools=(), instructions="Take bookings."):
    async with asyncio.timeout(60), call, text_session(model) as session:
        record_session(call, session)
        await session.start(MemoryAgent(call, instructions=instructions, tools=tools))
        yield session
