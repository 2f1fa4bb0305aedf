"""From the events of Pipecat's aggregators to the turns of a call."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from pipecat.frames.frames import (
    Frame,
    FunctionCallInProgressFrame,
    FunctionCallResultFrame,
    InputDTMFFrame,
    InterruptionFrame,
    TranscriptionFrame,
)
from pipecat.processors.aggregators.llm_response_universal import (
    AssistantTurnStoppedMessage,
    LLMContextAggregatorPair,
    UserTurnMessageAddedMessage,
)
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.processors.frameworks.rtvi.frames import RTVISendTextFrame
from pipecat.services.llm_service import LLMService

from callmemory_client._call import Call
from callmemory_client._payloads import reports_failure

_MCP_FAILURE = "Sorry, could not call the mcp tool"


class Transcript:
    """The aggregators report only what enters the conversation, so nothing speculative.

    A message that is merely appended is not recorded, whatever its role: applications send their
    own prompts that way, such as the one for a caller who has gone quiet.
    """

    def __init__(self, call: Call) -> None:
        self._call = call
        self._keypad = _Keypad()
        self._running: dict[str, FunctionCallInProgressFrame] = {}
        self._replying = False
        self._barge_ins: list[Callable[[], None]] | None = None
        """The caller's turns, while the interruption that they caused is on its way to a reply."""
        call._before_end.append(self._finish_reply)

    def listen(self, aggregators: LLMContextAggregatorPair) -> None:
        user, assistant = aggregators.user(), aggregators.assistant()
        user.add_event_handler("on_user_turn_message_added", self._record_speech)
        user.add_event_handler("on_before_process_frame", self._follow_caller)
        user.add_event_handler("on_before_push_frame", self._note_interruption)
        assistant.add_event_handler("on_assistant_turn_started", self._note_reply)
        assistant.add_event_handler("on_assistant_turn_stopped", self._record_reply)
        assistant.add_event_handler("on_before_process_frame", self._follow_tool)

    def _note_reply(self, _: FrameProcessor) -> None:
        self._replying = True

    def _note_interruption(self, _: FrameProcessor, frame: Frame) -> None:
        if isinstance(frame, InterruptionFrame) and self._replying:
            self._barge_ins = self._barge_ins or []

    def _caller_said(self, text: str, *, keypad: bool = False) -> None:
        if self._barge_ins is None:
            self._call.caller_said(text, keypad=keypad)
        else:
            self._barge_ins.append(partial(self._call.caller_said, text, keypad=keypad))

    def _finish_reply(self) -> None:
        for record in self._barge_ins or ():
            record()
        self._replying, self._barge_ins = False, None

    def _follow_caller(self, _: FrameProcessor, frame: Frame) -> None:
        if isinstance(frame, RTVISendTextFrame):
            self._caller_said(frame.text)
        else:
            self._keypad.observe(frame)

    def _record_speech(self, _: FrameProcessor, message: UserTurnMessageAddedMessage) -> None:
        for text, keypad in self._keypad.split(message.content):
            self._caller_said(text, keypad=keypad)

    def _record_reply(self, _: FrameProcessor, message: AssistantTurnStoppedMessage) -> None:
        # Of an interrupted reply, the aggregator holds only what was spoken.
        if message.content:
            self._call.agent_said(message.content)
        self._finish_reply()

    def _follow_tool(self, _: FrameProcessor, frame: Frame) -> None:
        if isinstance(frame, FunctionCallInProgressFrame):
            self._running[frame.tool_call_id] = frame
        elif isinstance(frame, FunctionCallResultFrame):
            is_final = frame.properties is None or frame.properties.is_final
            # An RTVI client can send the result of a call that the model never made.
            if is_final and (use := self._running.pop(frame.tool_call_id, None)):
                self._call.tool_returned(
                    use.function_name,
                    use.arguments,
                    frame.result,
                    ok=not _has_failed(frame),
                    builtin=_is_pipecats(frame),
                )


class _Keypad:
    """`DTMFAggregator` passes keys on as if they were speech, behind a prefix of any wording."""

    def __init__(self) -> None:
        self._pressed = ""
        self._entries: dict[str, str] = {}
        """The keys in each of its transcriptions, since the last turn."""

    def observe(self, frame: Frame) -> None:
        if isinstance(frame, InputDTMFFrame):
            self._pressed += frame.button.value
        elif isinstance(frame, TranscriptionFrame) and not (frame.user_id or frame.result):
            # The next entry's first keys can overtake this one's transcription.
            runs = (self._pressed[:length] for length in range(len(self._pressed), 0, -1))
            if keys := next(filter(frame.text.endswith, runs), None):
                self._entries[frame.text.strip()] = keys
                self._pressed = self._pressed.removeprefix(keys)

    def split(self, turn: str) -> Iterator[tuple[str, bool]]:
        """One turn can hold both speech and keys. Gives each part, and whether it is keys."""
        entries, self._entries = self._entries, {}
        entry = "|".join([r"DTMF: [\d*#A-D]+", *map(re.escape, entries)])
        for place, part in enumerate(re.split(rf"(?<!\S)({entry})(?!\S)", turn)):
            if place % 2:
                yield entries.get(part, part.removeprefix("DTMF: ")), True
            elif part.strip():
                yield part.strip(), False


def _has_failed(frame: FunctionCallResultFrame) -> bool:
    missing = LLMService.MISSING_FUNCTION_CALL_MESSAGE_TEMPLATE
    excuses = (missing.format(function_name=frame.function_name), _MCP_FAILURE)
    return frame.error is not None or frame.result in excuses or reports_failure(frame.result)


def _is_pipecats(frame: FunctionCallResultFrame) -> bool:
    match frame.function_name, frame.result:
        case "delegate", {"status": "delegated" | "already_delegated"}:  # To a backend model.
            return True
        case _, {"status": "acknowledged", **rest}:  # A flow has moved to another node.
            return not rest
        case name, {"cancelled": str(), "function_name": str(stopped)}:
            return name == f"cancel_{stopped}"
        case name, {"cancelled": None, "reason": _}:
            return name.startswith("cancel_")
    return False
