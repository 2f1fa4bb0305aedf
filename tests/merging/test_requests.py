"""Two users become one: every way in follows, and what cannot be merged safely is refused."""

import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from callmemory import limits
from callmemory.deletion.erasure import Scope
from callmemory.deletion.planning import DeletionRequest
from callmemory.errors import UnavailableError
from callmemory_client import CallMemory
from tests.cli.commands import as_client, callmemory
from tests.support.receiver import subscribed
from tests.support.stack import caller
from tests.twilio.clients import PHONE, Wire

CAT, VAN = "I have a cat", "I own a van"


async def ask(api, old, into):
    return await api.http.post(f"/v1/users/{into}/merge", json={"from_user_id": old})


async def refusal(api, old, into):
    response = await ask(api, old, into)
    return response.status_code, response.json()["code"]


async def test_the_old_id_leads_to_the_new_one_on_every_way_in(api):
    await api.call("old", f"{CAT}. I'd like to pay a bill.", call_id="c1")
    await api.request("PUT", "/v1/calls/c1/audio", content=b"miaow")
    await api.call("new", f"{VAN}.", call_id="c2")
    before = await api.export("old")
    merge = await api.merge("old", into="new")

    export = await api.export("old")
    assert export["profile_id"] == (await api.export("new"))["profile_id"] != before["profile_id"]
    assert (export["user_id"], export["merged_users"]) == ("new", {"old": {}})
    assert export["on_record_since"] == before["on_record_since"]
    assert before["calls"][0] in export["calls"]
    assert before["memories"][0] in export["memories"]
    assert before["summaries"][0] in export["summaries"]
    assert (await api.http.get("/v1/calls/c1/audio")).content == b"miaow"
    assert VAN in (await api.recall("old", "van"))["text"]
    assert CAT in (await api.recall("new", "cat"))["text"]

    assert [user["user_id"] for user in (await api.get("/v1/users"))["users"]] == ["new"]
    assert (await api.get("/v1/users", q="old"))["users"] == []
    calls = (await api.get("/v1/calls", user_id="old"))["calls"]
    assert [call["user_id"] for call in calls] == ["new", "new"]

    assert VAN in (await api.start("old", call_id="c3"))["context"]["text"]
    await api.say("c3", "I'm vegetarian.")
    await api.finish("c3")
    (jazz,) = await api.add("old", "Likes jazz")
    await api.request("PATCH", f"/v1/users/old/memories/{jazz['id']}", {"pinned": True})
    assert await api.texts("new") == [CAT, VAN, "I'm vegetarian", "Likes jazz"]
    assert await api.texts("old") == await api.texts("new")
    assert len((await api.get("/v1/users/old/profile"))["pinned"]) == 1
    await api.request("PUT", "/v1/users/old/consent", {"audio": True})
    assert (await api.get("/v1/users/new/consent"))["audio"] is True
    assert await api.get("/v1/users/old/consent") == await api.get("/v1/users/new/consent")
    await api.request("PUT", "/v1/users/old/hold")
    assert (await api.export("new"))["held_since"]
    await api.request("DELETE", "/v1/users/old/hold")

    log = (await api.get("/v1/audit", user_id="old"))["entries"]
    assert log == (await api.get("/v1/audit", user_id="new"))["entries"]
    assert [(e["action"], e["subject"]) for e in log if e["target"] == merge["merge_id"]] == [
        ("user.merged_away", before["profile_id"]),
        ("user.merged_into", export["profile_id"]),
        ("merge.completed", export["profile_id"]),
    ]

    destroyed = (await api.delete("old"))["receipt"]["destroyed"]
    assert (destroyed["memories"], destroyed["transcripts"], destroyed["audio"]) == (4, 3, 1)
    assert len((await api.get("/v1/deletions", user_id="old"))["deletions"]) == 1
    export = await api.export("new")
    assert (export["memories"], export["calls"], export["merged_users"]) == ([], [], {})
    await api.add("old", "Likes blues")
    assert await api.texts("new") == ["Likes blues"]


async def test_twilios_ids_traits_and_identifiers_follow(embedded_stack):
    api = await embedded_stack.api(
        policy={"identity": {"phone_lookup_opens_verified_profiles": True}}
    )
    wire = Wire(api)
    old = await wire.create(userId="old", phone=PHONE, city="Leeds", language="en")
    new = await wire.create(userId="new", city="York")
    await wire.observe(old, "Likes jazz")
    await api.merge("old", into="new")

    profile = await wire.ask("GET", f"/{old}")
    contact = {"userId": "new", "phone": PHONE, "city": "York", "language": "en"}
    assert (profile["id"], profile["traits"]) == (new, {"Contact": contact})
    assert await wire.look_up(PHONE) == await wire.look_up("old", "userId") == [new]
    assert await wire.recalled(old) == await wire.recalled(new) == ["Likes jazz"]
    assert await wire.create(userId="old") == new
    await wire.ask("PATCH", f"/{old}", {"traits": {"Contact": {"userId": "old", "city": "Hull"}}})
    gave_way = {"old": {"Contact": {"userId": "old", "city": "Leeds"}}}
    assert (await api.export("new"))["merged_users"] == gave_way

    guest = await wire.create(email="ana@example.com")
    (guest_id,) = (await wire.ask("GET", f"/{guest}/Identifiers/userId"))["values"]
    assert await refusal(api, guest_id, "new") == (409, "guest")
    assert await refusal(api, "new", guest_id) == (409, "guest")
    await wire.ask("DELETE", f"/{old}")
    assert await wire.look_up(PHONE) == await api.texts("new") == []


async def test_a_code_that_was_sent_before_the_merge_still_verifies(embedded_stack):
    sent = {}

    async def take_code(request):
        sent.update(await request.json())
        return web.Response()

    async with RawTestServer(take_code) as webhook:
        codes = {"webhook_url": str(webhook.make_url("/")), "secret": "s" * 32}
        api = await embedded_stack.api(policy={"identity": {"one_time_code": codes}})
        await api.add("old", CAT)
        await api.add("new", VAN)
        await api.start(call_id="c1")
        assert (await api.http.post("/v1/calls/c1/code", json={"user_id": "old"})).is_success
    await api.merge("old", into="new")
    verified = await api.post("/v1/calls/c1/verify", {"identity": {"code": sent["code"]}})
    assert VAN in verified["context"]["text"]


async def test_an_earlier_event_resolves_to_the_new_id(embedded_stack, quick_api):
    async with subscribed(embedded_stack, quick_api) as receiver:
        await quick_api.add("old", CAT)
        await quick_api.merge("old", into="new")
        (told,) = await receiver.got("memory.changed")
        event = await quick_api.get(f"/v1/events/{told['event_id']}")
    assert (event["user_id"], event["memory"]["text"]) == ("new", CAT)


async def test_an_import_under_the_old_id_reaches_the_new_one(quick_api):
    await quick_api.add("new", VAN)
    evidence = [{"said_at": "2024-05-01T10:00:00Z", "source": "mem0"}]
    body = {"memories": [{"id": t, "text": t, "evidence": evidence} for t in (VAN, CAT)]}
    await quick_api.post("/v1/users/old/import", {"memories": body["memories"][:1]})
    await quick_api.merge("old", into="new")
    await quick_api.post("/v1/users/old/import", body)
    assert await quick_api.texts("new") == [CAT, VAN]


async def test_repeats_chains_and_cycles(quick_api):
    api = quick_api
    for user in "abc":
        await api.add(user, f"Has locker {user.upper()}", reconcile=False)
    assert await refusal(api, "a", "a") == (422, "same_user")
    assert await refusal(api, "nobody", "a") == (404, "unknown_user")
    first, second = await asyncio.gather(api.merge("a", into="b"), api.merge("a", into="b"))
    assert first == second
    assert await refusal(api, "b", "a") == (409, "already_merged")
    assert await refusal(api, "a", "c") == (409, "already_merged")

    await api.merge("c", into="a")
    await api.merge("b", into="never-rang")
    assert (await api.merge("a", into="b"))["merge_id"] == first["merge_id"]
    assert await refusal(api, "never-rang", "c") == (409, "already_merged")
    exports = [await api.export(user) for user in ("a", "b", "c", "never-rang")]
    assert len({export["profile_id"] for export in exports}) == 1
    assert sorted(exports[0]["merged_users"]) == ["a", "b", "c"]
    assert all(f"Has locker {letter}" in str(exports[0]["memories"]) for letter in "ABC")


async def test_of_two_opposite_merges_at_once_one_is_made(api):
    await api.add("a", CAT)
    await api.add("b", VAN)
    answers = await asyncio.gather(ask(api, "a", "b"), ask(api, "b", "a"))
    assert sorted(answer.status_code for answer in answers) == [202, 409]
    assert await api.texts("a") == await api.texts("b") == [CAT, VAN]


async def test_calls_in_progress_or_unconsolidated_and_a_stopped_worker_lose_nothing(
    embedded_stack, quick_api
):
    api = quick_api
    await api.add("old", VAN)
    await api.add("new", VAN)
    for call_id, user, text in (("live", "old", CAT), ("ended", "old", "I'm vegetarian")):
        await api.start(user, call_id=call_id)
        await api.say(call_id, f"{text}.")
    await embedded_stack.stop_worker()
    try:
        await api.post("/v1/calls/ended/end")
        begun = (await ask(api, "old", "new")).json()
        assert (begun["status"], await api.texts("old")) == ("running", [VAN, VAN])
    finally:
        await embedded_stack.start_worker()
    await api.merged(begun)
    assert (await api.start("old", call_id="live"))["caller"]["status"] == "verified"
    await api.post("/v1/calls/live/verify", {"identity": {"user_id": "old", "method": "login"}})
    await api.say("live", "I live in Leeds.")
    await api.finish("live")
    await api.settled("ended")
    assert await api.texts("new") == [CAT, "I live in Leeds", VAN, "I'm vegetarian"]


async def test_a_merge_that_temporal_never_heard_of_is_sent_again(embedded_stack, quick_api):
    await quick_api.add("old", VAN)
    await quick_api.add("new", VAN)
    worker = embedded_stack.worker  # It has no way to Temporal, like a gateway in an outage.
    merge = await worker.merges.begin(await worker.access.operator(quick_api.tenant), "new", "old")
    await quick_api.merged({"merge_id": merge.id})
    assert await quick_api.texts("new") == [VAN]


async def test_a_deletion_that_a_merge_overtakes_gives_no_false_receipt(embedded_stack, quick_api):
    await quick_api.add("old", VAN)
    service = embedded_stack.gateway
    actor = await service.access.operator(quick_api.tenant)
    profile_id = await service.finder.require(actor.tenant, "user_id", "old")
    await quick_api.merge("old", into="new")
    with pytest.raises(UnavailableError):
        await service.deletions.begin(
            actor, DeletionRequest(profile_id=profile_id, scope=Scope.USER)
        )


async def test_an_open_deletion_of_either_refuses_the_merge_until_it_is_cancelled(quick_api):
    api = quick_api
    await api.add("old", "Owns a cabin")
    await api.add("new", VAN)
    await api.call("old", "Please forget my cabin.", call_id="c1")
    (waiting,) = (await api.export("old"))["deletions"]
    assert await refusal(api, "old", "new") == (409, "deletion_open")
    assert await refusal(api, "new", "old") == (409, "deletion_open")
    await api.post(f"/v1/deletions/{waiting['deletion_id']}/cancel")
    assert (await api.merge("old", into="new"))["deletion_ids"] == []

    corrected = [caller("Hello. Please forget my cabin.")]
    identity = {"user_id": "old", "method": "login"}
    await api.post("/v1/imports", {"call_id": "c1", "identity": identity, "turns": corrected})
    await api.settled("c1")
    assert await api.texts("new") == [VAN, "Owns a cabin"]


async def test_too_many_memories_together_change_nothing(quick_api, monkeypatch):
    await quick_api.add("old", CAT)
    await quick_api.add("new", VAN)
    monkeypatch.setattr(limits, "MEMORIES_PER_USER", 1)
    assert await refusal(quick_api, "old", "new") == (422, "too_many_memories")
    assert (await quick_api.texts("old"), await quick_api.texts("new")) == ([CAT], [VAN])


async def test_from_python_and_from_the_command_line(quick_api):
    await quick_api.add("a", VAN)
    await quick_api.add("b", VAN)
    async with CallMemory(quick_api.url, quick_api.key) as memory:
        begun = await memory.merge_users("b", from_user_id="a")
        assert (await memory.wait_for_merge(begun.merge_id)).finished_at
    command, env = ("merge", "b", "--into", "c/d"), as_client(quick_api)
    await callmemory(*command, env=env, typed="n\n", status=1)
    assert await quick_api.texts("c/d") == []
    assert "have been reconciled" in await callmemory(*command, "--yes", env=env)
    assert await quick_api.texts("c/d") == [VAN]
