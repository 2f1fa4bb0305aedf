"""Calls wait out a provider's failure: redacted, within reach of deletions, and not for ever."""

from datetime import datetime, timedelta

import pytest
from temporalio.client import WorkflowFailureError

from callmemory.calls import waiting
from tests.support import claude as reply
from tests.support.stack import agent
from workflows import timing

SOON = timedelta(milliseconds=100)
SPENT = reply.error(429, "rate_limit_error", code="enforced_spend_limit_reached")
VAN = reply.facts(reply.fact("Owns a van", quote="I own a van"))
TURNS = ("I own a van.", agent("And your PIN?"), "4821", "I have a cabin in Tahoe.")


@pytest.fixture
async def api(claude_stack, scripted_claude):
    scripted_claude.extract.default = SPENT
    return await claude_stack.api()


async def buffered(stack, state):
    async with stack.worker.database.read() as records:
        call = await records.calls.require(state["workflow_id"].removeprefix("call-"))
        turns = await records.turns.of(call)
    return " ".join([*(turn.text for turn in turns.values()), str(call.details)])


def workflow_of(stack, state):
    return stack.temporal.get_workflow_handle(state["workflow_id"])


@pytest.mark.parametrize("request_that_fails", ["extract", "judge"])
async def test_it_waits_redacted_and_names_the_cause(
    api, claude_stack, scripted_claude, request_that_fails
):
    scripted_claude.extract.default = VAN
    getattr(scripted_claude, request_that_fails).default = SPENT

    state = await api.call("ana", *TURNS, intent="my PIN is 4821")

    until, ended = (datetime.fromisoformat(state[name]) for name in ("waiting_until", "ended_at"))
    assert (state["failure"], until - ended) == ("model_billing", timedelta(days=45))
    kept = await buffered(claude_stack, state)
    assert "I own a van" in kept
    assert "[PIN]" in kept
    assert "PIN is 4821" not in kept
    assert " 4821 " not in kept
    await workflow_of(claude_stack, state).terminate()


async def test_a_call_that_fails_for_any_reason_is_held_redacted(
    api, claude_stack, scripted_claude
):
    scripted_claude.extract.default = reply.refusal()
    await api.request("PUT", "/v1/users/ana/hold")

    state = await api.call("ana", *TURNS, intent="my PIN is 4821")

    kept = await buffered(claude_stack, state)
    assert (state["failure"], "I own a van" in kept) == ("model_refused", True)
    assert " 4821" not in kept
    await workflow_of(claude_stack, state).terminate()


async def test_it_outlasts_the_retries_of_a_failure_and_resumes_by_itself(
    api, claude_stack, scripted_claude, monkeypatch
):
    monkeypatch.setattr(timing, "LONGEST_PROVIDER_WAIT", SOON)
    monkeypatch.setattr(timing, "RETRY_AFTER", ())
    monkeypatch.setattr(timing, "ABANDON_AFTER", SOON)
    scripted_claude.extract.queue(SPENT, reply.error(401, "authentication_error"), VAN)

    state = await api.call("ana", *TURNS)
    await workflow_of(claude_stack, state).result()

    assert await api.texts("ana") == ["Owns a van"]
    assert (await api.settled(state["call_id"]))["waiting_until"] is None
    first, *_, last = scripted_claude.extract.requests
    assert last.data == first.data


async def test_a_deletion_reaches_it_while_it_waits(api, claude_stack, scripted_claude):
    state = await api.call("ana", *TURNS)

    await api.delete("ana", "topic", about="cabin in Tahoe")
    assert "Tahoe" not in await buffered(claude_stack, state)

    scripted_claude.extract.default = VAN
    await api.post(f"/v1/calls/{state['call_id']}/retry")
    await workflow_of(claude_stack, state).result()
    assert await api.texts("ana") == ["Owns a van"]
    assert "Tahoe" not in scripted_claude.extract.requests[-1].text


async def test_the_sweep_of_failed_calls_spares_it_until_its_own_time_is_up(
    api, claude_stack, monkeypatch
):
    state = await api.call("ana", *TURNS)
    await workflow_of(claude_stack, state).terminate()
    monkeypatch.setattr("callmemory.deletion.retention._FAILED_TURNS_KEPT", timedelta())

    await claude_stack.worker.retention.sweep_records()
    assert "I own a van" in await buffered(claude_stack, state)

    monkeypatch.setattr("callmemory.records.overdue.LONGEST_WAIT", timedelta())
    await claude_stack.worker.retention.sweep_records()
    assert "I own a van" not in await buffered(claude_stack, state)


async def test_after_the_longest_wait_its_turns_are_destroyed(api, claude_stack, monkeypatch):
    monkeypatch.setattr(timing, "LONGEST_PROVIDER_WAIT", SOON)
    monkeypatch.setattr(waiting, "LONGEST_WAIT", 3 * SOON)

    state = await api.call("ana", *TURNS)
    with pytest.raises(WorkflowFailureError):
        await workflow_of(claude_stack, state).result()

    assert (await api.settled(state["call_id"]))["failure"] == "turns_expired"
    assert "I own a van" not in await buffered(claude_stack, state)
