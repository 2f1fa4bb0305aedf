"""A call's page."""

from datetime import timedelta
from html import escape

from callmemory.deletion.state import Step
from callmemory.extraction.evidence import Rejection
from callmemory.extraction.port import Action
from callmemory.values import now
from gateway.console import wording
from tests.console.visitors import call_path
from tests.support import claude


def context_of(page):
    return page.between("The context it was given", "Proposed facts")


async def test_the_context_is_in_the_words_of_the_time_until_it_is_forgotten(
    admin, embedded_stack, quick_api
):
    await quick_api.call("ana", "Call me in the mornings.", "I'm vegetarian.")
    await quick_api.call("ana", "Only call me in the evenings from now on.", call_id="second")
    await quick_api.start("ana", call_id="third")
    second = await call_path(embedded_stack, quick_api, "second")
    third = await call_path(embedded_stack, quick_api, "third")

    given = context_of(await admin.get(second))
    assert "mornings" in given
    assert "Changed since" in given
    assert "evenings" not in given
    assert "vegetarian" in given
    assert "Changed since" not in context_of(await admin.get(third))

    # Held, so that only the fence hides it.
    await quick_api.request("PUT", "/v1/users/ana/hold")
    request = {"user_id": "ana", "scope": "topic", "about": "vegetarian"}
    await quick_api.post("/v1/deletions", request)
    page = await admin.get(second)
    assert "vegetarian" not in page.text
    assert "no longer kept" in context_of(page)

    await quick_api.post("/v1/deletions", {"scope": "call", "call_id": "second"})
    given = context_of(await admin.get(third))
    assert "evenings" not in given
    assert "mornings" not in given

    await quick_api.post("/v1/deletions", {"user_id": "ana", "scope": "user"})
    page = await admin.get(third)
    assert "This call is hidden" in page.text or "has been erased" in page.text
    assert not any(word in page.text for word in ("mornings", "evenings", "third"))


async def test_the_block_is_shown_exactly_as_it_was_given(admin, embedded_stack, quick_api):
    due = (now() - timedelta(hours=3)).isoformat()
    callback = {"text": "Is owed a <b>callback</b>", "kind": "commitment", "due_at": due}
    long = "Talked about the garden, and then about the shed. " * 40
    callback, _ = await quick_api.add("ana", callback, long, reconcile=False)
    started = await quick_api.start("ana", call_id="c", timezone="Asia/Tokyo")
    given = started["context"]["text"]
    assert "overdue" in given
    assert "[...]" in given

    await quick_api.request(
        "PATCH", f"/v1/users/ana/memories/{callback['id']}", {"status": "closed"}
    )
    await quick_api.add("ana", long)
    page = await admin.get(await call_path(embedded_stack, quick_api, "c"))
    assert f"<pre>{escape(given)}</pre>" in page.response.text
    assert "Changed since" in context_of(page)
    [call] = (await quick_api.export("ana"))["calls"]
    assert [context["text"] for context in call["contexts"]] == [given]


async def test_the_context_shows_nothing_that_is_past_due(admin, embedded_stack, quick_api):
    await quick_api.add("ana", "Owns a cabin")
    assert "cabin" in (await quick_api.start("ana", call_id="c"))["context"]["text"]
    brief = timedelta(milliseconds=1) / timedelta(days=1)
    await embedded_stack.apply_policy(quick_api, {"retention_days": {"memory": brief}})
    page = await admin.get(await call_path(embedded_stack, quick_api, "c"))
    assert "cabin" not in page.text
    assert "no longer kept" in page.text


async def test_a_failed_call_is_retried_and_then_explains_each_fact(
    visit, claude_stack, scripted_claude
):
    api = await claude_stack.api()
    scripted_claude.extract.queue(
        claude.refusal(),
        claude.facts(
            claude.fact("Is vegetarian", quote="I'm vegetarian"),
            claude.fact("Owns a yacht", quote="I own a yacht"),
        ),
    )
    turns = ("I'm vegetarian.", "My card is 4111 1111 1111 1111.")
    assert (await api.call("ana", *turns, call_id="c", intent="a secret"))["status"] == "failed"
    visitor, path = await visit(api), await call_path(claude_stack, api, "c")
    assert (await visitor.get()).offers(path)
    failed = await visitor.get(path)
    assert "model_refused" in failed.text
    assert not any(unredacted in failed.text for unredacted in ("4111 1111", "a secret"))
    officer = await visit(await claude_stack.api(api.tenant, roles=["compliance"]))
    assert not (await officer.get(path)).offers("/retry")

    await visitor.submit(failed, "/retry")
    assert (await api.settled("c"))["status"] == "done"
    page = await visitor.get(path)
    assert "Added Is vegetarian" in page.text
    assert "Discarded Owns a yachtIts quote is not in the turns that it cites." in page.text
    assert "My card is [CARD]" in page.text
    assert not page.offers("/retry")


async def test_a_call_that_waits_for_the_model_says_why(visit, claude_stack, scripted_claude):
    api = await claude_stack.api()
    scripted_claude.extract.queue(claude.error(402, "billing_error"))
    state = await api.call("ana", "I'm vegetarian.", call_id="c")

    page = await (await visit(api)).get(await call_path(claude_stack, api, "c"))

    assert "Waiting for the model, which failed with model_billing" in page.text
    await claude_stack.temporal.get_workflow_handle(state["workflow_id"]).terminate()


async def test_it_links_to_the_workflow_and_the_recording(
    admin, embedded_stack, quick_api, monkeypatch
):
    settings = embedded_stack.settings.model_copy(
        update={"temporal_ui_url": "http://127.0.0.1/ui/"}
    )
    monkeypatch.setattr(embedded_stack.gateway, "settings", settings)
    await quick_api.start("ana", call_id="c")
    html = {"Content-Type": "text/html"}
    await quick_api.request("PUT", "/v1/calls/c/audio", content=b"<p>RIFF", headers=html)
    path = await call_path(embedded_stack, quick_api, "c")
    workflow_id = (await quick_api.get("/v1/calls/c"))["workflow_id"]
    links = (await admin.get(path)).links
    assert f"http://127.0.0.1/ui/namespaces/default/workflows/{workflow_id}" in links
    recording = (await admin.get(f"{path}/recording")).response
    assert recording.content == b"<p>RIFF"
    assert recording.headers["content-type"] == "application/octet-stream"


def test_every_code_has_its_plain_words():
    assert set(wording.REJECTIONS) == set(Rejection)
    assert set(wording.ACTIONS) == set(Action)
    assert list(wording.STEPS) == list(Step)
