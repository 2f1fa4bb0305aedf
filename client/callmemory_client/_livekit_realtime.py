"""Memory for LiveKit's realtime models, which keep their instructions for a whole session."""

import asyncio
import re
from copy import copy
from typing import Any, Self

from livekit.agents import Agent, llm
from livekit.agents.llm.chat_context import Instructions

from callmemory_client._call import Call
from callmemory_client._log import logger

_BLOCK = re.compile(r"\n*<caller_memory>\n[^<]*</caller_memory>")
_REPLACED = "The caller's memory has changed. Use no earlier one, and only what follows, if any."


class RealtimeInstructions(llm.Toolset):
    """A toolset with no tools: `setup` is the one hook that runs before such a session opens."""

    def __init__(self, call: Call, agent: Agent) -> None:
        super().__init__(id="callmemory")
        self._call = call
        self._agent = agent
        self._block = call._kept.context.text
        self._updates: set[asyncio.Task[None]] = set()
        call._kept.watchers.append(self._follow_memory)

    async def setup(self) -> Self:
        if self._is_needed():
            await self._call.context()
        return self

    def with_memory(self, own: str | Instructions) -> str | Instructions:
        if not self._is_needed():
            return own
        if isinstance(own, str):
            return self._ending_in_block(own)
        own = copy(own)
        own.dynamic = self._ending_in_block(own.dynamic or "")
        return own

    async def send(self) -> None:
        """Give the model the agent's instructions again, with memory as it now stands."""
        if not (realtime := self._session()):
            return
        try:
            if realtime.capabilities.mutable_instructions:
                text = self._agent.instructions
                if isinstance(text, Instructions):
                    is_spoken = realtime.capabilities.audio_output
                    text = text.render(modality="audio" if is_spoken else "text")
                await realtime.update_instructions(text)
            else:
                chat_ctx = realtime.chat_ctx.copy()
                chat_ctx.add_message(role="system", content=self._ending_in_block(_REPLACED))
                await realtime.update_chat_ctx(chat_ctx)
        except llm.RealtimeError:
            logger.warning("The realtime model did not take a change of memory")

    def _is_needed(self) -> bool:
        activity = self._agent._activity
        return activity is not None and isinstance(activity.llm, llm.RealtimeModel)

    def _session(self) -> llm.RealtimeSession[Any] | None:
        """None while a task has the call. LiveKit reads the instructions afresh when it ends."""
        activity = self._agent._activity
        is_current = activity is not None and activity.session.current_agent is self._agent
        return activity.realtime_llm_session if activity and is_current else None

    def _follow_memory(self) -> None:
        before, self._block = self._block, self._call._kept.context.text
        if self._block != before and self._session():
            update = asyncio.create_task(self.send(), name="callmemory")
            self._updates.add(update)
            update.add_done_callback(self._updates.discard)

    def _ending_in_block(self, instructions: str) -> str:
        """Without an older block, which instructions that were read and written back would hold."""
        return "\n\n".join(filter(None, [_BLOCK.sub("", instructions), self._block]))
