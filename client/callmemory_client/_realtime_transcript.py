"""From the events of an OpenAI Realtime session to the turns of a call."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from callmemory_client._call import Call
from callmemory_client._payloads import decoded, reports_failure

_TRANSCRIPT_WAIT_SECONDS = 15
"""How long later turns wait for a transcript, which may never come."""
_CHARACTERS_PER_SECOND = 12
"""Slow speech. Too little taken as heard is the safer error: it cannot confirm a read-back."""


@dataclass
class _Item:
    role: str = ""
    """`user`, `assistant` or `tool`. Items of any other kind only hold a place in the order."""
    text: str | None = None
    """None until it is known."""
    tool: tuple[str, str] = ("", "")
    """The name and arguments of the call that this item answers."""
    heard_ms: int | None = None
    passed: bool = False
    """Its place in the order has come."""
    turn_id: str | None = None
    seen_at: float = field(default_factory=time.monotonic)


class Transcript:
    """Records items in the conversation's order, though the caller's words come after the reply."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._items: dict[str, _Item] = {}
        self._waiting: list[str] = []
        self._tool_uses: dict[str, tuple[str, str]] = {}
        call._before_end.append(lambda: self._record_ready(patience=0))

    def observe(self, event: Mapping[str, Any]) -> None:
        match event:
            case {
                "type": "conversation.item.added" | "conversation.item.done",
                "item": {"id": str(item_id)} as item,
            }:
                self._read(self._item(item_id, event.get("previous_item_id")), item)
            case {"type": "input_audio_buffer.committed", "item_id": str(item_id)}:
                self._item(item_id, event.get("previous_item_id"))
            case {
                "type": "conversation.item.input_audio_transcription.completed"
                | "conversation.item.input_audio_transcription.failed",
                "item_id": str(item_id),
            }:
                self._fill(self._item(item_id), "user", event.get("transcript") or "")
            case {
                "type": "response.output_audio_transcript.done" | "response.output_text.done",
                "item_id": str(item_id),
            }:
                text = event.get("transcript") or event.get("text") or ""
                self._fill(self._item(item_id), "assistant", text)
            case {
                "type": "response.function_call_arguments.done",
                "call_id": str(call_id),
                "name": str(name),
                "arguments": str(arguments),
            }:
                self._tool_uses[call_id] = name, arguments
            case {
                "type": "conversation.item.truncated",
                "item_id": str(item_id),
                "audio_end_ms": int(heard_ms),
            }:
                self._item(item_id).heard_ms = heard_ms
                self._cut(self._items[item_id])
        self._record_ready(_TRANSCRIPT_WAIT_SECONDS)

    def _item(self, item_id: str, previous_id: object = None) -> _Item:
        if item_id not in self._items:
            self._items[item_id] = _Item()
            if previous_id in self._waiting:
                place = self._waiting.index(str(previous_id)) + 1
            else:
                place = 0 if previous_id in self._items else len(self._waiting)
            self._waiting.insert(place, item_id)
        return self._items[item_id]

    def _read(self, item: _Item, given: Mapping[str, Any]) -> None:
        match given:
            case {"type": "message", "role": "user" | "assistant" as role}:
                parts = given.get("content") or ()
                text = " ".join(filter(None, (p.get("text") or p.get("transcript") for p in parts)))
                if role == "user":
                    is_whole = bool(text) or all(p.get("type") != "input_audio" for p in parts)
                else:
                    is_whole = given.get("status") in {"completed", "incomplete"}
                if is_whole:
                    self._fill(item, role, text)
            case {"type": "function_call_output", "call_id": str(call_id), "output": str(output)}:
                item.tool = self._tool_uses.get(call_id, item.tool)
                self._fill(item, "tool", output)
            case {"call_id": str(call_id), "name": str(name), "arguments": str(arguments)}:
                self._tool_uses[call_id] = name, arguments
                self._fill(item, "", "")
            case _:
                self._fill(item, "", "")

    def _fill(self, item: _Item, role: str, text: str) -> None:
        if not item.text:
            item.role, item.text = role, text
            if item.passed:  # Out of order is better than lost.
                self._record(item)

    def _record_ready(self, patience: float) -> None:
        while self._waiting:
            item = self._items[self._waiting[0]]
            if item.text is None and time.monotonic() - item.seen_at < patience:
                return
            del self._waiting[0]
            item.passed = True
            self._record(item)

    def _record(self, item: _Item) -> None:
        name, arguments = item.tool
        if item.role == "user" and item.text:
            self._call.caller_said(item.text)
        elif item.role == "assistant" and item.text:
            item.turn_id = self._call.agent_said(item.text)
            self._cut(item)
        elif name and item.text:
            result = decoded(item.text)
            self._call.tool_returned(
                name, decoded(arguments), result, ok=not reports_failure(result)
            )

    def _cut(self, item: _Item) -> None:
        """The server says how long the caller listened, but not to which words."""
        if item.turn_id and item.text and item.heard_ms is not None:
            length = item.heard_ms * _CHARACTERS_PER_SECOND // 1000
            heard = f"{item.text} "[: length + 1].rpartition(" ")[0]
            self._call.agent_interrupted(heard, turn_id=item.turn_id)
