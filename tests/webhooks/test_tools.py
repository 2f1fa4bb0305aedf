"""What a platform's agent can do in mid-call."""

import json

from callmemory.redaction.markers import MARKER
from tests.support.stack import EVERYTHING, agent, caller, tool
from tests.webhooks.platforms import ElevenLabs, PhoneCall, Retell, Vapi

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


async def test_a_guest_steps_up_by_a_code_that_is_never_kept(connect, kind, code_webhook):
    identity, messages = code_webhook
    platform = await connect(kind, identity=identity, consent={"default": EVERYTHING})
    await platform.api.add("ana", "Prefers aisle seats")
    call, other = PhoneCall(), PhoneCall()
    await platform.ring(call)

    assert (await platform.use(call, "callmemory_send_code", user_id="ana"))["ok"]
    code = messages[0]["code"]
    wrong = await platform.use(call, "callmemory_check_code", code=f"{code}0")
    assert wrong == {"ok": False, "message": "The code is wrong."}
    assert not (await platform.use(other, "callmemory_check_code", code=code))["ok"]
    assert (await platform.use(call, "callmemory_recall", user_id="ana"))["caller_memory"] == ""
    for _ in range(2):
        answer = await platform.use(call, "callmemory_check_code", code=code)
        assert "aisle" in answer["caller_memory"]

    spoken = " ".join(DIGITS[int(digit)] for digit in code)
    await platform.hang_up(
        call,
        agent("Go ahead."),
        caller(f"It says {spoken}."),
        caller(code, keypad=True),
        tool("callmemory_check_code", {"code": code}, answer),
        caller("I'm vegan."),
    )
    (transcript,) = (call["transcript"] for call in (await platform.api.export("ana"))["calls"])
    unmarked = [MARKER.sub("*", turn["text"]) for turn in transcript]
    assert unmarked == ["Go ahead.", "It says *.", "*", "I'm vegan."]
    assert len(await platform.api.texts("ana")) == 2
    assert (await platform.ring(PhoneCall()))["caller_memory"] == ""
    assert not (await platform.use(call, "callmemory_recall"))["ok"]


async def test_consent_given_in_the_call_decides_what_is_kept(connect, kind):
    platform = await connect(kind, consent={})
    unasked, asked = PhoneCall(), PhoneCall()
    assert (await platform.hang_up(unasked, caller("I'm vegan.")))["added"] == []
    assert "won't keep anything" in (await platform.ring(asked))["consent_disclosure"]
    assert (await platform.use(asked, "callmemory_record_consent", memory=True))["ok"]
    assert len((await platform.hang_up(asked, caller("I'm vegan.")))["added"]) == 1


async def test_what_is_forgotten_does_not_come_back_with_the_transcript(known_caller):
    platform, call = known_caller, PhoneCall()
    await platform.ring(call)
    assert (
        "vegan" in (await platform.use(call, "callmemory_recall", query="vegan"))["caller_memory"]
    )
    assert (await platform.use(call, "callmemory_forget", about="being vegan"))["ok"]
    assert (await platform.use(call, "callmemory_forget", about="my cabin"))["ok"]
    said = ("I'm vegan.", "I own a cabin in Tahoe.", "I prefer aisle seats.")
    await platform.hang_up(call, *map(caller, said))
    memory = (await platform.ring(PhoneCall()))["caller_memory"]
    assert "aisle" in memory
    assert "vegan" not in memory
    assert "cabin" not in memory


async def test_a_candidate_is_forgotten_only_when_it_is_named(connect):
    retell, call = await connect(Retell), PhoneCall()
    await retell.hang_up(PhoneCall(), caller("I'm vegan."))
    asked = await retell.use(call, "callmemory_forget", about="my diet")
    (candidate,) = asked["candidates"]
    assert (asked["matched"], candidate["text"]) == (False, "I'm vegan")
    assert (await retell.use(call, "callmemory_forget", memory_ids=[candidate["id"]]))["matched"]
    assert "vegan" not in (await retell.ring(PhoneCall()))["caller_memory"]


async def test_everything_can_be_forgotten(connect):
    retell, call = await connect(Retell), PhoneCall()
    await retell.hang_up(PhoneCall(), caller("I'm vegan."))
    assert (await retell.use(call, "callmemory_forget", everything=True))["ok"]
    await retell.hang_up(call, caller("I prefer aisle seats."))
    assert (await retell.ring(PhoneCall()))["caller_memory"] == ""


async def test_someone_whom_the_agent_names_has_only_their_own_part_forgotten(connect):
    retell, call = await connect(Retell), PhoneCall()
    await retell.hang_up(PhoneCall(), caller("I'm vegan."))
    answer = await retell.use(call, "callmemory_forget", everything=True, other_speaker="Max")
    assert "not the account holder" in answer["message"]
    await retell.hang_up(call, caller("I keep bees. Delete everything you know about me."))
    remembered = (await retell.ring(PhoneCall()))["caller_memory"]
    assert ("vegan" in remembered, "bees" in remembered) == (True, False)


async def test_a_tool_cannot_reach_a_call_of_the_native_api(platform):
    await platform.api.add("ana", "Prefers aisle seats")
    native = PhoneCall(id=(await platform.api.start("ana"))["call_id"])
    answer = await platform.use(native, "callmemory_recall", call_id=native.id)
    assert answer["caller_memory"] == ""


async def test_a_models_mistake_is_explained_to_it(connect):
    retell, call = await connect(Retell, identity={}), PhoneCall()
    for name, arguments, cause in [
        ("recall", {}, "No such tool"),
        ("callmemory_check_code", {}, "code: Field required"),
        ("callmemory_check_code", {"code": 123456}, "No code is waiting"),
        ("callmemory_send_code", {"user_id": "ana"}, "identity.one_time_code"),
        ("callmemory_record_consent", {"memory": "perhaps"}, "memory: "),
        ("callmemory_record_consent", {}, "Give memory or transcript"),
        ("callmemory_forget", {}, "Give either"),
    ]:
        answer = await retell.use(call, name, **arguments)
        assert not answer["ok"]
        assert cause in answer["message"]


async def test_vapis_flat_tool_calls_are_understood_too(connect):
    vapi = await connect(Vapi)
    flat = {"id": "t1", "name": "callmemory_record_consent", "parameters": {"memory": False}}
    answer = await vapi.send(vapi.message("tool-calls", PhoneCall(), toolCallList=[flat]))
    assert "won't keep anything" in json.loads(answer["results"][0]["result"])["message"]


async def test_an_elevenlabs_web_call_goes_by_its_conversation(connect):
    elevenlabs, path = await connect(ElevenLabs), "/tools/callmemory_recall"
    await elevenlabs.send(b"", path, {"x-conversation-id": "conv_1", "x-call-sid": "None"})
    assert (await elevenlabs.api.get("/v1/calls/elevenlabs-conv_1"))["status"] == "live"
    unfilled = await elevenlabs.post({}, path, {"x-conversation-id": "{{system__conversation_id}}"})
    assert unfilled.json()["code"] == "no_call"


async def test_a_refusal_stands_against_the_policy_s_default(known_caller):
    platform, call, later = known_caller, PhoneCall(), PhoneCall()
    await platform.ring(call)
    assert (await platform.use(call, "callmemory_forget", everything=True))["ok"]
    assert "won't keep anything" in (await platform.ring(later))["consent_disclosure"]
    assert (await platform.hang_up(later, caller("I live in Leeds.")))["added"] == []


async def test_a_backend_s_usual_yes_does_not_lift_what_the_agent_was_told(connect):
    platform, call = await connect(Vapi), PhoneCall()
    await platform.ring(call)
    await platform.verify(call, "ana")
    await platform.use(call, "callmemory_forget", everything=True)
    assert not any((await platform.api.start("ana"))["consent"].values())
