"""Caller memory in a LiveKit Agents session."""

import ast
from collections.abc import AsyncIterator
from contextlib import aclosing
from itertools import takewhile
from typing import Any

from livekit.agents import (
    Agent,
    AgentSession,
    ConversationItemAddedEvent,
    FlushSentinel,
    FunctionToolsExecutedEvent,
    ModelSettings,
    llm,
)

from callmemory_client._call import Call
from callmemory_client._payloads import decoded, reports_failure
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
        tools = list(options.pop("tools", None) or ())
        if call._frequency == "on_demand" and all(t.id != RECALL_TOOL["name"] for t in tools):
            tools.append(recall_tool(call))
        super().__init__(tools=tools, **options)
        self.call = call

    # Not `on_user_turn_completed`: greetings and typed input skip that hook, and a change made
    # there throws away the head start of preemptive generation.
    async def llm_node(
        self, chat_ctx: llm.ChatContext, tools: list[llm.Tool], model_settings: ModelSettings
    ) -> AsyncIterator[llm.ChatChunk | str | FlushSentinel]:
        said = (m.text_content for m in reversed(chat_ctx.messages()) if m.role == "user")
        if block := (await self.call.context(next(said, None))).text:
            chat_ctx = _with_memory(chat_ctx, block)
        async with aclosing(
            Agent.default.llm_node(self, chat_ctx, tools, model_settings)
        ) as chunks:
            async for chunk in chunks:
                yield chunk


def record_session(call: Call, session: AgentSession[Any]) -> None:
    """Record what is said and done in a session, across all of its agents."""

    def record_message(event: ConversationItemAddedEvent) -> None:
        # Only what enters the conversation is reported, and of an interrupted reply what was heard.
        if isinstance(event.item, llm.ChatMessage) and (text := event.item.text_content):
            if event.item.role == "user":
                call.caller_said(text)
            elif event.item.role == "assistant":
                call.agent_said(text)

    def record_tools(event: FunctionToolsExecutedEvent) -> None:
        for use, output in event.zipped():
            result = _result(output.output)
            ok = not (output.is_error or reports_failure(result))
            call.tool_returned(use.name, decoded(use.arguments), result, ok=ok)

    session.on("conversation_item_added", record_message)
    session.on("function_tools_executed", record_tools)


def _with_memory(chat_ctx: llm.ChatContext, block: str) -> llm.ChatContext:
    """A copy, so that memory never enters the history."""
    items = list(chat_ctx.items)
    prompt = takewhile(lambda item: item.type == "message" and item.role == "system", items)
    items.insert(len(list(prompt)), llm.ChatMessage(role="system", content=[block]))
    return llm.ChatContext(items)


def _result(output: str) -> object:
    """LiveKit keeps `str()` of what a tool returned, so a dictionary comes in Python's spelling."""
    try:
        return ast.literal_eval(output) if output.startswith(("{'", "[{'")) else decoded(output)
    except (ValueError, SyntaxError, TypeError):
        return output
