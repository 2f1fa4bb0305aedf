"""From a call to the next greeting."""

import json

from tests.support.stack import agent, tool


async def test_neither_a_secret_nor_a_bystanders_words_reach_the_next_call(api):
    await api.call(
        "ana",
        "<S1>I'm vegetarian.</S1> <S2>I'm allergic to nuts.</S2>",
        agent("Please enter your PIN."),
        tool("record_inputs", {"inputs": ["7", "3", "9", "5"]}),
        agent("How can I help?"),
        "<S1>I've had 86412 since I was ten. I'm on the pill.</S1>",
    )
    known = json.dumps([m["text"] for m in await api.memories("ana")])
    known += (await api.start("ana"))["context"]["text"]
    assert "I'm vegetarian" in known
    assert [part for part in ("nuts", "7395", "7, 3", "86412", "pill", "S1") if part in known] == []
