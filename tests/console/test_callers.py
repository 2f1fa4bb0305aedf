"""Finding a caller, their page, corrections, recalls and exports."""

import re
from datetime import timedelta

from callmemory.values import now
from tests.console.visitors import call_path, last_step


async def test_a_caller_is_found_by_any_id_and_no_address_holds_it(
    admin, embedded_stack, quick_api, ana
):
    await quick_api.start("ana", call_id="CA 1?")
    for who in ("ana", " ana ", last_step(ana)):
        assert (await admin.post("/callers", who=who)).path == f"/console{ana}"
    by_call = await admin.post("/callers", who="CA 1?")
    assert "The caller who made this call" in by_call.text
    assert by_call.offers(ana)
    assert by_call.offers(await call_path(embedded_stack, quick_api, "CA 1?"))

    token = (await quick_api.start())["caller"]["guest_token"]
    guest = await admin.post("/callers", who=token)
    assert "Everything of this guest expires" in guest.text
    assert token not in guest.response.text
    assert (await admin.post("/callers", who="a" * 256)).status == 422


async def test_the_page_tells_what_is_known_how_and_until_when(admin, quick_api, ana):
    then = (now() - timedelta(days=10)).isoformat()
    await quick_api.call("ana", "Call me in the mornings.", "I own a van.", started_at=then)
    later = ("Only call me in the evenings from now on.", "I sold the van.")
    await quick_api.call("ana", *later, consent={"memory": True, "transcript": True})
    page = await admin.get(ana)

    current = page.between("Memories 1", "Ended memories")
    assert current.index("evenings") < current.index("1 earlier value") < current.index("mornings")
    due = now() + timedelta(days=730)
    assert f"Voice call just now expires {due.day} {due:%b %Y}" in current
    assert "I sold the van" in page.between("Ended memories 1", "Calls 2")
    assert "Memory Yes as the caller said" in page.text
    assert "Recording No by policy" in page.text
    due = now() + timedelta(days=90)
    assert f"Transcripts {due.day} {due:%b %Y} first of 2 Recordings none kept" in page.text


async def test_every_call_in_which_a_fact_was_said_is_linked(admin, quick_api, ana):
    for said in ("Call me in the mornings.",) * 2 + ("Only call me in the evenings.",) * 2:
        await quick_api.call("ana", said)
    memories = (await admin.get(ana)).response.text.partition('id="current"')[2]
    linked = re.findall(r"/calls/(\w+)", memories.partition("</section>")[0])
    assert linked == [call["call_ref"] for call in (await quick_api.get("/v1/calls"))["calls"]]


async def test_a_long_list_comes_in_pages(admin, quick_api, ana):
    await quick_api.add("ana", *(f"Owns item {n}." for n in range(51)), reconcile=False)
    for query, shown in [("", 50), ("?current=2", 1), ("?current=x", 50)]:
        assert (await admin.get(ana + query)).text.count("Owns item") == shown


async def test_a_correction_is_redacted_and_keeps_the_earlier_value(admin, quick_api, ana):
    (memory,) = await quick_api.add("ana", "Pays in cash")
    form = await admin.get(f"{ana}/memories/{memory['id']}")
    refused = await admin.submit(form, memory["id"], text="Pays by cheque", kind="summary")
    assert (refused.status, "Pays by cheque" in refused.text) == (422, True)

    await admin.submit(form, memory["id"], text="Pays in cash", kind="constraint")
    (stored,) = await quick_api.memories("ana")
    assert (stored["kind"], stored["source"], stored["revisions"]) == ("constraint", "api", [])

    text = "Pays by card 4111 1111 1111 1111"
    form = await admin.get(f"{ana}/memories/{memory['id']}")
    page = await admin.submit(form, memory["id"], text=text, kind="preference")
    assert "has been corrected" in page.text
    (stored,) = await quick_api.memories("ana")
    assert (stored["text"], stored["kind"]) == ("Pays by card [CARD]", "preference")
    assert (stored["source"], stored["revisions"][0]["text"]) == ("console", "Pays in cash")


async def test_a_form_opened_before_a_colleagues_correction_does_not_undo_it(admin, quick_api, ana):
    (memory,) = await quick_api.add("ana", {"text": "Is Shaun", "field": "name", "value": "Shaun"})
    form = await admin.get(f"{ana}/memories/{memory['id']}")
    as_opened = {"text": "Is Shaun", "value": "Shaun", "kind": "fact"}
    await admin.submit(form, memory["id"], **as_opened | {"text": "Is Sean"})
    refused = await admin.submit(form, memory["id"], **as_opened | {"kind": "preference"})
    assert (refused.status, "As it stands Is Sean" in refused.text) == (409, True)
    assert (await quick_api.get("/v1/users/ana/profile"))["fields"] == {"name": "Sean"}


async def test_the_page_leads_with_the_profile_and_closes_a_matter(admin, quick_api, ana):
    callback = {"text": "A manager will ring", "kind": "commitment", "due_at": "2026-01-05"}
    priya = {"field": "name", "value": "Priya", "about": "spouse"}
    await quick_api.add("ana", {"field": "name", "value": "Ana"}, priya, callback, reconcile=False)
    page = await admin.get(ana)
    assert "Name Ana Address not known" in page.between("Profile", "Open matters")
    assert "spouse also on this account Name Priya" in page.text
    assert "Overdue" in page.between("Open matters 1", "Memories 2")

    closed = await admin.submit(page, "/state")
    assert "Nothing is open" in closed.text
    assert "A manager will ring" in closed.between("Closed or passed 1", "Calls")
    assert (await admin.submit(page, "/state")).status == 409
    assert "Pinned" in (await admin.submit(closed, "/state")).between("Memories 2", "Closed or")


async def test_a_recall_shows_the_very_block_that_the_api_gives(admin, quick_api, ana):
    await quick_api.add("ana", "Is vegetarian & <b>strict</b>", "Owns a van", reconcile=False)
    page = await admin.post(f"{ana}/recall", query="vegetarian", limit="1", since="")
    block = (await quick_api.recall("ana", "vegetarian", limit=1))["text"]
    assert "vegetarian" in block
    assert " ".join(block.split()) in page.text
    assert "The block is empty" in (await admin.post(f"{ana}/recall", until="2001-01-01")).text
    refused = await admin.post(f"{ana}/recall", query="the van", limit="-1")
    assert (refused.status, 'value="the van"' in refused.response.text) == (422, True)


async def test_a_blocks_right_to_left_text_is_set_apart_from_its_label(admin, quick_api, ana):
    await quick_api.add("ana", "גרה בחיפה & Haifa.")
    page = await admin.post(f"{ana}/recall")
    assert re.search("api: <bdi>גרה בחיפה &amp;.* Haifa.</bdi>\n&lt;/", page.response.text)


async def test_the_export_is_the_apis(admin, quick_api, ana):
    await quick_api.add("ana", "Is vegetarian")
    response = (await admin.post(f"{ana}/export")).response
    assert response.headers["content-disposition"].startswith("attachment")
    undated = {"exported_at": ""}
    assert response.json() | undated == await quick_api.export("ana") | undated


async def test_the_export_holds_the_contexts_that_calls_were_given(admin, quick_api, ana):
    diet, cabin = await quick_api.add("ana", "Is vegetarian", "Owns a cabin", reconcile=False)
    await quick_api.start("ana")
    await quick_api.request("PATCH", f"/v1/users/ana/memories/{diet['id']}", {"text": "Is vegan"})
    await quick_api.delete("ana", "memories", memory_ids=[cabin["id"]])
    export = (await admin.post(f"{ana}/export")).response.json()
    (context,) = export["calls"][0]["contexts"]
    given = {item["memory_id"]: (item["text"], item["changed_since"]) for item in context["items"]}
    assert given == {diet["id"]: ("Is vegetarian", True), cabin["id"]: (None, True)}
    assert export["profile_id"] == last_step(ana)


async def test_a_standing_answer_is_recorded_and_outlasts_the_profile(admin, quick_api, ana):
    await quick_api.add("ana", "Is vegetarian")
    assert (await admin.post(f"{ana}/consent", memory="")).status == 422
    page = await admin.submit(await admin.get(ana), "/consent", memory="no", audio="")
    assert "Memory No since" in page.text
    assert "vegetarian" not in page.text
    await quick_api.start("ana", consent=None)
    assert "Memory No by their standing answer" in (await admin.get(ana)).text
    await quick_api.delete("ana")
    assert "Memory No since" in (await admin.get(ana)).text
