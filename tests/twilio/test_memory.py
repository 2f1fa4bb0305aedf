"""Twilio's routes and the native ones are two views of the same records, under the same rules."""

from tests.twilio.clients import OPEN_LOOKUP, PHONE, Wire

CARD = "4111 1111 1111 1111"


async def test_both_views_agree(wire, quick_api):
    await quick_api.call("ann", "I'm a vegetarian. I'd like to pay a bill.", call_id="first")
    (ann,) = await wire.look_up("ann", "userId")
    await wire.observe(ann, "Lives in Lisbon.")
    await wire.observe(ann, "Lives in Lisbon.")

    recalled = await wire.recall(ann)
    assert sorted(one["content"] for one in recalled["observations"]) == await quick_api.texts(
        "ann"
    )
    assert [one["conversationIds"] for one in recalled["observations"]] == [[], ["first"]]
    assert [one["conversationId"] for one in recalled["summaries"]] == ["first"]
    assert "score" not in recalled["observations"][0]


async def test_a_summary_that_a_correction_contradicts_is_not_served(wire, quick_api):
    ann = await wire.create(userId="ann")
    await wire.observe(ann, "Lives at 14 Mill Lane.")
    summaries = {"summaries": [{"content": "Wants the router sent to 14 Mill Lane."}]}
    await wire.ask("POST", f"/{ann}/ConversationSummaries", summaries)
    (summary,) = (await wire.recall(ann))["summaries"]
    (home,) = await wire.observations(ann)
    await wire.ask("PATCH", f"/{ann}/Observations/{home['id']}", {"content": "Lives at 2 Oak Row."})

    assert (await wire.recall(ann))["summaries"] == []
    assert (await wire.ask("GET", f"/{ann}/ConversationSummaries"))["summaries"] == []
    assert "Mill" not in (await quick_api.start("ann"))["context"]["text"]
    assert "Mill" not in (await quick_api.recall("ann", "router sent to Mill Lane"))["text"]
    assert len((await quick_api.export("ann"))["outdated_summary_ids"]) == 1
    mended = {"content": "Wants the router sent to 2 Oak Row."}
    await wire.ask("PATCH", f"/{ann}/ConversationSummaries/{summary['id']}", mended)
    assert len((await wire.recall(ann))["summaries"]) == 1


async def test_recall_says_whose_fact_it_is_and_what_is_over(wire, quick_api):
    nights = {"text": "Works nights", "about": "Priya"}
    await quick_api.add("ann", nights, {"text": "No signal", "kind": "issue", "status": "closed"})
    (ann,) = await wire.look_up("ann", "userId")
    assert set(await wire.recalled(ann)) == {"(about Priya) Works nights", "(closed) No signal"}


async def test_a_guest_is_recalled_exported_and_deleted_natively(wire, quick_api):
    guest = await wire.create(phone=PHONE)
    await wire.observe(guest, "Lives in Lisbon.")
    (user_id,) = (await wire.ask("GET", f"/{guest}/Identifiers/userId"))["values"]

    assert "Lisbon" in (await quick_api.recall(user_id))["text"]
    export = await quick_api.export(user_id)
    assert export["traits"] == {"Contact": {"phone": PHONE}}
    assert export["identifiers"] == {"phone": [PHONE]}
    begun = await quick_api.post("/v1/deletions", {"phone": PHONE, "scope": "user"})
    await quick_api.deletion(begun["deletion_id"])
    assert await wire.status("GET", f"/{guest}") == 404
    assert await quick_api.memories(user_id) == []


async def test_recall_has_a_limit_for_each_class_a_range_and_a_threshold(wire):
    ann = await wire.create(userId="ann")
    await wire.observe(ann, "Owns a beagle.", occurredAt="2024-01-01T00:00:00Z")
    await wire.observe(ann, "Plays the cello.", occurredAt="2025-01-01T00:00:00Z")
    summaries = [{"content": f"Asked about beagle food, part {n}."} for n in range(7)]
    await wire.ask("POST", f"/{ann}/ConversationSummaries", {"summaries": summaries})

    assert len((await wire.recall(ann))["summaries"]) == 5
    assert await wire.recalled(ann, query="") == ["Plays the cello.", "Owns a beagle."]
    assert await wire.recalled(ann, query="beagle food", observationsLimit=1) == ["Owns a beagle."]
    assert await wire.recalled(ann, observationsLimit=0) == []
    assert await wire.recalled(ann, beginDate="2025-01-01T00:00:00Z") == ["Plays the cello."]
    assert await wire.recalled(ann, endDate="2025-01-01T00:00:00Z") == ["Owns a beagle."]
    assert await wire.recalled(ann, query="beagle", relevanceThreshold=1) == []
    assert len(await wire.recalled(ann, relevanceThreshold=1)) == 2


async def test_secrets_are_redacted_and_everything_is_audited(wire, quick_api):
    ann = await wire.create(userId="ann", note=f"card {CARD}", ssn="078-05-1120")
    await wire.observe(ann, f"Pays with card {CARD}.")
    secret = {"idType": "card", "value": CARD}
    assert await wire.status("POST", f"/{ann}/Identifiers", secret) == 400
    await wire.look_up("ann", "userId")

    held = [await wire.ask("GET", f"/{ann}"), await wire.recalled(ann)]
    assert str(held).count("[CARD]") == 2
    assert CARD not in str(held)
    assert "078-05" not in str(held)
    actions = {entry["action"] for entry in (await quick_api.get("/v1/audit"))["entries"]}
    assert actions >= {"profile.changed", "profile.read", "profile.looked_up", "memories.recalled"}


async def test_a_known_call_brings_its_consent_and_its_deletion(wire, quick_api):
    ann = await wire.create(userId="ann")
    await quick_api.start("ann", call_id="agreed")
    await quick_api.start("ann", call_id="refused", consent={"memory": False})
    await quick_api.start("ann", call_id="unasked", consent={})
    await wire.observe(ann, "Lives in Lisbon.", conversationIds=["agreed"])

    for call_id in ("refused", "unasked"):
        body = {"observations": [{"content": "Owns a van.", "conversationIds": [call_id]}]}
        assert await wire.status("POST", f"/{ann}/Observations", body) == 403
    assert await wire.recalled(ann, conversationId="refused") == []
    assert await wire.recalled(ann, conversationId="agreed") == ["Lives in Lisbon."]
    await quick_api.delete("ann", "call", call_id="agreed")
    assert await wire.recalled(ann) == []


async def test_a_deletion_fences_traits_and_identifiers_and_then_destroys_them(stack):
    api = await stack.api(policy=OPEN_LOOKUP)
    wire = Wire(api)
    ann = await wire.create(userId="ann", phone=PHONE, firstName="Ann")
    await wire.observe(ann, "Lives in Lisbon.")
    await api.request("PUT", "/v1/users/ann/hold")
    overwrite = {"traits": {"Contact": {"firstName": "Nan"}}}
    assert await wire.status("PATCH", f"/{ann}", overwrite) == 409

    async def assert_gone():
        assert await wire.look_up(PHONE) == await wire.look_up("ann", "userId") == []
        for path in ("", "/Traits", "/Identifiers", "/Observations"):
            assert await wire.status("GET", f"/{ann}{path}") == 404
        assert (await api.export("ann"))["traits"] == {}

    deletion_id = (await wire.ask("DELETE", f"/{ann}"))["deletionId"]
    await assert_gone()
    assert await wire.status("POST", "", {"traits": {"Contact": {"userId": "ann"}}}) == 409

    await api.http.delete("/v1/users/ann/hold")
    assert (await api.deletion(deletion_id))["receipt"]
    await assert_gone()
    assert await wire.create(userId="ann") == ann
    assert (await wire.ask("GET", f"/{ann}"))["traits"] == {"Contact": {"userId": "ann"}}
    assert await wire.look_up(PHONE) == await wire.recalled(ann) == []
