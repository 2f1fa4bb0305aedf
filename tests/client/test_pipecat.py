import asyncio

import pytest
from pipecat.audio.dtmf.types import KeypadEntry
from pipecat.frames import frames
from pipecat.processors.aggregators.dtmf_aggregator import DTMFAggregator
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.filters.identity_filter import IdentityFilter
from pipecat.services.llm_service import FunctionCallParams
from pipecat.utils.context.llm_context_summarization import LLMContextSummaryConfig

from callmemory_client import CONSENT_TOOL, FORGET_TOOL, RECALL_TOOL
from callmemory_client.pipecat import consent_tool, forget_tool
from tests.client.line import FACT, assert_told_once, call_from, transcript
from tests.client.pipecat_pipelines import UNFINISHED, Phone, ScriptedModel, pipeline, text_turns
from tests.support.stack import eventually


async def ring_example(example, memory, *texts):
    phone, model = Phone(), ScriptedModel("Hello!")
    stt, tts = IdentityFilter(), IdentityFilter()
    answer = example("pipecat_bot")["answer"](memory, "maria", phone, stt, model, tts, text_turns())
    async with asyncio.timeout(60):
        replies, _ = await asyncio.gather(phone.converse(*texts), answer)
    assert replies == ["Hello!", *["Noted."] * len(texts)]
    return model.inputs


async def test_the_second_call_holds_the_first_calls_fact_exactly_once(
    example, memory, patient_calls
):
    await memory.set_consent("maria", {"memory": True})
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
        await phone.type("Typed.")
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


@pytest.mark.parametrize(
    "options", [{}, {"prefix": "The caller pressed "}, {"prefix": ""}], ids=str
)
async def test_keys_become_a_keypad_turn_and_the_speech_beside_them_stays_speech(
    memory, line, options
):
    call = call_from(memory)
    async with pipeline(call, ScriptedModel(), before=[DTMFAggregator(**options)]) as phone:
        await phone.start_speaking()
        await phone.heard(frames.TranscriptionFrame("Here it is.", "caller", ""))
        for key in "4826#":
            await phone.microphone.push_frame(frames.InputDTMFFrame(KeypadEntry(key)))
        await phone.until(lambda frame: getattr(frame, "text", "").endswith("4826#"))
        await phone.send(frames.ProposedUserStoppedSpeakingFrame())
    turns = [turn for body in line.bodies("turns") for turn in body["turns"]]
    assert [(turn["text"], turn.get("keypad")) for turn in turns[:2]] == [
        ("Here it is.", False),
        ("4826#", True),
    ]
    assert "4826" not in str(await transcript(memory, call))


async def test_the_prompt_for_a_quiet_caller_is_not_recorded(memory):
    async def prompt(aggregator):
        quiet = {"role": "user", "content": "I have gone quiet. Ask if I am still here."}
        await phone.worker.queue_frame(frames.LLMMessagesAppendFrame([quiet], run_llm=True))

    call, model = call_from(memory), ScriptedModel("Are you there?")
    async with pipeline(call, model, user_idle_timeout=0.01) as phone:
        phone.aggregators.user().add_event_handler("on_user_turn_idle", prompt)
        await phone.send(frames.BotStoppedSpeakingFrame())
    assert "gone quiet" in model.inputs[0]
    assert await transcript(memory, call) == [("agent", "Are you there?")]


@pytest.mark.parametrize("dedicated", [False, True], ids=["the same model", "its own model"])
async def test_the_block_never_enters_a_summary_of_the_context(memory, dedicated):
    await memory.add_memories("maria", "Is allergic to peanuts")
    call, model = call_from(memory), ScriptedModel()
    config = LLMContextSummaryConfig(
        min_messages_after_summary=4, llm=ScriptedModel() if dedicated else None
    )
    async with pipeline(call, model) as phone:
        applied = asyncio.Event()
        assistant = phone.aggregators.assistant()
        assistant.add_event_handler("on_summary_applied", lambda *_: applied.set())
        for text in ("A table, please.", "On Friday.", "For four."):
            await phone.say(text)
        await phone.worker.queue_frame(frames.LLMSummarizeContextFrame(config))
        await applied.wait()
        await phone.say("At eight.")
        await call.forget("allergic to peanuts")
        await phone.say("Thanks.")
    assert "USER: A table, please." in model.inputs[-1]
    assert_told_once(model.inputs[-2])
    assert "peanuts" not in model.inputs[-1]


async def test_a_tool_that_rewrites_the_context_leaves_the_block_out_of_it(memory):
    async def note(params: FunctionCallParams):
        """Add a note."""
        added = {"role": "developer", "content": "Be brief."}
        params.context.set_messages([*params.context.get_messages(), added])
        await params.result_callback("Added")

    await memory.add_memories("maria", "Is allergic to peanuts")
    model = ScriptedModel(("note", {}))
    async with pipeline(call_from(memory), model, [note]) as phone:
        await phone.say("Hello.")
    kept = str(phone.aggregators.user().context.messages)
    assert ("Be brief." in kept, "peanuts" in kept) == (True, False)
    assert_told_once(model.inputs[-1])
