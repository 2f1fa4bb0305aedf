import pickle
from datetime import date

import httpx
import pytest

from callmemory_client import CallMemory, CallMemoryError

SEAT = "Prefers a window seat on flights"
CABIN = "Owns a cabin by the lake"


@pytest.mark.parametrize("user", ["a/b?c=#d", "..", "50% zoë", "a/memories"])
async def test_any_user_id_reaches_its_own_memories(memory, quick_api, user):
    await memory.add_memories(user, SEAT)
    assert [m.text for m in await memory.list_memories(user)] == [SEAT]
    assert (await memory.export(user))["user_id"] == user


async def test_lists_fetch_their_pages_as_they_are_needed(memory, monkeypatch):
    monkeypatch.setattr("callmemory_client._client._PAGE", 1)
    for user in ("ana+1", "ana+2", "ben"):
        identity = {"user_id": user, "method": "login"}
        opening = {"identity": identity, "consent": {"memory": True}, "metadata": {"crm": user}}
        async with memory.call(call_id=user, deadline=30, **opening):
            pass
        await memory.wait_for_call(user)
    assert {user.user_id async for user in memory.list_users("ANA+")} == {"ana+1", "ana+2"}
    calls = memory.list_calls(since=date(2020, 1, 1), until=None, status="done")
    assert [call.metadata["crm"] async for call in calls] == ["ben", "ana+2", "ana+1"]
    deletion = await memory.delete("user", user_id="ben")
    assert [d.deletion_id async for d in memory.list_deletions()] == [deletion.deletion_id]
    assert [user.user_id async for user in memory.list_users()] == ["ana+2", "ana+1"]
    with pytest.raises(CallMemoryError, match="user_id"):
        await anext(memory.list_calls(user_id=None))


async def test_memories_are_added_searched_and_corrected(memory, line):
    line.answers_to_lose = ["memories"]
    old = {"text": CABIN, "occurred_at": date.today(), "metadata": {"crm": 7}}  # noqa: DTZ011
    await memory.add_memories("maria", SEAT, old, reconcile=False)
    assert len(await memory.list_memories("maria")) == 2
    (found,) = (await memory.recall("maria", "lake cabin", limit=1)).memories
    assert found.metadata == {"crm": 7}
    corrected = await memory.correct_memory("maria", found.id, "Rents a cabin by the lake")
    assert [earlier.text for earlier in corrected.revisions] == [CABIN]


async def test_a_profile_is_read_and_its_matters_closed_and_pinned(memory):
    outage = {"text": "No signal", "kind": "issue", "key": "ticket:1", "due_at": date(2026, 1, 5)}
    await memory.add_memories("maria", outage, {"field": "name", "value": "Maria"})
    profile = await memory.get_profile("maria")
    (issue,) = profile.open_items
    assert (profile.fields, issue.key, issue.overdue) == ({"name": "Maria"}, "ticket:1", True)
    pinned = await memory.correct_memory("maria", issue.id, pinned=True, if_version=issue.version)
    assert pinned.pinned
    with pytest.raises(CallMemoryError) as refusal:
        await memory.correct_memory("maria", issue.id, status="closed", if_version=issue.version)
    assert refusal.value.code == "memory_changed"


async def test_listing_follows_every_page(memory, line):
    await memory.add_memories("maria", SEAT, CABIN)
    send = line.handle_async_request

    async def one_a_page(request):
        request.url = request.url.copy_add_param("limit", 1)
        return await send(request)

    line.handle_async_request = one_a_page
    assert {m.text for m in await memory.list_memories("maria")} == {SEAT, CABIN}


async def test_a_deletion_is_previewed_and_ends_in_a_receipt(memory):
    await memory.add_memories("maria", SEAT, CABIN)
    target = {"user_id": "maria", "about": "the cabin by the lake"}
    assert [m.text for m in (await memory.preview_deletion("topic", **target)).memories] == [CABIN]
    deletion = await memory.delete("topic", **target)
    assert deletion.deletion_id in str(await memory.wait_for_receipt(deletion.deletion_id))
    assert [m.text for m in await memory.list_memories("maria")] == [SEAT]


async def test_a_held_deletion_can_be_cancelled_or_released(memory):
    await memory.add_memories("maria", SEAT)
    await memory.place_hold("maria")
    first = (await memory.delete("user", user_id="maria")).deletion_id
    with pytest.raises(CallMemoryError, match="still"):
        await memory.wait_for_receipt(first, within=0.1)
    await memory.cancel_deletion(first)
    with pytest.raises(CallMemoryError, match="cancelled"):
        await memory.wait_for_receipt(first)
    assert await memory.list_memories("maria")

    second = (await memory.delete("user", user_id="maria")).deletion_id
    await memory.release_hold("maria")
    assert await memory.wait_for_receipt(second)


async def test_a_refusal_is_raised_at_once_and_names_the_field(memory, line):
    with pytest.raises(CallMemoryError) as raised:
        await memory.recall("maria", limit=-1)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.status, error.code, error.field) == (422, "invalid_request", "limit")
    assert len(line.answered) == 1


async def test_an_outage_is_raised_once_the_retries_are_spent(memory, line):
    line.forged["export"] = httpx.Response(502, text="<html>Bad gateway</html>")
    with pytest.raises(CallMemoryError, match="502") as raised:
        await memory.export("maria")
    assert raised.value.retryable
    assert len(line.answered) == 4


async def test_mistakes_in_the_program_are_named(memory):
    with pytest.raises(ValueError, match="http://"):
        CallMemory("localhost:8080", "key")
    with pytest.raises(ValueError, match="CALLMEMORY_API_KEY"):
        CallMemory("http://localhost:8080")
    with pytest.raises(ValueError, match="each_turn"):
        memory.call(recall="always")
    with pytest.raises(TypeError, match="user_id"):
        memory.call(user_id="maria")
