"""Whole calls on one account: who said what, and one truth after a change."""

from tests.support.stack import agent, tool


async def greeting(api):
    return (await api.start("ana"))["context"]["text"]


async def test_a_spouse_who_rings_does_not_replace_the_holder(quick_api):
    await quick_api.call("ana", "My name is Tom.", "I work days.")
    await quick_api.call("ana", "My name is Priya. I work nights.")
    profile = await quick_api.get("/v1/users/ana/profile")
    assert profile["fields"] == {"name": "Tom"}
    assert profile["people"] == [{"about": "Priya", "fields": {"name": "Priya"}}]
    shifts = {m["about"]: m["text"] for m in await quick_api.memories("ana") if "work" in m["text"]}
    assert shifts == {None: "I work days", "Priya": "I work nights"}


async def test_a_table_that_was_cancelled_is_not_told_as_booked(quick_api):
    booked = tool("book_table", {"restaurant": "Luigi's", "time": "19:00"}, {"booking_id": "B-77"})
    cancelled = tool("cancel_booking", {"booking_id": "B-77"}, {"status": "cancelled"})
    await quick_api.call("ana", "I'd like to book a table.", booked, agent("Done."), call_id="one")
    assert "Booked" in await greeting(quick_api)
    await quick_api.call("ana", "Please cancel my booking.", cancelled, agent("It is cancelled."))
    assert "Booked" not in await greeting(quick_api)
    found = await quick_api.recall("ana", "booked a table")
    assert [memory["status"] for memory in found["memories"]] == ["closed"]
    assert not any("Booked" in summary["text"] for summary in found["summaries"])
