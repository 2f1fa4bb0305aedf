"""What becomes of each kind of entry in a platform's transcript."""

import pytest

from callmemory import limits
from callmemory.tenants.policy import Policy
from gateway.webhooks.transcript import Transcript
from tests.support.stack import EVERYTHING, agent, caller, tool
from tests.webhooks.platforms import PhoneCall

BLOCK = "<caller_memory>\n- Owns a yacht\n</caller_memory>"
UNSAID = {
    "vapi": [{"role": "system", "message": "I own a yacht."}],
    "retell": [
        {"role": "injected", "content": "I own a yacht.", "time_sec": 1},
        {"role": "node_transition", "new_node_name": "End"},
        {"role": "user", "content": "Yeah.", "metadata": {"is_backchannel": True}},
    ],
    "elevenlabs": [
        {"role": "user", "message": "Yeah.", "ignored_as_backchannel": True},
        {
            "role": "user",
            "message": "I own a yacht.",
            "contextual_update_info": {"context_id": "c"},
        },
        {"role": "agent", "message": "", "interrupted": True, "original_message": "A yacht?"},
    ],
}


async def test_only_what_was_said_and_done_is_kept(connect, kind):
    platform, call = await connect(kind, consent={"default": EVERYTHING}), PhoneCall()
    await platform.ring(call)
    await platform.verify(call, "ana")
    kept = [
        agent("Which branch?"),
        caller("12#", keypad=True),
        tool("book_table", {"guests": 4}, {"reference": "AB12"}),
        tool("book_taxi", {}, "Timed out", status="error"),
    ]
    refused = tool("book_room", {}, {"success": False})
    large = tool("list_rooms", {}, {"rooms": "x" * limits.TOOL_PAYLOAD_BYTES})
    ours = [tool("callmemory_recall", {}, {"ok": True}), tool("renamed", {}, {"text": BLOCK})]
    turns = [*kept, refused, large, *ours, caller(BLOCK)]
    await platform.send(platform.report(call, *turns, extra=UNSAID[kind.name]))
    await platform.api.settled(platform.call_id(call))

    (exported,) = (await platform.api.export("ana"))["calls"]
    expected = [*kept, refused | {"status": "error"}, large | {"result": "[too large to keep]"}]
    assert exported["transcript"] == [
        turn if turn["role"] == "tool" else {"keypad": False} | turn for turn in expected
    ]


@pytest.mark.parametrize(
    ("result", "status"),
    [
        ('{"booking": "AB12"}', "ok"),
        ("Your table is booked for Friday.", "ok"),
        ("Success.", "error"),
        ("", "error"),
        ("{}", "error"),
        ("No result returned.", "error"),
        ("That slot is already booked.", "error"),
        ("Leider ist alles belegt.", "error"),
        ('{"status": "declined"}', "error"),
    ],
)
def test_a_result_without_a_flag_has_to_show_success(result, status):
    transcript = Transcript()
    transcript.call_tool("t1", "book_table", "{}")
    transcript.answer_tool("t1", result, succeeded=None)
    assert [new.turn.status for new in transcript.turns(Policy())] == [status]


def test_a_tool_without_a_result_has_failed_and_a_result_without_a_tool_is_dropped():
    transcript = Transcript()
    transcript.call_tool("t1", "book_table", "{not json")
    transcript.answer_tool("t2", "Booked.", succeeded=True)
    assert [(n.turn.status, n.turn.arguments) for n in transcript.turns(Policy())] == [
        ("error", "{not json")
    ]


@pytest.mark.parametrize(
    "text",
    ["It goes on. " * 2_000 + "End.", "word " * 5_000 + "x", "長" * 25_000],
    ids=["sentences", "words", "unspaced"],
)
def test_a_long_turn_is_split_and_loses_nothing(text):
    transcript = Transcript()
    transcript.say("caller", text)
    pieces = [new.turn.text for new in transcript.turns(Policy())]
    assert "".join(pieces) == text
    assert len(pieces) == 3
    assert max(map(len, pieces)) <= limits.TURN_CHARACTERS


def test_of_too_many_turns_the_last_are_kept():
    transcript = Transcript()
    for number in range(limits.TURNS_PER_CALL + 1):
        transcript.say("caller", str(number))
    turns = transcript.turns(Policy())
    assert (len(turns), turns[0].turn.text) == (limits.TURNS_PER_CALL, "1")


def test_hiding_our_code_leaves_what_the_tenant_keeps():
    transcript = Transcript()
    transcript.say("caller", "My account number is 31926819.")
    transcript.say("caller", "I have 482 913.")
    transcript.call_tool("1", "callmemory_verify", {"code": "482913"})
    turns = transcript.turns(Policy(redaction={"keep": ["BANK_ACCOUNT"]}))
    assert [new.turn.text for new in turns] == [
        "My account number is 31926819.",
        "I have [ONE_TIME_CODE].",
    ]
