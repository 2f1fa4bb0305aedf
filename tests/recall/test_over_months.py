"""Greetings after real calls, with the built-in extractor."""

from datetime import timedelta

from callmemory.values import now
from tests.support.stack import agent, tool


def days_ago(days):
    return {"started_at": (now() - timedelta(days=days)).isoformat()}


async def greeting(api, user):
    return (await api.start(user))["context"]["text"].splitlines()[2:-1]


async def test_a_closed_outage_gives_way_to_a_move_and_the_last_call(api):
    ticket = {"ticket_id": "INC-1"}
    await api.call(
        "tom",
        "My broadband has been down since Monday.",
        tool("create_ticket", {"problem": "broadband outage"}, ticket | {"status": "open"}),
        agent("Can an engineer come tomorrow?"),
        "I can't do tomorrow.",
        **days_ago(100),
    )
    await api.call("tom", "The engineer never turned up.", **days_ago(97))
    await api.call(
        "tom",
        "The broadband is working again.",
        tool("close_ticket", ticket, ticket | {"status": "closed"}),
        **days_ago(95),
    )
    await api.call(
        "tom",
        "I'm calling to move my service. We're moving to 14 Mill Lane next month.",
        **days_ago(10),
    )

    lines = await greeting(api, "tom")
    assert any("14 Mill Lane" in line for line in lines)
    assert any("summary" in line for line in lines)
    assert all(line[:10] >= days_ago(11)["started_at"][:10] for line in lines)
    assert "down since" in (await api.recall("tom", "broadband outage"))["text"]


async def test_the_name_and_an_open_claim_are_never_dropped(quick_api):
    said = (
        "I work as a teacher. I have two cats. I live in York. I prefer email. I drive a Fiat.",
        "My name is Ana Ruiz. My claim for the broken window still hasn't been paid.",
    )
    greetings = []
    for user in ("first", "second", "third"):
        await quick_api.call(user, *said)
        greetings.append(await greeting(quick_api, user))
        context = (await quick_api.start(user, limit=2))["context"]
        assert "Ana Ruiz" in context["text"]
        assert "broken window" in context["text"]
    assert greetings[0] == greetings[1] == greetings[2]


async def test_an_accepted_callback_becomes_overdue_and_a_doubted_one_is_told_of(quick_api):
    promise = agent("A manager will call you back by noon tomorrow.")
    complaint = "I was charged twice for my order."
    await quick_api.call("ana", complaint, promise, "Okay, but not before ten.", **days_ago(3))
    await quick_api.call("ben", complaint, promise, "I'll believe it when I see it.", **days_ago(3))

    first, *_ = await greeting(quick_api, "ana")
    assert "manager" in first
    assert "(overdue since" in first
    [told] = [line for line in await greeting(quick_api, "ben") if "manager" in line]
    assert "summary" in told


async def test_a_conversation_that_left_no_memory_ages_a_problem_and_a_hang_up_does_not(quick_api):
    chat = ("When do you close?", agent("At six."), "Thanks.", agent("Goodbye."))
    for user, later in (("ana", chat), ("ben", ("Hello?",))):
        await quick_api.call(user, "My parcel is late.", **days_ago(20))
        await quick_api.call(user, *later, **days_ago(5))

    assert await greeting(quick_api, "ana") == []
    assert "parcel is late (open)" in (await greeting(quick_api, "ben"))[0]
    assert "parcel is late" in (await quick_api.recall("ana", "late parcel"))["text"]


async def test_a_remark_fades_from_the_greeting_and_is_still_found(quick_api):
    said = ("I've got two cats.", "We're redecorating the kitchen.")
    await quick_api.call("ana", *said, **days_ago(60))

    (line,) = await greeting(quick_api, "ana")
    assert "two cats" in line
    assert "redecorating" in (await quick_api.recall("ana", "the kitchen"))["text"]
    passing = {m["text"]: "passing" in m["evidence"][0] for m in await quick_api.memories("ana")}
    assert passing == {"I've got two cats": False, "We're redecorating the kitchen": True}
