"""Caller memory for Twilio ConversationRelay's WebSocket messages."""

from collections.abc import Mapping
from typing import Any, TypedDict

from callmemory_client._call import Call

__all__ = ["RelayMemory", "from_setup"]


class _Setup(TypedDict):
    call_id: str | None
    phone: str | None


def from_setup(setup: Mapping[str, Any]) -> _Setup:
    """The arguments of `CallMemory.call` that the `setup` message holds."""
    outbound = str(setup.get("direction")).lower().startswith("outbound")
    return {
        # A phone call that reconnects has a new session, when the first one's call has ended.
        "call_id": setup.get("sessionId") or setup.get("callSid"),
        "phone": setup.get("to" if outbound else "from"),
    }


class RelayMemory:
    """Records a call from the messages that pass each way on its WebSocket."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._keys = ""
        self._tokens: list[str] = []
        self._replies: dict[str, str] = {}
        """Those since the caller last spoke, by turn id. Any of them may still be playing."""
        self._cut_off = False
        call._before_end += [self._record_reply, self._record_keys]

    def received(self, message: Mapping[str, Any]) -> str | None:
        """Give it every message from Twilio. If the caller has finished speaking, their words."""
        match message:
            case {"type": "prompt", "last": False}:
                pass
            case {"type": "prompt", "voicePrompt": str(words)} if words.strip():
                self._begin_caller_turn()
                self._record_keys()
                self._call.caller_said(words)
                return words
            case {"type": "dtmf", "digit": str(key)}:
                self._keys += key
                if key == "#":
                    self._record_keys()
            case {"type": "interrupt"}:
                self._interrupt(str(message.get("utteranceUntilInterrupt") or "").strip())
        return None

    def sent(self, message: Mapping[str, Any]) -> None:
        """Give it every message that you send to Twilio."""
        if message.get("type") != "text":
            return
        if not self._tokens:
            self._record_keys()
        if not self._cut_off:
            self._tokens.append(str(message.get("token") or ""))
        if message.get("last"):
            self._record_reply()
            self._cut_off = False

    def _begin_caller_turn(self) -> None:
        self._record_reply()
        self._replies.clear()
        self._cut_off = False

    def _record_keys(self) -> None:
        """As one turn, so that a card number is seen whole and redacted."""
        if self._keys:
            self._begin_caller_turn()
            self._call.caller_said(self._keys, keypad=True)
            self._keys = ""

    def _record_reply(self) -> None:
        if text := "".join(self._tokens).strip():
            self._replies[self._call.agent_said(text)] = text
        self._tokens.clear()

    def _interrupt(self, heard: str) -> None:
        self._cut_off = self._cut_off or bool(self._tokens)
        self._record_reply()
        turn_ids = list(self._replies)
        playing = next((n for n, text in enumerate(self._replies.values()) if heard in text), -1)
        for turn_id in turn_ids[playing:]:
            self._call.agent_interrupted(heard, turn_id=turn_id)
            heard = ""
        self._replies.clear()
