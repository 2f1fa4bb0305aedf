"""From the events of a LiveKit session to the turns of a call."""

import ast
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from livekit import rtc
from livekit.agents import (
    AgentSession,
    ConversationItemAddedEvent,
    FunctionToolsExecutedEvent,
    UserStateChangedEvent,
    get_job_context,
    llm,
)
from livekit.agents.voice.events import (
    ToolCallEnded,
    ToolCallStarted,
    ToolCallUpdated,
    ToolExecutionUpdatedEvent,
)

from callmemory_client._call import Call
from callmemory_client._payloads import decoded, reports_failure

KEYPAD_PROMPT = re.compile(r"<dtmf_inputs>([^<]*)</dtmf_inputs>")
"""`GetDtmfTask` writes the keys into a prompt of its own, which has the role `user`."""
_OWN_MODULE = re.compile(r"livekit\.agents\.(?!llm\.mcp|beta\.toolsets\.tool_proxy)")
"""The tools of an MCP server and of a proxy are the application's, though LiveKit wraps them."""
_SHORTEST_SECRET = 3


class Transcript:
    def __init__(self, call: Call, session: AgentSession[Any]) -> None:
        self._call = call
        self._session = session
        self._started: dict[str, llm.FunctionCall] = {}
        """A call that was cancelled, or turned away as a duplicate, is not here."""
        self._builtin: set[str] = set()
        self._deferred: set[str] = set()
        """These answered the model with a note of progress. Their result comes later."""
        self._pressed = ""
        """Keys that have not entered the conversation. A `#` stands between two entries."""
        self._spoke_at: float | None = None
        """When the caller began a turn whose words a realtime model has yet to give."""
        self._held: list[Callable[[], object]] = []
        call._before_end.append(self._release)

    def listen(self) -> None:
        self._session.on("conversation_item_added", self._record_message)
        self._session.on("tool_execution_updated", self._follow_tool)
        self._session.on("function_tools_executed", self._record_tools)
        self._session.on("user_state_changed", self._await_words)
        if job := get_job_context(required=False):
            job.room.on("sip_dtmf_received", self._note_key)

    def _note_key(self, key: rtc.SipDTMF) -> None:
        self._pressed += key.digit

    def _record_keys_in(self, payload: str) -> None:
        """Redaction must know that these digits were keyed. Keys that no tool shows stay here."""
        digits = re.sub(r"\D", "", payload)
        for keys in dict.fromkeys(re.findall(r"\d+", self._pressed)):
            if len(keys) >= _SHORTEST_SECRET and keys in digits:
                self._call.caller_said(keys, keypad=True)
                self._pressed = self._pressed.replace(keys, "#")

    def _await_words(self, event: UserStateChangedEvent) -> None:
        """They can come after the reply, and redaction must read an answer after its question."""
        activity = self._session._activity
        if event.new_state == "speaking" and activity and activity.realtime_llm_session:
            self._release()
            self._spoke_at = event.created_at

    def _in_order(self, began_at: float, record: Callable[[], object]) -> None:
        if self._spoke_at is not None and began_at > self._spoke_at:
            self._held.append(record)
        else:
            record()

    def _release(self) -> None:
        for record in self._held:
            record()
        self._spoke_at, self._held = None, []

    def _record_message(self, event: ConversationItemAddedEvent) -> None:
        if event.item.type == "agent_handoff":  # A task begins or ends.
            self._pressed += "#"
        # Only what enters the conversation is reported, and of an interrupted reply what was heard.
        if not isinstance(event.item, llm.ChatMessage) or not (text := event.item.text_content):
            return
        if event.item.role == "assistant":
            self._in_order(event.item.created_at, partial(self._call.agent_said, text))
        elif event.item.role == "user":
            if event.item.transcript_confidence is None:  # Typed, so not the awaited words.
                self._release()
            if keys := KEYPAD_PROMPT.search(text):
                text, self._pressed = keys[1].replace(" ", ""), ""
            self._call.caller_said(text, keypad=bool(keys))
            self._release()

    def _follow_tool(self, event: ToolExecutionUpdatedEvent) -> None:
        match event.update:
            case ToolCallStarted(function_call=use):
                self._started[use.call_id] = use
                if self._is_livekits(use.name):
                    self._builtin.add(use.call_id)
            case ToolCallUpdated(call_id=call_id):
                self._deferred.add(call_id)
            case ToolCallEnded(call_id=call_id) as end if call_id in self._deferred:
                self._record_tool(self._started[call_id], self._final_output(end))
            case ToolCallEnded(call_id=call_id, status="cancelled"):
                self._started.pop(call_id, None)

    def _is_livekits(self, name: str) -> bool:
        """Such as a step of a task that collects a card number, which does nothing by itself."""
        offered = llm.ToolContext([*self._session.tools, *self._session.current_agent.tools])
        tool = offered.get_function_tool(name)
        return name.startswith("lk_agents_") or bool(tool and _OWN_MODULE.match(tool.__module__))

    def _final_output(self, end: ToolCallEnded) -> llm.FunctionCallOutput | None:
        """As the model got it. The event has an exception's own text, which is nobody's to keep."""
        for item in reversed(self._session.history.items if end.status != "cancelled" else []):
            if item.type == "function_call_output" and item.call_id == end.id:
                return item
        return None

    def _record_tools(self, event: FunctionToolsExecutedEvent) -> None:
        for use, output in event.zipped():
            if use.call_id not in self._deferred:
                self._record_tool(use, output)

    def _record_tool(self, use: llm.FunctionCall, output: llm.FunctionCallOutput | None) -> None:
        result = _result(output.output) if output else None
        self._record_keys_in(f"{use.arguments} {result}")
        has_finished = use.call_id in self._started and output is not None and not output.is_error
        record = partial(
            self._call.tool_returned,
            *_behind_proxy(use),
            result,
            ok=has_finished and not reports_failure(result),
            builtin=use.call_id in self._builtin,
        )
        self._in_order(use.created_at, record)


def _behind_proxy(use: llm.FunctionCall) -> tuple[str, object]:
    """The tool's name and arguments. `ToolProxyToolset` calls all of its tools through one."""
    match use.name, decoded(use.arguments):
        case "call_tool", {"name": str(name), "parameters": given}:
            return name, decoded(given) if isinstance(given, str) else given
        case name, arguments:
            return name, arguments


def _result(output: str) -> object:
    """LiveKit keeps `str()` of what a tool returned, so a value comes in Python's spelling."""
    result = decoded(output)
    if result == output and output.startswith(("{", "[", "(", "True", "False")):
        try:
            return ast.literal_eval(output)
        except (ValueError, SyntaxError, TypeError):
            pass
    return result
