"""Caller memory in a Pipecat pipeline."""

from collections.abc import Callable

from pipecat.adapters.llm.schemas.function_schema import FunctionSchema
from pipecat.adapters.llm.schemas.tools_schema import ToolsSchema
from pipecat.frames.frames import Frame, LLMContextFrame
from pipecat.processors.aggregators.llm_context import (
    LLMContext,
    LLMContextMessage,
    standard_message_text,
)
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.services.llm_service import FunctionCallParams

from callmemory_client._call import Call
from callmemory_client._pipecat_transcript import Transcript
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
        Transcript(call).listen(aggregators)
        # The run after a tool's result starts there, and does not pass through here.
        aggregators.assistant().add_event_handler("on_before_push_frame", self._inject)

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, LLMContextFrame):
            said = (m for m in reversed(frame.context.messages) if _role(m) == "user")
            await self._call.context(next(map(standard_message_text, said), None))
            self._inject(self, frame)
            if self._call._frequency == "on_demand":
                self._offer_tool(frame.context)
        await self.push_frame(frame, direction)

    def _inject(self, _: FrameProcessor, frame: Frame) -> None:
        if isinstance(frame, LLMContextFrame):
            frame.context = _WithMemory(frame.context, lambda: self._call._kept.context.text)

    def _offer_tool(self, context: LLMContext) -> None:
        tools = context.tools if isinstance(context.tools, ToolsSchema) else ToolsSchema([])
        if all(tool.name != self._tool.name for tool in tools.standard_tools):
            # A direct function is listed as a bare schema too, which would lose its handler.
            direct = {wrapper.name: wrapper.function for wrapper in tools.direct_functions}
            theirs = [direct.get(tool.name, tool) for tool in tools.standard_tools]
            context.set_tools(ToolsSchema([*theirs, self._tool], tools.custom_tools))


class _WithMemory(LLMContext):
    """The model's view of a context: the same state, read with the block as it then stands.

    The context itself never holds the block, so no summary or saved history can.
    """

    __slots__ = ("_block",)

    def __init__(self, context: LLMContext, block: Callable[[], str]) -> None:
        self.__dict__ = context.__dict__
        self._block = block

    def get_messages(
        self, llm_specific_filter: str | None = None, *, truncate_large_values: bool = False
    ) -> list[LLMContextMessage]:
        messages = super().get_messages(
            llm_specific_filter, truncate_large_values=truncate_large_values
        )
        if not (block := self._block()):
            return messages
        after_prompt = next(
            (place for place, m in enumerate(messages) if _role(m) != "system"), len(messages)
        )
        memory: LLMContextMessage = {"role": "developer", "content": block}
        return [*messages[:after_prompt], memory, *messages[after_prompt:]]

    def set_messages(self, messages: list[LLMContextMessage]) -> None:
        """A tool may write back what it has read."""
        super().set_messages([message for message in messages if not _is_memory(message)])


def _role(message: LLMContextMessage) -> str | None:
    return message.get("role") if isinstance(message, dict) else None


def _is_memory(message: LLMContextMessage) -> bool:
    text = standard_message_text(message)
    return (
        _role(message) == "developer"
        and text.startswith("<caller_memory>")
        and text.endswith("</caller_memory>")
    )
