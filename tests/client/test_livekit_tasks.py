"""LiveKit's own tasks, which collect secrets with tools and prompts that nobody else wrote."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from livekit import rtc
from livekit.agents import function_tool
from livekit.agents.beta import workflows
from livekit.agents.beta.workflows import credit_card
from livekit.agents.testing import fake_job_context

from tests.client.line import call_from, everything_kept, learned
from tests.client.livekit_sessions import ScriptedModel, session_of

PIN = list("4821")
TRACES_OF_PIN = ["eight", "'8'", "4821", "8 2"]


@asynccontextmanager
async def running(call, task, *script):
    """The task has been started by a tool, and has asked the script's first question."""
    done = asyncio.Event()

    @function_tool
    async def collect_details():
        """Ask the caller for it."""
        collected = await task()
        done.set()
        return f"The caller gave {getattr(collected, 'user_input', 'it')}"

    with fake_job_context() as job:
        model = ScriptedModel(("collect_details", {}), *script)
        async with session_of(call, model, [collect_details]) as session:
            await session.run(user_input="Hello.")
            yield session, job.room
            await done.wait()
            await session.wait_for_idle()


@pytest.mark.parametrize(
    ("task", "question", "answer", "tool", "traces"),
    [
        (
            lambda: workflows.GetDtmfTask(num_digits=4),
            "Please enter your PIN.",
            "four eight two one",
            ("record_inputs", {"inputs": PIN}),
            TRACES_OF_PIN,
        ),
        (
            workflows.GetDOBTask,
            "What is your date of birth?",
            "The 23rd of July 1984.",
            ("update_dob", {"year": 1984, "month": 7, "day": 23}),
            ["1984", "23", "July"],
        ),
        (
            credit_card.GetCardNumberTask,
            "Go ahead.",
            "4111 1111 1111 1111",
            ("update_card_number", {"card_number": "4111111111111111"}),
            ["1111"],
        ),
        (
            credit_card.GetSecurityCodeTask,
            "And the three on the back?",
            "731",
            ("update_security_code", {"security_code": "731"}),
            ["731"],
        ),
        (
            credit_card.GetExpirationDateTask,
            "When does the card expire?",
            "November 98",
            ("update_expiration_date", {"expiration_month": 11, "expiration_year": 98}),
            ["November", "11", "98"],
        ),
    ],
    ids=["keypad", "date of birth", "card", "security code", "expiry"],
)
async def test_what_a_task_collects_is_not_kept(memory, task, question, answer, tool, traces):
    call = call_from(memory)
    async with running(call, task, question, tool) as (session, _):
        await session.run(user_input=answer)
    kept = await everything_kept(memory, call)
    assert tool[0] in kept
    assert [trace for trace in traces if trace in kept] == []
    assert await learned(memory, call) == []


async def test_keys_in_the_keypad_tasks_prompt_become_a_keypad_turn(memory, line):
    def task():
        return workflows.GetDtmfTask(num_digits=4, ask_for_confirmation=True)

    call, prompted = call_from(memory), asyncio.Event()
    script = ["Go ahead.", "That is four eight two one?", ("confirm_inputs", {"inputs": PIN})]
    async with running(call, task, *script) as (session, room):
        session.on("conversation_item_added", lambda _: prompted.set())
        for key in [*PIN, "#"]:
            room.emit("sip_dtmf_received", rtc.SipDTMF(code=0, digit=key))
        await prompted.wait()
        await session.wait_for_idle()
        await session.run(user_input="Yes.")
    turns = [turn for body in line.bodies("turns") for turn in body["turns"]]
    said = [(turn["text"], turn["keypad"]) for turn in turns if turn["role"] == "caller"]
    assert said == [("Hello.", False), ("4821", True), ("Yes.", False)]
    kept = await everything_kept(memory, call)
    assert [trace for trace in TRACES_OF_PIN if trace in kept] == []


async def test_keys_that_only_the_applications_tool_sees_are_not_kept(memory):
    call, task = call_from(memory), lambda: workflows.GetDtmfTask(num_digits=4)
    async with running(call, task, "Please enter your PIN.") as (_, room):
        for key in [*PIN, "#"]:
            room.emit("sip_dtmf_received", rtc.SipDTMF(code=0, digit=key))
    kept = await everything_kept(memory, call)
    assert "('caller', '[PIN]')" in kept
    assert "The caller gave" in kept
    assert [trace for trace in TRACES_OF_PIN if trace in kept] == []


async def test_a_date_of_birth_that_is_read_back_and_confirmed_is_not_kept(memory):
    call, task = call_from(memory), lambda: workflows.GetDOBTask(require_confirmation=True)
    given = ("update_dob", {"year": 1984, "month": 7, "day": 23})
    script = ["When were you born?", given, "July 23rd, 1984?", ("confirm_dob", {})]
    async with running(call, task, *script) as (session, _):
        await session.run(user_input="The 23rd of July 1984.")
        await session.run(user_input="Yes.")
    kept = await everything_kept(memory, call)
    assert "confirm_dob" in kept
    assert [trace for trace in ("1984", "23", "July") if trace in kept] == []


async def test_a_tasks_step_changes_no_record_and_so_is_no_evidence(memory):
    call, step = call_from(memory), ("update_email_address", {"email": "tom@example.com"})
    async with running(call, workflows.GetEmailTask, "Go ahead.", step) as (session, _):
        await session.run(user_input="The usual one.")
    assert "tom@example.com" in await everything_kept(memory, call)
    assert await learned(memory, call) == []
