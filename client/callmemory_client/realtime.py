"""Caller memory in an OpenAI Realtime session, over whatever connection you already have."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from callmemory_client._call import Call
from callmemory_client._realtime_transcript import Transcript
from callmemory_client._tool import RECALL_TOOL, TOOL_NAMES

__all__ = ["RealtimeMemory"]


class RealtimeMemory:
    """Turns the server's events into turns, and says what to send back.

    A session update replaces the instructions and the tools whole, so it needs yours.
    """

    def __init__(
        self, call: Call, *, instructions: str, tools: Sequence[Mapping[str, Any]] = ()
    ) -> None:
        self.instructions = instructions
        self._call = call
        self._tools = list(tools)
        self._transcript = Transcript(call)
        self._injected = ""

    async def session_update(self) -> dict[str, Any]:
        """The event that puts memory in place. Send it before the first response."""
        await self._call.context()
        update = self._instructions_update()
        tools = self._tools
        if self._call._frequency == "on_demand" and not any(map(_is_recall, tools)):
            tools = [*tools, {"type": "function", **RECALL_TOOL}]
        if tools:
            update["session"]["tools"] = tools
        return update

    async def handle(self, event: Mapping[str, Any] | BaseModel) -> list[dict[str, Any]]:
        """Give it every server event, and send what it returns. Only memory's tools wait."""
        fields = event.model_dump(warnings=False) if isinstance(event, BaseModel) else event
        self._transcript.observe(fields)
        replies = []
        match fields:
            case {"type": "response.done", "response": {"status": "completed", "output": [*items]}}:
                replies = await self._answer_tool(items)
        if self._call._kept.context.text != self._injected:
            replies.insert(0, self._instructions_update())
        return replies

    def _instructions_update(self) -> dict[str, Any]:
        self._injected = self._call._kept.context.text
        instructions = "\n\n".join(filter(None, [self.instructions, self._injected]))
        session = {"type": "realtime", "instructions": instructions}
        return {"type": "session.update", "session": session}

    async def _answer_tool(self, items: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        uses = [item for item in items if item.get("type") == "function_call"]
        ours = [use for use in uses if use.get("name") in TOOL_NAMES]
        outputs = await asyncio.gather(
            *(self._call.run_tool(use["name"], use.get("arguments", {})) for use in ours)
        )
        replies: list[dict[str, Any]] = [
            {
                "type": "conversation.item.create",
                "item": {"type": "function_call_output", "call_id": use["call_id"], "output": text},
            }
            for use, text in zip(ours, outputs, strict=True)
        ]
        # If the application has a tool to answer too, it asks for the next response itself.
        return [*replies, {"type": "response.create"}] if ours and ours == uses else replies


def _is_recall(tool: Mapping[str, Any]) -> bool:
    return tool.get("name") == RECALL_TOOL["name"]
