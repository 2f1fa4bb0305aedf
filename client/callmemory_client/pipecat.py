"""Caller memory in a Pipecat pipeline."""

from pipecat.adapters.llm.schemas.function_schema import FunctionSchema
from pipecat.adapters.llm.schemas.tools_schema import ToolsSchema
from pipecat.frames.frames import (
    Frame,
    FunctionCallResultFrame,
    InterruptionFrame,
    LLMContextFrame,
    LLMMessagesAppendFrame,
)
from pipecat.processors.aggregators.llm_context import (
    LLMContext,
    LLMContextMessage,
    standard_message_text,
)
from pipecat.processors.aggregators.llm_response_universal import (
    AssistantTurnStoppedMessage,
    LLMContextAggregatorPair,
    UserTurnMessageAddedMessage,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.services.llm_service import FunctionCallParams

from callmemory_client._call import Call
from callmemory_client._payloads import reports_failure
from callmemory_client._tool import CONSENT_TOOL, FORGET_TOOL, RECALL_TOOL, ToolDefinition

__all__ = ["MemoryProcessor", "consent_tool", "forget_tool", "recall_tool"]


def recall_tool(call: Call) -> FunctionSchema:
    """The tool that searches memory. `on_demand` adds it to the context by itself."""
    return _tool(call, RECALL_TOOL)


def forget_tool(call: Call) -> FunctionSchema:
    """The tool that deletes what the caller asks to have forgotten."""
    return _tool(call, FORGET_TOOL)


def consent_tool(call: Call) -> FunctionSchema:
    """The tool that records what the caller agrees to have kept."""
    return _tool(call, CONSENT_TOOL)


def _tool(call: Call, definition: ToolDefinition) -> FunctionSchema:
    async def handle(params: FunctionCallParams) -> None:
        await params.result_callback(await call.run_tool(definition["name"], params.arguments))

    return FunctionSchema(
        name=definition["name"],
        description=definition["description"],
        properties=definition["parameters"]["properties"],
        required=definition["parameters"]["required"],
        handler=handle,
    )


class MemoryProcessor(FrameProcessor):
    """Goes between the user aggregator and the LLM. It injects memory and records the call."""

    def __init__(self, call: Call, aggregators: LLMContextAggregatorPair) -> None:
        super().__init__()
        self._call = call
        self._tool = recall_tool(call)
        _Recorder(call).listen(aggregators)
        # The run after a tool's result does not pass through here, and the tool may have been the
        # one that verifies or forgets.
        call._kept.watchers.append(lambda: self._inject(aggregators.user().context))

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, LLMContextFrame):
            said = (m for m in reversed(frame.context.messages) if _role(m) == "user")
            await self._call.context(next(map(standard_message_text, said), None))
            self._inject(frame.context)
            if self._call._frequency == "on_demand":
                self._offer_tool(frame.context)
        await self.push_frame(frame, direction)

    def _inject(self, context: LLMContext) -> None:
        messages = [message for message in context.messages if not _is_memory(message)]
        if block := self._call._kept.context.text:
            after_prompt = next(
                (place for place, m in enumerate(messages) if _role(m) != "system"), len(messages)
            )
            messages.insert(after_prompt, {"role": "developer", "content": block})
        context.set_messages(messages)

    def _offer_tool(self, context: LLMContext) -> None:
        tools = context.tools if isinstance(context.tools, ToolsSchema) else ToolsSchema([])
        if all(tool.name != self._tool.name for tool in tools.standard_tools):
            # A direct function is listed as a bare schema too, which would lose its handler.
            direct = {wrapper.name: wrapper.function for wrapper in tools.direct_functions}
            theirs = [direct.get(tool.name, tool) for tool in tools.standard_tools]
            context.set_tools(ToolsSchema([*theirs, self._tool], tools.custom_tools))


class _Recorder:
    """The aggregators report only what enters the conversation, so nothing speculative."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._replying = False
        self._barge_ins: list[str] | None = None
        """The caller's words, while the interruption that they caused is on its way to a reply."""
        call._before_end.append(self._finish_reply)

    def listen(self, aggregators: LLMContextAggregatorPair) -> None:
        user, assistant = aggregators.user(), aggregators.assistant()
        user.add_event_handler("on_user_turn_message_added", self._record_speech)
        user.add_event_handler("on_before_process_frame", self._record_typing)
        user.add_event_handler("on_before_push_frame", self._note_interruption)
        assistant.add_event_handler("on_assistant_turn_started", self._note_reply)
        assistant.add_event_handler("on_assistant_turn_stopped", self._record_reply)
        assistant.add_event_handler("on_before_process_frame", self._record_tool)

    def _note_reply(self, _: FrameProcessor) -> None:
        self._replying = True

    def _note_interruption(self, _: FrameProcessor, frame: Frame) -> None:
        if isinstance(frame, InterruptionFrame) and self._replying:
            self._barge_ins = self._barge_ins or []

    def _caller_said(self, text: str) -> None:
        if self._barge_ins is None:
            self._call.caller_said(text)
        else:
            self._barge_ins.append(text)

    def _finish_reply(self) -> None:
        for text in self._barge_ins or ():
            self._call.caller_said(text)
        self._replying, self._barge_ins = False, None

    def _record_speech(self, _: FrameProcessor, message: UserTurnMessageAddedMessage) -> None:
        self._caller_said(message.content)

    def _record_typing(self, _: FrameProcessor, frame: Frame) -> None:
        if isinstance(frame, LLMMessagesAppendFrame):
            for message in frame.messages:
                if _role(message) == "user":
                    self._caller_said(standard_message_text(message))

    def _record_reply(self, _: FrameProcessor, message: AssistantTurnStoppedMessage) -> None:
        # Of an interrupted reply, the aggregator holds only what was spoken.
        if message.content:
            self._call.agent_said(message.content)
        self._finish_reply()

    def _record_tool(self, _: FrameProcessor, frame: Frame) -> None:
        if isinstance(frame, FunctionCallResultFrame) and (
            frame.properties is None or frame.properties.is_final
        ):
            ok = frame.error is None and not reports_failure(frame.result)
            self._call.tool_returned(frame.function_name, frame.arguments, frame.result, ok=ok)


def _role(message: LLMContextMessage) -> str | None:
    return message.get("role") if isinstance(message, dict) else None


def _is_memory(message: LLMContextMessage) -> bool:
    text = standard_message_text(message)
    return (
        _role(message) == "developer"
        and text.startswith("<caller_memory>")
        and text.endswith("</caller_memory>")
    )
