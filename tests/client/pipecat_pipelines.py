"""Real Pipecat pipelines around a scripted model."""

import asyncio
from contextlib import asynccontextmanager

from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext, standard_message_text
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.filters.identity_filter import IdentityFilter
from pipecat.services.llm_service import LLMService
from pipecat.transports.base_transport import BaseTransport
from pipecat.turns.user_turn_strategies import ExternalUserTurnStrategies
from pipecat.workers.runner import WorkerRunner

from callmemory_client.pipecat import MemoryProcessor

UNFINISHED = "That is a table for"


def text_turns(**options):
    return LLMUserAggregatorParams(user_turn_strategies=ExternalUserTurnStrategies(), **options)


class ScriptedModel(LLMService):
    """Each step is a reply, or a tool's (name, arguments). After the last it says "Noted."."""

    def __init__(self, *script):
        super().__init__()
        self.script, self.inputs = list(script), []

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if not isinstance(frame, frames.LLMContextFrame):
            await self.push_frame(frame, direction)
            return
        self.inputs.append("\n".join(map(standard_message_text, frame.context.messages)))
        step = self.script.pop(0) if self.script else "Noted."
        await self.push_frame(frames.LLMFullResponseStartFrame())
        if isinstance(step, str):
            await self.push_frame(frames.LLMTextFrame(step))
        else:
            use = frames.FunctionCallFromLLM(step[0], str(len(self.inputs)), step[1], frame.context)
            await self.run_function_calls([use])
        if step != UNFINISHED:
            await self.push_frame(frames.LLMFullResponseEndFrame())

    async def run_inference(self, context, **_):
        """A summary that leaves nothing out."""
        return standard_message_text(context.messages[0])


class Phone(BaseTransport):
    """A transport of text."""

    def __init__(self):
        super().__init__()
        self._register_event_handler("on_client_connected")
        self._register_event_handler("on_client_disconnected")
        self.microphone, self.speaker = IdentityFilter(), IdentityFilter()
        self.speaker.add_event_handler("on_after_process_frame", self._hear)
        self.ready, self.interrupted = asyncio.Event(), asyncio.Event()
        self.replies, self.words = asyncio.Queue(), ""
        self.processed = asyncio.Queue()

    def input(self):
        return self.microphone

    def output(self):
        return self.speaker

    def _hear(self, _, frame):
        if isinstance(frame, frames.StartFrame):
            # A reply counts as heard once the aggregator after the speaker has it.
            self.speaker.next.add_event_handler("on_after_process_frame", self._note_reply)
            self.ready.set()
        elif isinstance(frame, frames.InterruptionFrame):
            self.interrupted.set()

    def _note_reply(self, _, frame):
        if isinstance(frame, frames.LLMTextFrame):
            self.words = frame.text
        if self.words == UNFINISHED or isinstance(frame, frames.LLMFullResponseEndFrame):
            if self.words:
                self.replies.put_nowait(self.words)
            self.words = ""

    async def send(self, *sent):
        for frame in sent:
            await self.microphone.push_frame(frame)
        return await self.replies.get()

    async def until(self, is_awaited):
        """Waits for the user aggregator to have processed such a frame."""
        while not is_awaited(await self.processed.get()):
            pass

    async def heard(self, frame):
        await self.microphone.push_frame(frame)
        await self.until(lambda processed: processed is frame)

    async def type(self, text):
        message = {"label": "rtvi-ai", "type": "send-text", "id": "1", "data": {"content": text}}
        await self.worker.queue_frame(frames.InputTransportMessageFrame(message))
        return await self.send()

    async def start_speaking(self):
        self.interrupted.clear()
        await self.microphone.push_frame(frames.ProposedUserStartedSpeakingFrame())
        await self.interrupted.wait()

    async def say(self, text):
        await self.start_speaking()
        return await self.send(
            frames.TranscriptionFrame(text, "caller", ""), frames.ProposedUserStoppedSpeakingFrame()
        )

    async def converse(self, *texts):
        await self.ready.wait()
        await self._call_event_handler("on_client_connected")
        replies = [await self.send()] + [await self.say(text) for text in texts]
        await self._call_event_handler("on_client_disconnected")
        return replies


@asynccontextmanager
async def pipeline(call, model, tools=(), before=(), **user_options):
    phone = Phone()
    context = LLMContext(tools=list(tools)) if tools else LLMContext()
    pair = LLMContextAggregatorPair(context, user_params=text_turns(**user_options))
    pair.user().add_event_handler(
        "on_after_process_frame", lambda _, frame: phone.processed.put_nowait(frame)
    )
    stages = [phone.input(), *before, pair.user(), MemoryProcessor(call, pair), model]
    phone.worker = PipelineWorker(Pipeline([*stages, phone.output(), pair.assistant()]))
    phone.aggregators = pair
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(phone.worker)
    async with asyncio.timeout(60), call, asyncio.TaskGroup() as tasks:
        tasks.create_task(runner.run())
        await phone.ready.wait()
        yield phone
        await phone.worker.stop_when_done()
