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
from pipecat.services.llm_service import FunctionCallParams, LLMService
from pipecat.transports.base_transport import BaseTransport
from pipecat.turns.user_turn_strategies import ExternalUserTurnStrategies
from pipecat.workers.runner import WorkerRunner

from callmemory_client import CONSENT_TOOL, FORGET_TOOL, RECALL_TOOL
from callmemory_client.pipecat import MemoryProcessor, consent_tool, forget_tool
from tests.client.line import FACT, assert_told_once, call_from, transcript
from tests.support.stack import eventually

UNFINISHED = "That is a table for"


def text_turns():
    return LLMUserAggregatorParams(user_turn_strategies=ExternalUserTurnStrategies())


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


async def ring_example(example, memory, *texts):
    phone, model = Phone(), ScriptedModel("Hello!")
    stt, tts = IdentityFilter(), IdentityFilter()
    answer = example("pipecat_bot")["answer"](memory, "maria", phone, stt, model, tts, text_turns())
    async with asyncio.timeout(60):
        replies, _ = await asyncio.gather(phone.converse(*texts), answer)
    assert replies == ["Hello!", *["Noted."] * len(texts)]
    return model.inputs


@asynccontextmanager
async def pipeline(call, model, tools=()):
    phone = Phone()
    context = LLMContext(tools=list(tools)) if tools else LLMContext()
    pair = LLMContextAggregatorPair(context, user_params=text_turns())
    stages = [phone.input(), pair.user(), MemoryProcessor(call, pair), model, phone.output()]
    worker = PipelineWorker(Pipeline([*stages, pair.assistant()]), enable_rtvi=False)
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    async with asyncio.timeout(60), call, asyncio.TaskGroup() as tasks:
        tasks.create_task(runner.run())
        await phone.ready.wait()
        yield phone
        await worker.stop_when_done()


async def test_the_second_call_holds_the_first_calls_fact_exactly_once(
    example, memory, patient_calls
):
    first = await ring_example(example, memory, FACT)
    assert "caller_memory" not in "".join(first)
    await eventually(lambda: memory.list_memories("maria"))

    second = await ring_example(example, memory, "A table, please.", "On Friday.", "Thanks.")
    assert len(second) == 4
    for model_input in second:
        assert_told_once(model_input)


async def test_the_call_goes_on_without_the_service(broken_memory):
    call = call_from(broken_memory, recall="each_turn", deadline=0.05)
    async with pipeline(call, ScriptedModel()) as phone:
        assert [await phone.say(FACT), await phone.say("Bye.")] == ["Noted."] * 2


async def test_only_the_conversation_is_recorded(memory):
    async def book(params: FunctionCallParams, day: str):
        """Book a table."""
        await params.result_callback({"error": "full"} if day == "Friday" else {"table": 4})

    await memory.add_memories("maria", "Is allergic to peanuts")
    uses = [("book", {"day": "Friday"}), ("book", {"day": "Sunday"})]
    model = ScriptedModel(*uses, UNFINISHED, "Go on.", "Done.")
    call = call_from(memory, recall="each_turn")
    async with pipeline(call, model, [book]) as phone:
        await phone.say("Book a table, without nuts.")
        await phone.say("Wait.")
        await phone.send(
            frames.LLMMessagesAppendFrame([{"role": "user", "content": "Typed."}], run_llm=True)
        )
        await phone.start_speaking()
        guess = LLMContext([{"role": "user", "content": "I am vegan"}])
        await phone.microphone.push_frame(frames.LLMContextFrame(guess, speculation=True))

        async def has_guessed():
            return "vegan" in model.inputs[-1]

        await eventually(has_guessed)
    for model_input in model.inputs:
        assert_told_once(model_input)
    assert await transcript(memory, call) == [
        ("caller", "Book a table, without nuts."),
        ("book", "error", {"error": "full"}),
        ("book", "ok", {"table": 4}),
        ("agent", UNFINISHED),
        ("caller", "Wait."),
        ("agent", "Go on."),
        ("caller", "Typed."),
        ("agent", "Done."),
    ]


async def test_a_tool_that_forgets_clears_the_block_before_the_next_run(memory):
    async def forget(params: FunctionCallParams):
        """Forget the allergy."""
        await params.result_callback({"ok": bool(await call.forget("allergic to peanuts"))})

    await memory.add_memories("maria", "Is allergic to peanuts")
    call, model = call_from(memory), ScriptedModel(("forget", {}))
    async with pipeline(call, model, [forget]) as phone:
        await phone.say("Forget my allergy.")
    assert ["peanuts" in model_input for model_input in model.inputs] == [True, False]


async def test_on_demand_adds_the_tool_beside_the_applications(memory):
    async def hours(params: FunctionCallParams):
        """Opening hours."""
        await params.result_callback("Noon to ten")

    await memory.add_memories("maria", "Is allergic to peanuts")
    call = call_from(memory, recall="on_demand")
    model = ScriptedModel((RECALL_TOOL["name"], {"query": "allergic"}), ("hours", {}))
    async with pipeline(call, model, [hours]) as phone:
        await phone.say("What can I eat?")
    assert ["peanuts" in model_input for model_input in model.inputs] == [False, True, True]
    assert await transcript(memory, call) == [
        ("caller", "What can I eat?"),
        ("hours", "ok", "Noon to ten"),
        ("agent", "Noted."),
    ]


async def test_the_ready_tools_record_consent_and_forget(memory):
    await memory.add_memories("maria", "Is allergic to peanuts")
    call = call_from(memory)
    model = ScriptedModel(
        (CONSENT_TOOL["name"], {"audio": False}), (FORGET_TOOL["name"], {"about": "peanuts"})
    )
    async with pipeline(call, model, [consent_tool(call), forget_tool(call)]) as phone:
        await phone.say("Forget my allergy, and no recording.")
    assert await memory.list_memories("maria") == []
    assert (await memory.export("maria"))["calls"][0]["consent"]["audio"] is False
