"""The platforms' own tools, and tool calls that a platform reports in a way of its own."""

import json

import pytest
from elevenlabs.types import ConversationHistoryTranscriptResponseModel
from retell.types.phone_call_response import TranscriptWithToolCallToolCallInvocationUtterance

from tests.support.stack import EVERYTHING, caller, tool
from tests.webhooks.platforms import ElevenLabs, PhoneCall, Retell, Vapi

BOOKED = tool("book_table", {"guests": 4}, {"reference": "AB12"})
DONE = {"status": "success"}


@pytest.fixture
def kept_of(connect):
    """The memories and the transcript that come of the report which `write` makes."""

    async def kept_of(kind, write):
        platform, call = await connect(kind, consent={"default": EVERYTHING}), PhoneCall()
        await platform.api.start("ana", call_id=platform.call_id(call), consent=EVERYTHING)
        await platform.send(write(platform, call))
        await platform.api.settled(platform.call_id(call))
        (exported,) = (await platform.api.export("ana"))["calls"]
        return await platform.api.texts("ana"), exported["transcript"]

    return kept_of


def own_tools(transcript):
    return [turn["name"] for turn in transcript if turn.get("builtin")]


async def test_retells_own_tools_are_known_by_type_and_still_help_redaction(kept_of):
    def write(retell, call):
        extra = []
        for kind, turn in [
            ("agent_swap", tool("Switch to sales", {}, DONE)),
            ("extract_dynamic_variable", tool("save_details", {"pin": "4821"}, DONE)),
            ("book_appointment_cal", BOOKED),
        ]:
            asked, answer = retell.entries(turn)
            typed = TranscriptWithToolCallToolCallInvocationUtterance(**asked, type=kind)
            extra += [typed.model_dump(), answer]
        return retell.report(call, caller("It's 4821."), extra=extra)

    (memory,), transcript = await kept_of(Retell, write)
    assert memory.startswith("Booked table")
    assert own_tools(transcript) == ["Switch to sales", "save_details"]
    assert "4821" not in str(transcript)


async def test_vapis_own_tools_are_known_from_the_assistant_or_by_their_default_names(kept_of):
    def write(vapi, call):
        turns = [tool(name, {}, DONE) for name in ("send_to_sales", "sms")]
        report = vapi.report(call, *turns, BOOKED)
        tools = [
            {"type": "handoff", "function": {"name": "send_to_sales"}},
            {"type": "function", "function": {"name": "book_table"}},
        ]
        report["message"]["assistant"] = {"model": {"tools": tools}}
        return report

    (memory,), transcript = await kept_of(Vapi, write)
    assert memory.startswith("Booked table")
    assert own_tools(transcript) == ["send_to_sales", "sms"]


def elevenlabs_tool(kind, name, arguments, result, **flags):
    request = {"type": kind, "request_id": name, "tool_name": name, "tool_has_been_called": True}
    answer = {"result_value": json.dumps(result), "is_error": False} | flags
    if kind == "workflow":
        answer["result"] = result
    return request | {"params_as_json": json.dumps(arguments)}, request | answer


def lite(value):
    """As `lite_payload` sends it: no false flag, nothing empty, and no parsed result."""
    if isinstance(value, list):
        return list(map(lite, value))
    if isinstance(value, dict):
        return {key: lite(inner) for key, inner in value.items() if inner and key != "result"}
    return value


@pytest.mark.parametrize("sent", [lambda entry: entry, lite], ids=["full", "lite"])
async def test_an_elevenlabs_workflows_booking_is_kept_and_its_own_steps_are_not(kept_of, sent):
    nested = [
        elevenlabs_tool("system", "start_procedure", {"id": "p1"}, DONE),
        elevenlabs_tool("webhook", "book_table", {"guests": 4}, "Table 12"),
        elevenlabs_tool("webhook", "book_room", {}, {"room": 7}, is_error=True),
    ]
    requests, results = map(list, zip(*nested, strict=True))
    step = {"type": "nested_tools", "node_id": "n", "step_latency_secs": 1, "is_successful": True}
    edge = {"type": "edge", "edge_id": "e", "target_node_id": "n", "step_latency_secs": 1}
    steps = {"steps": [edge, step | {"requests": requests, "results": results}]}
    used = [
        elevenlabs_tool("workflow", "start_booking", {}, steps),
        elevenlabs_tool("webhook", "book_taxi", {}, "Car 9"),
        elevenlabs_tool("webhook", "book_spa", {}, {"slot": 2}, tool_has_been_called=False),
    ]
    entries = [
        {"role": "user", "message": "...", "platform_event": "user_turn_timeout"},
        *({"role": "agent", "tool_calls": [a], "tool_results": [b]} for a, b in used),
    ]
    for entry in entries:
        ConversationHistoryTranscriptResponseModel.model_validate(entry | {"time_in_call_secs": 1})

    memories, transcript = await kept_of(
        ElevenLabs, lambda elevenlabs, call: elevenlabs.report(call, extra=sent(entries))
    )
    assert sorted(memories) == ["Booked table: guests 4", "Booked taxi"]
    assert own_tools(transcript) == ["start_booking", "start_procedure"]
    assert {turn["role"] for turn in transcript} == {"tool"}
