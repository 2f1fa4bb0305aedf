"""Caller memory in a LiveKit Agents session."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any

from livekit.agents import Agent, AgentSession, FlushSentinel, ModelSettings, llm
from livekit.agents.llm.chat_context import DYNAMIC_INSTRUCTIONS_MESSAGE_ID, Instructions

from callmemory_client._call import Call
from callmemory_client._livekit_realtime import RealtimeInstructions
from callmemory_client._livekit_transcript import KEYPAD_PROMPT, Transcript
from callmemory_client._tool import CONSENT_TOOL, FORGET_TOOL, RECALL_TOOL, ToolDefinition

__all__ = ["MemoryAgent", "consent_tool", "forget_tool", "recall_tool", "record_session"]


def recall_tool(call: Call) -> llm.Tool:
    """The tool that searches memory. With `on_demand`, a `MemoryAgent` adds it by itself."""
    return _tool(call, RECALL_TOOL)


def forget_tool(call: Call) -> llm.Tool:
    """The tool that deletes what the caller asks to have forgotten."""
    return _tool(call, FORGET_TOOL)


def consent_tool(call: Call) -> llm.Tool:
    """The tool that records what the caller agrees to have kept."""
    return _tool(call, CONSENT_TOOL)


def _tool(call: Call, definition: ToolDefinition) -> llm.Tool:
    async def run(raw_arguments: dict[str, object]) -> str | None:
        return await call.run_tool(definition["name"], raw_arguments)

    return llm.function_tool(run, raw_schema={**definition})


class MemoryAgent(Agent):
    """An `Agent` whose model is given the caller's memory. `options` are those of `Agent`."""

    def __init__(self, call: Call, **options: Any) -> None:
        self.call = call
        self._realtime_instructions = RealtimeInstructions(call, self)
        tools = list(options.pop("tools", None) or ())
        if call._frequency == "on_demand" and all(t.id != RECALL_TOOL["name"] for t in tools):
            tools.append(recall_tool(call))
        super().__init__(tools=[*tools, self._realtime_instructions], **options)

    # Not `on_user_turn_completed`: greetings and typed input skip that hook, and a change made
    # there throws away the head start of preemptive generation.
    async def llm_node(
        self, chat_ctx: llm.ChatContext, tools: list[llm.Tool], model_settings: ModelSettings
    ) -> AsyncIterator[llm.ChatChunk | str | FlushSentinel]:
        texts = (m.text_content or "" for m in reversed(chat_ctx.messages()) if m.role == "user")
        said = next((text for text in texts if not KEYPAD_PROMPT.search(text)), None)
        if block := (await self.call.context(said)).text:
            chat_ctx = _with_memory(chat_ctx, block)
        async with aclosing(
            Agent.default.llm_node(self, chat_ctx, tools, model_settings)
        ) as chunks:
            async for chunk in chunks:
                yield chunk

    @property
    def instructions(self) -> str | Instructions:
        """A realtime model skips `llm_node`. It is given these, on starting and after a task."""
        return self._realtime_instructions.with_memory(super().instructions)

    async def update_instructions(self, instructions: str) -> None:
        await super().update_instructions(instructions)
        await self._realtime_instructions.send()


def record_session(call: Call, session: AgentSession[Any]) -> None:
    """Record what is said and done in a session, across all of its agents."""
    Transcript(call, session).listen()


def _with_memory(chat_ctx: llm.ChatContext, block: str) -> llm.ChatContext:
    """A copy, so that memory never enters the history.

    Most providers take one system text. LiveKit joins the dynamic instructions to it, if they come
    straight after the prompt, and makes a user's turn of any other system message.
    """
    dynamic = chat_ctx.get_by_id(DYNAMIC_INSTRUCTIONS_MESSAGE_ID)
    theirs = dynamic.content if isinstance(dynamic, llm.ChatMessage) else []
    ours = llm.ChatMessage(
        id=DYNAMIC_INSTRUCTIONS_MESSAGE_ID, role="system", content=[*theirs, block]
    )
    prompt = [m for m in chat_ctx.messages()[:1] if m.role == "system" and m is not dynamic]
    rest = [item for item in chat_ctx.items if item is not dynamic and item not in prompt]
    return llm.ChatContext([*prompt, ours, *rest])
