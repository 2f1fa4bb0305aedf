import asyncio
import json
from functools import partial

import pytest
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve

from callmemory_client.relay import RelayMemory, from_setup
from tests.client.line import FACT, assert_told_once, call_from, transcript

SETUP = {"type": "setup", "callSid": "CA1", "from": "+14155550101", "to": "+14155550102"}


def prompt(words, last=True):
    return {"type": "prompt", "voicePrompt": words, "lang": "en-US", "last": last}


def text(token, last=True):
    return {"type": "text", "token": token, "last": last}


def interrupt(heard):
    return {"type": "interrupt", "utteranceUntilInterrupt": heard, "durationUntilInterruptMs": 900}


def keys(pressed):
    return [{"type": "dtmf", "digit": key} for key in pressed]


async def ring_example(example, memory, session_id, *texts):
    prompts = []

    async def model(messages):
        prompts.append(messages[0]["content"])
        return "Noted."

    answer = partial(example("conversation_relay")["answer"], memory, model=model)
    async with (
        asyncio.timeout(60),
        serve(answer, "127.0.0.1", 0) as server,
        connect(f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}", proxy=None) as twilio,
    ):
        setup = {**SETUP, "sessionId": session_id, "customParameters": {"user_id": "maria"}}
        await twilio.send(json.dumps(setup))
        for words in texts:
            await twilio.send(json.dumps(prompt(words)))
            assert json.loads(await twilio.recv()) == text("Noted.")
    return prompts


async def test_the_second_call_holds_the_first_calls_fact(example, memory, patient_calls):
    await memory.set_consent("maria", {"memory": True})
    await ring_example(example, memory, "VX1", FACT)
    await memory.wait_for_call("VX1")
    for model_input in await ring_example(example, memory, "VX2", "A table.", "On Friday."):
        assert_told_once(model_input)


async def test_the_example_leaves_a_refusal_standing(example, memory, patient_calls):
    await memory.set_consent("maria", {"memory": False})
    await ring_example(example, memory, "VX1", FACT)
    await memory.wait_for_call("VX1")
    assert (await memory.get_consent("maria")).memory is False
    assert not await memory.list_memories("maria")


async def test_the_call_goes_on_without_the_service(example, broken_memory, monkeypatch):
    monkeypatch.setitem(broken_memory.call.__kwdefaults__, "deadline", 0.02)
    assert len(await ring_example(example, broken_memory, "VX1", FACT, "Bye.")) == 2


@pytest.mark.parametrize(
    ("direction", "phone"),
    [("inbound", "from"), (None, "from"), ("outbound-api", "to"), ("outbound-dial", "to")],
)
def test_the_phone_number_is_the_customers(direction, phone):
    assert from_setup({**SETUP, "direction": direction}) == {
        "call_id": "CA1",
        "phone": SETUP[phone],
    }


async def test_what_was_said_heard_and_pressed_is_recorded(memory, line):
    messages = [
        prompt("A table", last=False),
        prompt("A table, please."),
        *(text("That is ", last=False), text("for four?", last=False), text("")),
        interrupt("That is"),
        prompt("For two."),
        text("For two, on ", last=False),
        interrupt("For two,"),
        text("Friday."),
        prompt("Sunday."),
        *(text("One moment."), text("It is free."), text("Press a key.")),
        interrupt("It is"),
        *keys("12#"),
        {"type": "error", "description": "Invalid message received"},
        text("Goodbye", last=False),
    ]
    async with call_from(memory) as call:
        relay = RelayMemory(call)
        for message in messages:
            (relay.sent if message["type"] == "text" else relay.received)(message)
    assert [turn for turn in await transcript(memory, call) if turn[1]] == [
        ("caller", "A table, please."),
        ("agent", "That is"),
        ("caller", "For two."),
        ("agent", "For two,"),
        ("caller", "Sunday."),
        ("agent", "One moment."),
        ("agent", "It is"),
        ("caller", "12#"),
        ("agent", "Goodbye"),
    ]
    sent = [turn for body in line.bodies("turns") for turn in body["turns"]]
    assert [turn["text"] for turn in sent if turn.get("keypad")] == ["12#"]
