"""Two users' memories end as one user's would have, whichever way round they are merged."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support import claude as reply


def day(number):
    return (datetime.now(UTC) - timedelta(days=100 - number)).isoformat()


def on(number, text, **more):
    return {"text": text, "occurred_at": day(number), **more}


def history(memory):
    return [revision["text"] for revision in memory["revisions"]]


@pytest.mark.parametrize(("old", "new"), ["ab", "ba"])
async def test_the_latest_word_stands_and_the_rest_is_history(quick_api, old, new):
    api = quick_api
    await api.add("a", on(1, "I live in Leeds"), on(1, "I'm vegetarian"), on(6, "I have a cat"))
    await api.add("a", on(5, "I live in Hull"))
    await api.add("b", on(3, "I live in York"), on(3, "I'm vegetarian"))
    await api.add("a", {"field": "name", "value": "Ana Silva", "occurred_at": day(1)})
    await api.add("b", {"field": "name", "value": "Ana Costa", "occurred_at": day(2)})
    ticket = {"kind": "issue", "key": "ticket:1"}
    await api.add("a", on(1, "The broadband is down", **ticket))
    await api.add("b", on(2, "The broadband is down", **ticket))
    await api.add("a", {"key": "ticket:1", "status": "closed"})
    await api.merge(old, into=new)

    memories = {memory["text"]: memory for memory in await api.memories(new)}
    assert len(memories) == len(await api.memories(new)) == 5
    assert history(memories["I live in Hull"]) == ["I live in Leeds", "I live in York"]
    assert len(memories["I'm vegetarian"]["evidence"]) == 2
    assert history(memories["Name: Ana Costa"]) == ["Name: Ana Silva"]
    assert memories["The broadband is down"]["status"] == "closed"


async def test_an_ending_reaches_the_other_user_and_a_pin_stands(quick_api):
    api = quick_api
    await api.call("a", "I own a van.", started_at=day(1))
    await api.add("b", on(2, "I own a van"), on(2, "I live in York", pinned=True))
    await api.call("a", "I sold my van. I live in Leeds.", started_at=day(3))
    await api.merge("a", into="b")
    (home,) = await api.memories("b")
    assert (home["text"], home["pinned"]) == ("I live in York", True)
    assert history(home) == ["I live in Leeds"]


async def test_each_call_still_shows_and_takes_back_what_it_said(quick_api):
    api = quick_api
    await api.call("a", "I live in Leeds. I'm vegetarian.", call_id="c1", started_at=day(1))
    await api.call("b", "I live in York. I'm vegetarian.", call_id="c2", started_at=day(2))
    expiries = [memory["expires_at"] for memory in (await api.export("b"))["memories"]]
    await api.merge("a", into="b")
    assert await api.texts("b") == ["I live in York", "I'm vegetarian"]
    assert [memory["expires_at"] for memory in (await api.export("b"))["memories"]] == expiries
    added = (await api.get("/v1/calls/c2"))["added"]
    assert sorted(fact["text"] for fact in added) == ["I live in York", "I'm vegetarian"]

    await api.delete("a", "call", call_id="c2")
    assert await api.texts("b") == ["I live in Leeds", "I'm vegetarian"]
    assert "York" not in str(await api.export("b"))


async def test_one_users_own_memories_are_not_judged_again(quick_api):
    await quick_api.add("a", on(2, "I live in Leeds"), on(3, "I live in York"), reconcile=False)
    await quick_api.add("b", on(1, "Likes jazz"))
    await quick_api.merge("a", into="b")
    assert await quick_api.texts("b") == ["I live in Leeds", "I live in York", "Likes jazz"]


async def test_a_model_judges_and_its_outage_only_delays(claude_stack, scripted_claude):
    api = await claude_stack.api()
    await api.add("a", on(1, "Drives a Fiat"), reconcile=False)
    await api.add("b", on(2, "Swapped the car for a bicycle"), reconcile=False)
    scripted_claude.judge.queue(reply.error(529), reply.verdicts(reply.verdict("replace", 0)))
    await api.merge("b", into="a")
    (memory,) = await api.memories("a")
    assert (memory["text"], history(memory)) == ("Swapped the car for a bicycle", ["Drives a Fiat"])
