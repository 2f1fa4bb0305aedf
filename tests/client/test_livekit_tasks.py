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
    ids=["card", "security code", "expiry"],
)
async def test_what_a_task_collects_is_not_kept(memory, task, question, answer, tool, traces):
    call = call_from(memory)
    async with running(call, task, question, tool) as (session, _):
        await session.run(user_input=answer)
    kept = await everything_kept(memory, call)
    assert tool[0] in kept
    assert [trace for trace in traces if trace in kept] == []
    assert await learned(memory, call) == []


async def test_keys_that_only_the_applications_tool_sees_are_not_kept(memory):
    call, task = call_from(memory), lambda: workflows.GetDtmfTask(num_digits=4)
    async with running(call, task, "Please enter your PIN.") as (_, room):
        for key in [*PIN, "#"]:
            room.emit("sip_dtmf_received", rtc.SipDTMF(code=0, digit=key))
    kept = await everything_kept(memory, call)
    assert "('caller', '[PIN]')" in kept
    assert "The caller gave" in kept
    assert [trace for trace in TRACES_OF_PIN if trace in kept] == []


async def test_a_tasks_step_changes_no_record_and_so_is_no_evidence(memory):
    call, step = call_from(memory), ("update_email_address", {"email": "tom@example.com"})
    async with running(call, workflows.GetEmailTask, "Go ahead.", step) as (session, _):
        await session.run(user_input="The usual one.")
    assert "tom@example.com" in await everything_kept(memory, call)
    assert await learned(memory, call) == []
