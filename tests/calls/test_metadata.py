"""A call's metadata is redacted, exported, retained and erased as memory is."""

from callmemory.calls.call import Metadata
from tests.support.stack import EVERYTHING, caller

ENTRIES = {"queue": "billing", "note": "asked about the kayak"}


async def stored(stack, state):
    """Whatever the API shows."""
    async with stack.worker.database.read() as records:
        call = await records.calls.require(state["workflow_id"].removeprefix("call-"))
        metadata = await records.parts.get(call, Metadata)
    return metadata and metadata.entries


async def test_it_is_redacted_before_it_is_stored_and_is_exported(stack, api):
    given = {"order_id": "48213377", "paid": {"with": "4111 1111 1111 1111"}, "vip": True}
    kept = given | {"paid": {"with": "[CARD]"}}
    await api.start("ana", call_id="c1", metadata=given)
    assert await stored(stack, await api.get("/v1/calls/c1")) == kept
    await api.finish("c1")
    assert (await api.export("ana"))["calls"][0]["metadata"] == kept


async def test_too_much_is_refused(quick_api):
    response = await quick_api.http.post("/v1/calls", json={"metadata": {"note": "x" * 4096}})
    assert (response.status_code, response.json()["field"]) == (422, "metadata")


async def test_it_outlasts_the_call_only_with_consent_to_memory(embedded_stack, quick_api):
    for user, consent in (("ana", {"transcript": True}), ("ana", {}), (None, {})):
        state = await quick_api.call(user, "Hello.", consent=consent, metadata=ENTRIES)
        assert await stored(embedded_stack, state) is None


async def test_a_deletion_takes_it_or_the_entries_that_it_is_about(stack, api):
    state = await api.call("ana", "I own a kayak.", metadata=ENTRIES)
    await api.delete("ana", "topic", about="kayak")
    assert await stored(stack, state) == {"queue": "billing"}
    await api.delete("ana", classes=["memory"])
    assert await stored(stack, state) is None


async def test_an_import_keeps_or_replaces_it_and_brings_back_nothing(embedded_stack, quick_api):
    async def imported(text, **more):
        identity = {"user_id": "ana", "method": "login"}
        body = {"call_id": "c1", "identity": identity, "consent": EVERYTHING, **more}
        body |= {"started_at": "2026-03-01T10:00:00Z", "turns": [caller(text)]}
        await quick_api.post("/v1/imports", body)
        return await stored(embedded_stack, await quick_api.settled("c1"))

    await quick_api.add("ana", "Owns a kayak")
    await quick_api.delete("ana", "topic", about="kayak")
    assert await imported("Hello.", metadata=ENTRIES) == {"queue": "billing"}
    assert await imported("Hello there.") == {"queue": "billing"}
    assert await imported("Hello there.", metadata={"queue": "sales"}) == {"queue": "sales"}


async def test_past_due_it_is_hidden_and_then_swept(embedded_stack, quick_api):
    state = await quick_api.call("ana", "Hello.", call_id="c1", metadata=ENTRIES)
    await embedded_stack.apply_policy(quick_api, {"retention_days": {"memory": 1e-9}})
    assert (await quick_api.get("/v1/calls/c1"))["metadata"] == {}
    assert (await quick_api.export("ana"))["calls"][0]["metadata"] == {}
    await embedded_stack.worker.retention.sweep_records()
    assert await stored(embedded_stack, state) is None
