"""Previews, confirmations, holds and cancellations."""

import asyncio

import pytest

from tests.console.visitors import call_path, last_step


async def test_a_preview_deletes_nothing_and_a_double_submit_deletes_once(admin, quick_api, ana):
    await quick_api.add("ana", "Is vegetarian", "Owns a cabin by the lake", reconcile=False)
    preview = await admin.post(f"{ana}/preview", scope="topic", about="the cabin")
    assert "Owns a cabin by the lake" in preview.text
    assert "vegetarian" not in preview.between("will be removed", "Did you also mean")
    assert len(await quick_api.memories("ana")) == 2

    first, second = await asyncio.gather(*(admin.submit(preview, "/forget") for _ in range(2)))
    await quick_api.deletion(last_step(first.path))
    late = await admin.submit(preview, "/forget")
    assert first.path == second.path == late.path
    assert len((await quick_api.export("ana"))["deletions"]) == 1
    assert await quick_api.texts("ana") == ["Is vegetarian"]
    assert (await admin.get("/deletions")).offers(f"{first.path}/receipt")
    assert "cabin" not in late.text


async def test_a_preview_has_an_address_to_come_back_to(admin, visit, quick_api, ana):
    await quick_api.add("ana", "Owns a log cabin")
    preview = await admin.post(f"{ana}/preview", scope="topic", about="log cabin")
    address = str(preview.response.url).partition("/console")[2]
    assert "cabin" not in address
    assert (await admin.get(address)).form("/forget") == preview.form("/forget")
    assert (await (await visit(quick_api)).get(address)).path == f"/console{ana}"

    deletion = await admin.submit(preview, "/forget")
    again = await admin.get(address)
    assert ("Already confirmed" in again.text, again.offers(deletion.path)) == (True, True)
    assert "cabin" not in again.text


async def test_what_a_held_erasure_covers_is_called_hidden(admin, embedded_stack, quick_api, ana):
    await quick_api.call("ana", "I'm vegetarian.", call_id="first")
    await admin.post(f"{ana}/hold")
    await admin.forget(ana, scope="user", classes=["memory", "summary", "transcript", "audio"])
    page = await admin.get(ana)
    assert "Memories hidden" in page.text
    assert "Transcripts hidden Recordings none kept" in page.text
    assert "calls are hidden" in page.between("Calls 0", "Consent")
    call = await admin.get(await call_path(embedded_stack, quick_api, "first"))
    assert "This call is hidden" in call.text
    assert not (await admin.get("/callers")).offers(ana)
    assert not (await admin.get("/calls")).offers(ana)
    assert (await admin.post("/callers", who="ana")).path == page.path


async def test_a_candidate_is_ticked_and_a_stale_preview_is_shown_again(admin, quick_api, ana):
    (diet,) = await quick_api.add("ana", "Is vegetarian")
    page = await admin.post(f"{ana}/preview", scope="topic", about="my diet")
    assert "Is vegetarian" in page.between("Did you also mean", "Preview with these")
    page = await admin.submit(page, "/preview", also=diet["id"])
    await quick_api.add("ana", "Is on a diet", reconcile=False)

    page = await admin.submit(page, "/forget")
    assert (page.status, len(await quick_api.memories("ana"))) == (200, 2)
    assert "Is on a diet" in page.between("has changed since", "Forget permanently")
    await admin.submit(page, "/forget")
    assert await quick_api.memories("ana") == []


async def test_a_class_and_a_call_are_forgotten_alone(admin, embedded_stack, quick_api, ana):
    await quick_api.call("ana", "I'm vegetarian.", call_id="first")
    await quick_api.call("ana", "Call me in the mornings.")
    page = await admin.forget(ana, scope="user", classes=["transcript"])
    assert "Transcripts of the caller" in page.text
    await quick_api.deletion(last_step(page.path))
    export = await quick_api.export("ana")
    assert ([call["transcript"] for call in export["calls"]], len(export["memories"])) == (
        [None, None],
        2,
    )

    call = await admin.get(await call_path(embedded_stack, quick_api, "first"))
    page = await admin.submit(await admin.submit(call, "/preview"), "/forget")
    await quick_api.deletion(last_step(page.path))
    (left,) = await quick_api.texts("ana")
    assert "mornings" in left


@pytest.mark.parametrize(
    "form",
    [
        {"scope": "user"},
        {"scope": "user", "classes": "memory", "about": "the cabin"},
        {"scope": "user", "classes": "everything"},
        {"scope": "memories"},
        {"scope": "topic", "about": "the"},
        {},
    ],
)
async def test_a_vague_request_deletes_nothing(admin, quick_api, ana, form):
    await quick_api.add("ana", "Owns a cabin")
    page = await admin.post(f"{ana}/forget", once="1" * 32, preview_id="1" * 32, **form)
    assert (page.status, page.offers(ana)) == (422, True)
    assert await quick_api.texts("ana") == ["Owns a cabin"]


async def test_a_hold_parks_a_deletion_until_it_is_cancelled_or_released(admin, quick_api, ana):
    await quick_api.add("ana", "Owns a cabin")
    assert "On legal hold since" in (await admin.post(f"{ana}/hold")).text
    held = await admin.forget(ana, scope="topic", about="cabin")
    assert "Waiting for the legal hold" in held.text
    assert "Owns a cabin" not in (await admin.get(ana)).text
    assert "Cancelled before anything" in (await admin.submit(held, "/cancel")).text
    assert "Owns a cabin" in (await admin.get(ana)).text

    held = await admin.forget(ana, scope="topic", about="cabin")
    await admin.post(f"{ana}/release")
    await quick_api.deletion(last_step(held.path))
    assert (await admin.submit(held, "/cancel")).status == 409


async def test_a_running_deletions_page_refreshes_until_told_to_stop(
    admin, embedded_stack, quick_api, ana
):
    await quick_api.add("ana", "Owns a cabin")
    await embedded_stack.stop_worker()
    try:
        running = await admin.forget(ana, scope="topic", about="cabin")
        paused = await admin.get(f"/deletions/{last_step(running.path)}?paused=true")
    finally:
        await embedded_stack.start_worker()
    assert "1 of 10 steps done" in running.text
    assert running.offers("?paused=true")
    assert 'http-equiv="refresh"' in running.response.text
    assert 'http-equiv="refresh"' not in paused.response.text


async def test_a_deletion_heard_in_speech_says_so_and_can_be_cancelled(admin, quick_api):
    await quick_api.add("ana", "Owns a cabin")
    await quick_api.call("ana", "Please forget about my cabin.")
    (deletion,) = (await quick_api.export("ana"))["deletions"]
    assert "heard in speech" in (await admin.get("/deletions")).text
    page = await admin.get(f"/deletions/{deletion['deletion_id']}")
    assert "The caller asked for this aloud" in page.text
    assert "Cancelled before" in (await admin.submit(page, "/cancel")).text
    assert await quick_api.texts("ana") == ["Owns a cabin"]


async def test_what_a_spoken_request_only_may_mean_is_put_to_a_person(admin, quick_api):
    await quick_api.add("ana", "I am vegetarian")
    await quick_api.call("ana", "Please forget about my diet.")
    (deletion,) = (await quick_api.export("ana"))["deletions"]
    page = await admin.get(f"/deletions/{deletion['deletion_id']}")
    assert "Nothing that was stored matched" in page.text
    assert "I am vegetarian" in page.text
    await admin.submit(await admin.submit(page, "/preview"), "/forget")
    assert await quick_api.texts("ana") == []
