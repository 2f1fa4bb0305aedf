"""Twilio's own clients, changed in nothing but their base URL."""

import asyncio
import json
import os
import re
import socket
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from twilio.base.exceptions import TwilioRestException

from tests.twilio.clients import OPEN_LOOKUP, PHONE, STORE, Wire, kit, with_sdk

CONVERSATION = "conv_conversation_00000000000000000000000001"
CALL_SID = "CA" + "4111111111111111" * 2
FACTS = [
    "Prefers a window seat.",
    "Owns a beagle named Rufus.",
    "Works as a carpenter.",
    "Lives in Lisbon.",
    "Plays the cello.",
]


def _profile(memory, **contact):
    profiles = memory.profiles(STORE)
    return profiles.create(profiles.ProfileData({"traits": {"Contact": contact}})).id


def _observe(observations, texts, **fields):
    items = [{"content": text, **fields} for text in texts]
    observations.create(observations.CreateObservationsRequest({"observations": items}))


async def test_the_sdk_writes_recalls_corrects_and_deletes_an_observation(api):
    def use(memory):
        profile = _profile(memory, phone=PHONE)
        assert re.fullmatch("mem_profile_[0-7][0-9a-z]{25}", profile)
        observations = memory.observations(STORE, profile)
        conversations = [CONVERSATION, CALL_SID]
        at = "2026-03-10T23:30:00-07:00"
        _observe(observations, FACTS, source="crm", occurredAt=at, conversationIds=conversations)

        recall = memory.recall(STORE, profile)
        asked = recall.MemoryRetrievalRequest({"query": "their dog", "observationsLimit": 1})
        (best,) = recall.create(asked).observations
        assert best["content"] == FACTS[1]
        assert 0 < best["score"] <= 1

        dog = observations(best["id"])
        dog.patch(observations.ObservationBase({"content": "Owns a beagle named Rex."}))
        dog.patch(observations.ObservationBase({"source": "vet"}))
        fetched = dog.fetch()
        assert (fetched.content, fetched.source) == ("Owns a beagle named Rex.", "vet")
        assert fetched.occurred_at == datetime(2026, 3, 11, 6, 30, tzinfo=UTC)
        assert fetched.conversation_ids == conversations
        (earlier,) = memory.revisions(STORE, profile, best["id"]).list()
        assert (earlier.id, earlier.content, earlier.source) == (best["id"], FACTS[1], "crm")

        dog.delete()
        with pytest.raises(TwilioRestException) as refusal:
            dog.fetch()
        assert (refusal.value.status, refusal.value.code) == (404, 20404)
        assert len(observations.list()) == len(FACTS) - 1

    await with_sdk(api, use)


async def test_the_sdk_pages_and_filters(quick_api):
    def use(memory):
        observations = memory.observations(STORE, _profile(memory, email="ann@example.com"))
        _observe(observations, FACTS[:4], source="crm", occurredAt="2020-01-01T00:00:00Z")
        _observe(observations, FACTS[4:], source="chat", conversationIds=[CONVERSATION])

        def listed(**options):
            return [one.content for one in observations.list(**options)]

        newest_first = listed(page_size=2)
        assert sorted(newest_first) == sorted(FACTS)
        assert newest_first[0] == FACTS[4]
        assert listed(page_size=2, order_by="ASC") == newest_first[::-1]
        back = observations.page(page_size=2).next_page().previous_page()
        assert [one.content for one in back] == newest_first[:2]
        assert listed(source="chat") == listed(conversation_id=CONVERSATION) == FACTS[4:]
        yesterday = datetime.now(UTC) - timedelta(days=1)
        assert listed(created_after=yesterday) == newest_first
        assert listed(created_before=yesterday) == []

    await with_sdk(quick_api, use)


async def test_the_sdk_keeps_summaries(quick_api):
    def use(memory):
        profile = _profile(memory, userId="ann")
        summaries = memory.conversation_summaries(STORE, profile)
        item = {"content": "Asked about a refund.", "conversationId": CONVERSATION}
        summaries.create(summaries.CreateSummariesRequest({"summaries": [item]}))
        (listed,) = summaries.list(conversation_id=CONVERSATION)
        summaries(listed.id).patch(summaries.SummaryCorePatch({"content": "Got a refund."}))
        fetched = summaries(listed.id).fetch()
        assert (fetched.content, fetched.conversation_id) == ("Got a refund.", CONVERSATION)
        assert memory.observations(STORE, profile).list() == []
        summaries(listed.id).delete()
        assert summaries.list() == []

    await with_sdk(quick_api, use)


async def test_the_sdk_keeps_traits_and_identifiers(api):
    def use(memory):
        profile = _profile(memory, phone="(415) 555-0123", firstName="Ann")
        profiles, lookup = memory.profiles(STORE), memory.lookup(STORE)
        identifiers = memory.identifiers(STORE, profile)

        def found(id_type, value):
            return lookup.create(lookup.Identifier({"idType": id_type, "value": value})).profiles

        changes = {"Loyalty": {"tier": "gold", "years": [1, 2]}}
        profiles(profile).patch(profiles.ProfilePatch({"traits": changes}))
        fetched = profiles(profile).fetch(trait_groups="Contact")
        assert fetched.traits == {"Contact": {"phone": "(415) 555-0123", "firstName": "Ann"}}
        assert isinstance(fetched.created_at, datetime)
        traits = memory.traits(STORE, profile).list(page_size=1, trait_groups="Loyalty")
        assert {trait.name: trait.value for trait in traits} == changes["Loyalty"]

        identifiers.create(identifiers.Identifier({"idType": "email", "value": "Ann@Example.com"}))
        moved = {"idType": "phone", "oldValue": PHONE, "newValue": "+442079460958"}
        identifiers("phone").patch(identifiers.IdentifierUpdate(moved))
        assert {one.id_type for one in identifiers.list()} == {"userId", "phone", "email"}
        assert identifiers("email").fetch().values == ["ann@example.com"]
        assert found("phone", "+44 20 7946 0958") == found("email", "ANN@example.com") == [profile]
        identifiers("email").delete(remove_all=True)
        assert found("phone", PHONE) == found("email", "ann@example.com") == []

        profiles(profile).delete()
        assert found("phone", "+442079460958") == []

    await with_sdk(api, use)


async def test_the_agent_kit_uses_its_six_routes(quick_api):
    memory = kit(quick_api)
    assert (await memory.lookup_profile("phone", PHONE)).profiles == []
    profile = await memory.create_profile({"Contact": {"phone": PHONE}})
    await memory.create_observation(profile, FACTS[0], conversation_ids=[CALL_SID])
    summary = {"content": "Booked a seat.", "conversationId": CONVERSATION}
    await memory.create_conversation_summaries(
        profile, [{**summary, "occurredAt": datetime.now(UTC).isoformat()}]
    )

    found = await memory.lookup_profile("phone", "415-555-0123")
    assert (found.normalized_value, found.profiles) == (PHONE, [profile])
    assert (await memory.get_profile(profile, ["Contact"])).traits == {"Contact": {"phone": PHONE}}
    recalled = await memory.retrieve_memory(profile, conversation_id=CALL_SID, query="seat")
    assert [(o.content, o.conversation_ids) for o in recalled.observations] == [
        (FACTS[0], [CALL_SID])
    ]
    assert [one.content for one in recalled.summaries] == ["Booked a seat."]


class _Relay:
    """Twilio's end of a ConversationRelay socket: one prompt, and it hangs up on the reply."""

    def __init__(self, hang_up):
        self._hang_up, self._replied, self.reply = hang_up, asyncio.Event(), None
        self._frames = [
            {"type": "setup", "callSid": CALL_SID, "from": PHONE},
            {"type": "prompt", "voicePrompt": "Something vegetarian, please.", "last": True},
        ]

    async def accept(self):
        pass

    close = accept

    async def receive_json(self):
        if self._frames:
            return self._frames.pop(0)
        await self._replied.wait()
        raise self._hang_up

    async def send_text(self, data):
        self.reply = json.loads(data)["token"]
        self._replied.set()


async def _voice_reply(api, mode):
    """What an agent says that repeats whatever it remembers."""
    # Imported here, so that the kit's analytics are off by now.
    from tac import TAC, TACConfig
    from tac.channels.voice import VoiceChannel
    from tac.channels.websocket_protocol import WebSocketDisconnectError

    unused = dict.fromkeys(["account_sid", "auth_token", "api_key", "api_secret"], "unused")
    tac = TAC(TACConfig(**unused, phone_number="+14155550100"))
    tac.conversation_memory_client = kit(api)

    async def answer(_message, _session, memory):
        return " ".join(["Hello.", *(one.content for one in memory.observations)])

    tac.on_message_ready(answer)
    relay = _Relay(WebSocketDisconnectError)
    async with asyncio.timeout(60):
        await VoiceChannel(tac, {"memory_mode": mode}).handle_websocket(relay)
    return relay.reply


async def test_a_voice_channel_is_given_what_a_native_call_learned(embedded_stack):
    api = await embedded_stack.api(policy=OPEN_LOOKUP)
    await api.call("ann", "I'm a vegetarian.")
    await Wire(api).create(userId="ann", phone=PHONE)
    (fact,) = await api.texts("ann")
    for mode in ("once", "always"):
        assert await _voice_reply(api, mode) == f"Hello. {fact}"


async def test_a_voice_channel_goes_on_with_the_service_stopped():
    with socket.socket() as stopped:
        stopped.bind(("127.0.0.1", 0))
        api = SimpleNamespace(url=f"http://127.0.0.1:{stopped.getsockname()[1]}", key="any")
        assert await _voice_reply(api, "always") == "Hello."


async def test_a_voice_channel_goes_on_while_the_records_hang(new_stack):
    async with new_stack(prepare_deadline_ms=200, database_connections=1) as stack:
        api = await stack.api()
        wire = Wire(api)
        await wire.observe(await wire.create(phone=PHONE), "Is a vegetarian.")
        async with stack.gateway.database.read(), asyncio.timeout(15):
            assert await _voice_reply(api, "always") == "Hello."


async def test_the_example_runs(quick_api):
    inherited = {name: v for name, v in os.environ.items() if not name.startswith("TWILIO_")}
    example = await asyncio.create_subprocess_exec(
        sys.executable,
        Path(__file__).parents[2] / "examples" / "twilio_memory.py",
        env=inherited | {"CALLMEMORY_URL": quick_api.url, "CALLMEMORY_API_KEY": quick_api.key},
        stdout=asyncio.subprocess.PIPE,
    )
    printed, _ = await example.communicate()
    assert (example.returncode, printed) == (0, b"Prefers a window seat.\n")
