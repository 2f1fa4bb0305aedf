"""An account on which someone other than the holder rings."""

import pytest

from callmemory.memories.memory import Evidence, Memory
from callmemory.memories.people import People
from callmemory.values import now
from tests.support.stack import agent

HERS, HIS = "My email is olga@example.org", "My email is max@example.org"
FORGET_ME = "Delete everything you know about me."
FAMILY = (
    {"text": "My name is Olga Petrov", "field": "name", "value": "Olga Petrov"},
    {"text": HERS, "field": "email", "value": "olga@example.org"},
    {"text": "The boiler leaks", "kind": "issue"},
    {"text": "My name is Max", "field": "name", "value": "Max", "about": "Max"},
    {"text": HIS, "field": "email", "value": "max@example.org", "about": "Max"},
)


async def emails(api):
    return [text for text in await api.texts("ana") if "@" in text]


def lines(context):
    return [line.partition(": ")[2] for line in context["text"].splitlines()[2:-1]]


async def test_a_request_that_is_passed_on_takes_only_the_speakers_own(quick_api):
    await quick_api.add("ana", *FAMILY)
    call_id = (await quick_api.start("ana", speaker="max"))["call_id"]
    answer = await quick_api.post(f"/v1/calls/{call_id}/forget", {"about": "my email"})
    assert await emails(quick_api) == [HERS]
    assert answer["candidates"][0]["text"] == HERS


async def test_a_spoken_request_takes_only_the_speakers_own(quick_api):
    await quick_api.add("ana", *FAMILY)
    await quick_api.call("ana", "Hello, this is Max.", "Please forget my email.")
    assert await emails(quick_api) == [HERS]


@pytest.mark.parametrize("said", [FORGET_ME, "Don't keep anything on me."])
@pytest.mark.parametrize(("speaker", "opening"), [("Max", "Hello."), (None, "Hello, this is Max.")])
async def test_forgetting_everything_about_me_spares_the_others(quick_api, speaker, opening, said):
    api = quick_api
    await api.add("ana", *FAMILY)
    before = await api.texts("ana")
    state = await api.call("ana", opening, "I keep bees.", said, speaker=speaker)
    export = await api.export("ana")
    assert state["status"] == "done"
    assert await api.texts("ana") == sorted([HERS, "My name is Olga Petrov", "The boiler leaks"])
    assert "bees" not in str(export)
    await api.call("ana", "I'm vegetarian.")
    assert "I'm vegetarian" in await api.texts("ana")

    for deletion in export["deletions"]:
        await api.post(f"/v1/deletions/{deletion['deletion_id']}/cancel")
    assert set(before) < set(await api.texts("ana"))


@pytest.mark.parametrize(
    ("opening", "is_holder"),
    [
        ("Hello, this is Sam.", False),
        ("my name is priya shah", False),
        ("Hi, I'm her daughter.", False),
        ("This is Olga's husband.", False),
        ("I'm not the account holder.", False),
        ("I'm ringing from my mum's phone, it's her account.", False),
        ("Hello, this is Olga Smith.", True),
        ("This is Max's wife.", True),
        ("Hi, it's Olga, I'm his wife.", True),
        ("Hi, I'm furious.", True),
    ],
)
async def test_someone_unknown_is_told_from_the_holder_by_what_they_say(
    quick_api, opening, is_holder
):
    await quick_api.add("ana", *FAMILY)
    await quick_api.call("ana", opening, agent("How can I help?"), FORGET_ME)
    assert await emails(quick_api) == ([] if is_holder else [HIS, HERS])


@pytest.mark.parametrize("opening", ["It's her husband here.", "Hello, her husband speaking."])
async def test_a_relative_spares_a_holder_who_has_no_name(quick_api, opening):
    await quick_api.add("ana", HERS, {"text": HIS, "about": "husband"})
    await quick_api.call("ana", opening, FORGET_ME)
    assert await emails(quick_api) == [HERS]


@pytest.mark.parametrize(
    "opening",
    [
        "Olga's brother here.",
        "I'm calling on behalf of my mother.",
        "I'm ringing on her behalf.",
        "I'm calling about my sister's account.",
    ],
)
async def test_a_relative_who_is_forgotten_by_the_tool_starts_one_deletion(quick_api, opening):
    api = quick_api
    await api.add("ana", *FAMILY)
    call_id = (await api.start("ana", consent={"memory": True}))["call_id"]
    await api.say(call_id, opening, FORGET_ME)
    nothing = dict.fromkeys(("memory", "transcript", "audio"), False)
    await api.post(f"/v1/calls/{call_id}/consent", {"consent": nothing, "scope": "speaker"})
    await api.finish(call_id)
    assert await emails(api) == [HIS, HERS]
    assert len((await api.export("ana"))["deletions"]) == 1


async def test_a_refusal_for_the_speaker_takes_their_part_however_often_it_is_sent(quick_api):
    api = quick_api
    await api.add("ana", *FAMILY)
    call_id = (await api.start("ana", consent={"memory": True}))["call_id"]
    await api.say(call_id, "Hello, this is Max.", "I keep bees.")
    nothing = {"consent": {"memory": False}, "scope": "speaker"}
    for _ in range(2):
        assert (await api.post(f"/v1/calls/{call_id}/consent", nothing))["scope"] == "speaker"
        for deletion in (await api.export("ana"))["deletions"]:
            await api.deletion(deletion["deletion_id"])
    await api.say(call_id, FORGET_ME)
    await api.finish(call_id)
    export = await api.export("ana")
    assert (await emails(api), export["consent"]["memory"]) == ([HERS], None)
    assert "bees" not in str(export)


async def test_a_person_is_destroyed_when_the_grace_is_over(embedded_stack, quick_api):
    api = quick_api
    await embedded_stack.apply_policy(api, {"deletion": {"spoken_grace_days": 0}})
    await api.add("ana", FAMILY[0])
    await api.call("ana", "I keep bees.", speaker="Will")
    assert len(await api.texts("ana")) == 2
    await api.call("ana", FORGET_ME, speaker="Will")
    for deletion in (await api.export("ana"))["deletions"]:
        assert (await api.deletion(deletion["deletion_id"]))["receipt"]
    assert await api.texts("ana") == ["My name is Olga Petrov"]
    assert "bees" not in str(await api.export("ana"))


async def test_the_holder_may_have_the_whole_account_forgotten(quick_api):
    await quick_api.add("ana", *FAMILY)
    await quick_api.call("ana", FORGET_ME, speaker="Olga")
    assert await quick_api.texts("ana") == []


async def test_a_greeting_leads_with_the_speaker_and_marks_what_is_the_holders(quick_api):
    await quick_api.add("ana", *FAMILY)
    his = await quick_api.start("ana", speaker="Max")
    assert lines(his["context"]) == [
        "My name is Max (about Max)",
        "My name is Olga Petrov (about the account holder)",
        "The boiler leaks (open)",
        f"{HIS} (about Max)",
        f"{HERS} (about the account holder)",
    ]
    recalled = await quick_api.post(f"/v1/calls/{his['call_id']}/recall", {"query": "email"})
    assert f"{HERS} (about the account holder)" in lines(recalled)
    hers = await quick_api.start("ana", speaker="Olga")
    assert lines(hers["context"])[0] == "My name is Olga Petrov"


async def test_a_backend_may_call_the_holder_by_name(quick_api):
    said = {"Takes the bus": "olga", "Keeps bees": "Olga Petrov", "Plays chess": "Olga Ivanova"}
    written = await quick_api.add(
        "ana", FAMILY[0], *({"text": text, "about": about} for text, about in said.items())
    )
    assert [memory["about"] for memory in written] == [None, None, None, "Olga Ivanova"]


@pytest.mark.parametrize(
    ("speaker", "said", "person"),
    [
        (None, ["hi it's max"], "Max"),
        (None, ["This is Max's wife.", "I'm tired."], None),
        ("Max", ["Hang on.", "Hello, this is Olga."], None),
        ("Sam", [], "Sam"),
    ],
)
def test_who_is_on_the_line(speaker, said, person):
    evidence = (Evidence(said_at=now(), source="api", confirmed_by="system", quote=""),)
    known = [
        Memory(id="m", stored_at=now(), evidence=evidence, **{"kind": "fact"} | m) for m in FAMILY
    ]
    people = People(known)
    assert people.last_introduced(" ".join(said), people.on_the_line(speaker)) == person
