"""Calls through each platform's webhooks."""

import asyncio

from callmemory.errors import UnavailableError
from tests.support.stack import agent, caller, eventually, tool
from tests.webhooks.platforms import PLATFORMS, POLICY, ElevenLabs, PhoneCall, Retell, Vapi

VEGAN = caller("I'm vegan.")


async def test_the_second_call_is_greeted_with_the_fact_of_the_first(platform):
    first = PhoneCall()
    variables = await platform.ring(first)
    assert variables["caller_memory"] == ""
    assert variables["caller_status"] == "guest"
    assert "remember what you tell us" in variables["consent_disclosure"]
    state = await platform.hang_up(first, agent("How can I help?"), VEGAN)
    assert state["call_id"] == variables["callmemory_call_id"] == platform.call_id(first)

    assert "vegan" in (await platform.ring(PhoneCall()))["caller_memory"]
    assert (await platform.ring(PhoneCall("+14155552672")))["caller_memory"] == ""


async def test_repeats_and_a_late_ring_change_nothing(platform):
    call = PhoneCall()
    report = platform.report(call, VEGAN)
    await asyncio.gather(platform.send(report), platform.send(report))
    state = await platform.api.settled(platform.call_id(call))
    assert len(state["added"]) == 1

    assert (await platform.ring(call))["caller_memory"] == ""
    await platform.send(report)
    await platform.send(platform.report(call))
    assert await platform.api.get(f"/v1/calls/{platform.call_id(call)}") == state


async def test_an_outbound_call_is_with_the_number_that_was_dialled(platform):
    await platform.hang_up(PhoneCall(direction="outbound"), VEGAN)
    assert "vegan" in (await platform.ring(PhoneCall()))["caller_memory"]


async def test_a_withheld_number_is_nobody(platform):
    state = await platform.hang_up(PhoneCall("+266696687"), VEGAN)
    assert (state["caller"]["status"], state["added"]) == ("anonymous", [])


async def test_a_number_opens_nothing_unless_the_policy_says_so(connect):
    vapi = await connect(Vapi, guests={})
    await vapi.hang_up(PhoneCall(), VEGAN)
    assert (await vapi.ring(PhoneCall()))["caller_memory"] == ""


async def test_the_platforms_jurisdiction_chooses_the_consent_rule(connect):
    retell = await connect(
        Retell,
        platforms={"retell": POLICY["platforms"]["retell"] | {"jurisdiction": "de"}},
        consent=POLICY["consent"] | {"jurisdictions": {"DE": {"disclosure": "Dürfen wir?"}}},
    )
    call = PhoneCall()
    assert (await retell.ring(call))["consent_disclosure"] == "Dürfen wir?"
    assert (await retell.hang_up(call, VEGAN))["added"] == []


async def test_a_transcript_may_come_after_the_idle_timer(connect):
    retell, call = await connect(Retell, idle_minutes=0.002), PhoneCall()
    await retell.ring(call)
    await retell.api.settled(retell.call_id(call))
    assert len((await retell.hang_up(call, VEGAN))["added"]) == 1


async def test_a_backend_can_start_an_outbound_call_as_its_user(platform):
    call = PhoneCall(direction="outbound")
    await platform.api.add("ana", "Prefers aisle seats")
    await platform.api.start("ana", call_id=platform.call_id(call))
    assert "aisle" in (await platform.use(call, "callmemory_recall"))["caller_memory"]
    await platform.hang_up(call, VEGAN)
    assert len(await platform.api.texts("ana")) == 2


async def test_memory_is_not_markup_for_the_platforms_templates(connect):
    vapi, call = await connect(Vapi), PhoneCall()
    await vapi.api.add("ana", "Goes by {{customer.number}} or {% raw %}")
    await vapi.ring(call)
    await vapi.verify(call, "ana")
    assert "((customer.number)) or (% raw %)" in (await vapi.ring(call))["caller_memory"]


async def test_retells_events_join_without_an_id_at_ring_time(connect):
    retell, call = await connect(Retell), PhoneCall()
    ringing, _ = retell.ringing(call)
    del ringing["call_inbound"]["call_id"]
    answer = (await retell.send(ringing))["call_inbound"]
    call_id = answer["dynamic_variables"]["callmemory_call_id"]

    for other, metadata in [
        (PhoneCall("+14155552672"), answer["metadata"]),
        (PhoneCall(), {"callmemory_join": "made.up", "user_id": "ana", "method": "login"}),
    ]:
        report = retell.report(other, agent("Hello?"))
        report["call"]["metadata"] = metadata
        assert (await retell.send(report))["call_id"] == retell.call_id(other)
        assert (await retell.api.settled(retell.call_id(other)))["caller"]["status"] == "guest"

    ended = retell.report(call, VEGAN)
    ended["call"]["metadata"] = answer["metadata"]
    analyzed = {"event": "call_analyzed", "call": ended["call"] | {"call_analysis": {}}}
    assert (await retell.send(analyzed))["call_id"] == call_id
    state = await retell.api.settled(call_id)
    assert (await retell.send(ended))["call_id"] == call_id
    assert await retell.api.get(f"/v1/calls/{call_id}") == state


async def test_the_number_of_a_web_call_is_not_believed(connect):
    vapi = await connect(Vapi)
    report = vapi.report(PhoneCall(), VEGAN)
    report["message"]["call"]["type"] = "webCall"
    state = await vapi.api.settled((await vapi.send(report))["call_id"])
    assert state["caller"]["status"] == "anonymous"


async def test_vapi_is_told_the_assistant_of_the_url_or_else_of_the_policy(connect):
    vapi = await connect(Vapi)
    ringing, _ = vapi.ringing(PhoneCall())
    assert (await vapi.send(ringing))["assistantId"] == "your-assistant-id"
    assert (await vapi.send(ringing, "?assistant_id=sales"))["assistantId"] == "sales"
    unset = await connect(Vapi, platforms={"vapi": {"secret": vapi.secret}})
    assert (await unset.post(ringing)).json()["code"] == "no_assistant"


async def test_a_vapi_squad_is_greeted_and_asked_for_the_whole_transcript(connect):
    settings = {"secret": POLICY["platforms"]["vapi"]["secret"], "squad_id": "front-desk"}
    vapi = await connect(Vapi, platforms={"vapi": settings})
    await vapi.hang_up(PhoneCall(), VEGAN)
    ringing, _ = vapi.ringing(PhoneCall())
    answer = await vapi.send(ringing)
    assert (answer.keys(), answer["squadId"]) == ({"squadId", "squadOverrides"}, "front-desk")
    assert "vegan" in answer["squadOverrides"]["variableValues"]["caller_memory"]
    assert answer["squadOverrides"]["artifactPlan"] == {"fullMessageHistoryEnabled": True}
    assert (await vapi.send(ringing, "?squad_id=sales"))["squadId"] == "sales"
    assert (await vapi.send(ringing, "?assistant_id=sales"))["assistantId"] == "sales"
    assert (await vapi.post(ringing, "?assistant_id=a&squad_id=b")).status_code == 422


async def test_half_an_emoji_does_not_lose_the_call(platform):
    state = await platform.hang_up(PhoneCall(), agent("Hello \ud83d"), caller("I'm vegan.\ude00"))
    assert len(state["added"]) == 1


async def test_elevenlabs_gets_the_agents_other_variables_even_for_a_nameless_call(connect):
    settings = POLICY["platforms"]["elevenlabs"] | {"variables": {"shop": "Acme", "tier": 2}}
    elevenlabs = await connect(ElevenLabs, platforms={"elevenlabs": settings})
    answer = await elevenlabs.send({"caller_id": None}, "/initiation")
    assert answer["dynamic_variables"].items() >= {"shop": "Acme", "tier": 2}.items()
    assert answer["dynamic_variables"]["caller_memory"] == ""


async def test_calls_go_on_while_the_worker_is_stopped(connect, new_stack):
    booked = tool("book_table", {"guests": 4}, {"status": "confirmed"})
    async with new_stack(prepare_deadline_ms=400) as stack:
        await stack.stop_worker()
        platforms, call = [await connect(kind, stack) for kind in PLATFORMS], PhoneCall()
        for platform in platforms:
            assert (await platform.ring(call))["caller_status"] == "guest"
            assert (await platform.send(platform.report(call, VEGAN, booked)))["status"] == "stored"
        await stack.start_worker()
        for platform in platforms:
            assert len((await platform.api.settled(platform.call_id(call)))["added"]) == 2


async def test_without_the_database_a_call_is_answered_but_a_transcript_is_not_acknowledged(
    known_caller, embedded_stack, monkeypatch
):
    def down(**_):
        raise UnavailableError("database_down", "The database is down.")

    for way in ("read", "write"):
        monkeypatch.setattr(embedded_stack.gateway.database, way, down)
    call = PhoneCall()
    variables = await known_caller.ring(call)
    assert variables["caller_memory"] == ""
    assert "remember what you tell us" in variables["consent_disclosure"]
    assert (await known_caller.use(call, "callmemory_recall"))["ok"] is False
    assert (await known_caller.post(known_caller.report(call, VEGAN))).status_code == 503


async def test_past_the_rate_limit_events_are_refused_and_calls_still_answered(connect, new_stack):
    async with new_stack(requests_per_second=1) as stack:
        retell = await connect(Retell, stack)

        async def refused():
            return (await retell.post({"event": "call_started"})).status_code == 429

        await eventually(refused)
        for variables in await asyncio.gather(*(retell.ring(PhoneCall()) for _ in range(3))):
            assert "remember what you tell us" in variables["consent_disclosure"]
