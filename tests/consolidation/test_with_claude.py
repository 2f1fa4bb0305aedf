"""A call through the Claude extractor, whose model can be wrong, late or cut off."""

import pytest
from prometheus_client import REGISTRY

from tests.support import claude as reply
from tests.support.stack import agent, caller, eventually

VAN = reply.facts(reply.fact("Owns a van", quote="I own a van"), summary="Asked about a van.")


@pytest.fixture
async def api(claude_stack, scripted_claude):
    return await claude_stack.api()


def rejections():
    return (
        REGISTRY.get_sample_value("callmemory_facts_rejected_total", {"reason": "quote_not_found"})
        or 0
    )


async def test_an_invented_quote_is_rejected_and_counted(api, scripted_claude):
    before = rejections()
    scripted_claude.extract.queue(
        reply.facts(reply.fact("Owns a sailing boat", quote="I love my boat"))
    )
    state = await api.call("ana", "Mm-hm, okay, bye.")
    assert [fact["reason"] for fact in state["discarded"]] == ["quote_not_found"]
    assert await api.memories("ana") == []
    assert rejections() == before + 1


async def test_a_reply_cut_off_once_is_stored_once(api, scripted_claude):
    scripted_claude.extract.queue(reply.cut_off(), VAN)
    assert (await api.call("ana", "I own a van."))["status"] == "done"
    assert await api.texts("ana") == ["Owns a van"]


async def test_replies_always_cut_off_are_a_failure_that_can_be_retried(
    api, scripted_claude, claude_stack
):
    scripted_claude.extract.default = reply.cut_off()
    state = await api.call("ana", "I own a van.")
    assert (state["status"], state["failure"]) == ("failed", "model_reply_cut_off")
    assert await api.memories("ana") == []

    async def listed_as_failed():
        query = f"Phase = 'failed' AND Tenant = '{api.tenant}'"
        return [run.id async for run in claude_stack.temporal.list_workflows(query)]

    assert await eventually(listed_as_failed) == [state["workflow_id"]]

    scripted_claude.extract.default = VAN
    await api.post(f"/v1/calls/{state['call_id']}/retry")
    assert (await api.settled(state["call_id"]))["status"] == "done"
    assert await api.texts("ana") == ["Owns a van"]


async def test_a_refusal_fails_at_once_and_a_signal_retries_it(api, scripted_claude, claude_stack):
    scripted_claude.extract.queue(reply.refusal(), VAN)
    state = await api.call("ana", "I own a van.")
    assert (state["failure"], len(scripted_claude.requests)) == ("model_refused", 1)

    workflow = claude_stack.temporal.get_workflow_handle(state["workflow_id"])
    await workflow.signal("retry")
    await workflow.result()
    assert await api.texts("ana") == ["Owns a van"]


async def test_a_long_call_backs_off_and_commits_once(api, scripted_claude):
    both = reply.facts(
        reply.fact("Owns a van", quote="I own a van"), reply.fact("Has a cat", quote="I have a cat")
    )
    scripted_claude.extract.queue(reply.rate_limited(), reply.rate_limited(), both)
    scripted_claude.judge.queue(reply.overloaded())
    chatter = [turn for _ in range(29) for turn in (agent("One moment."), caller("Fine."))]
    state = await api.call("ana", "I own a van.", *chatter, "I have a cat.")
    assert await api.texts("ana") == ["Has a cat", "Owns a van"]
    assert (len(scripted_claude.extract.requests), len(scripted_claude.judge.requests)) == (3, 2)
    assert state["usage"]["requests"] == 2


async def test_an_index_out_of_range_touches_no_memory(api, scripted_claude):
    await api.add("ana", "Owns a bicycle")
    scripted_claude.extract.queue(VAN)
    scripted_claude.judge.queue(reply.verdicts(reply.verdict("replace", 7)))
    await api.call("ana", "I own a van.")
    assert await api.texts("ana") == ["Owns a bicycle", "Owns a van"]


async def test_a_fact_leaves_the_greeting_after_its_last_day(api, scripted_claude):
    away = reply.fact(
        "Is away on 11 March 2026", quote="I'm away tomorrow", expires_on="2026-03-11"
    )
    scripted_claude.extract.queue(reply.facts(away))
    await api.call("ana", "I'm away tomorrow.", started_at="2026-03-10T12:00:00Z")
    assert await api.texts("ana") == ["Is away on 11 March 2026"]
    assert "away" not in (await api.start("ana"))["context"]["text"]


async def test_a_spoken_card_reaches_neither_the_model_nor_the_transcript(api, scripted_claude):
    await api.call(
        "ana",
        "The tracking number is 1234 5678 9012 3456.",
        agent("Thanks. And your card?"),
        "four one one one one one one one",
        agent("Mm-hm."),
        "one one one one one one one one",
    )
    (request,) = scripted_claude.requests
    (call,) = (await api.export("ana"))["calls"]
    for kept in (str(request.data), str(call["transcript"])):
        assert "1234 5678 9012 3456" in kept
        assert "one one" not in kept


async def test_without_consent_nothing_reaches_the_model(api, scripted_claude):
    await api.call("ana", "I own a van.", consent={"transcript": True})
    assert scripted_claude.requests == []


async def test_the_builtin_extractor_never_stands_in_for_a_failing_claude(api, scripted_claude):
    scripted_claude.judge.default = reply.overloaded()
    body = {"memories": [{"text": "Owns a van"}, {"text": "Has a cat"}]}
    response = await api.http.post("/v1/users/ana/memories", json=body)
    assert (response.status_code, response.json()["code"]) == (503, "model_overloaded")
    assert await api.memories("ana") == []
