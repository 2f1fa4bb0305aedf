"""One caller, from her first call to the receipt for her erasure.

Only the dialogue is scripted. All else comes from the running stack, and is checked.
"""

import json
import textwrap

from pydantic import JsonValue

from callmemory.calls.call import CallerStatus
from callmemory.calls.conversation import Speech, Turn
from callmemory.deletion import receipt
from callmemory.errors import InvalidError
from gateway.api.deletion_bodies import DeletionState
from gateway.demo import screen
from gateway.demo.backend import Backend, agent, caller, day, expect, tool
from gateway.demo.scenes import mentions, ring, talk

_USER = "ana"
_PHONE = "+14155550123"
_CARD_DIGITS = "four two four two"
_SIGNATURE_COLUMNS = 44


async def tell(backend: Backend) -> None:
    await _first_call(backend)
    await _second_call(backend)
    await _stranger(backend)
    await _forget_one_fact(backend)
    await _next_call(backend)
    await _check_receipt(backend, await _erase(backend))


async def _first_call(backend: Backend) -> None:
    screen.heading("4. A week ago, Ana rings a hotel for the first time")
    turns: list[Turn] = [
        agent("Harbour Hotels, how can I help?"),
        caller("I'd like to book a room in Lisbon. I'm vegetarian, and I have a cabin in Tahoe."),
        agent("Noted. What's the card number?"),
        caller(f"{_CARD_DIGITS}, {_CARD_DIGITS}"),
        agent("Mm-hm."),
        caller(f"{_CARD_DIGITS}, {_CARD_DIGITS}"),
        tool("book_room", {"reference": "HH-2041"}, city="Lisbon", date=day(30)),
        agent("That's booked. When is best to reach you?"),
        caller("Call me in the mornings."),
    ]
    call = await ring(backend, _USER, _PHONE, days_ago=7)
    expect(not call.context.text, "no memory before the first call")
    state = await talk(backend, call, turns)
    for word in ("vegetarian", "cabin", "morning", "Lisbon"):
        expect(mentions((fact.text for fact in state.added), word), f"a memory with {word!r}")

    export = await backend.export(_USER)
    expect(_CARD_DIGITS not in export.model_dump_json(), "the card number to be redacted")
    kept = export.calls[0].transcript or ()
    expect(len(kept) == len(turns), "the transcript to be kept")
    screen.gap()
    for said, stored in zip(turns, kept, strict=True):
        if isinstance(said, Speech) and isinstance(stored, Speech) and said != stored:
            screen.row("redacted", f"{said.text} → {stored.text}", "red")


async def _second_call(backend: Backend) -> None:
    screen.heading("5. Today she rings again, and the agent knows her")
    turns: list[Turn] = [
        agent("Welcome back. Is this about your stay in Lisbon?"),
        caller("No, just a change. Only call me in the evenings from now on."),
    ]
    call = await ring(backend, _USER, _PHONE)
    for word in ("vegetarian", "cabin"):
        expect(mentions([call.context.text], word), f"{word!r} in the second call's context")
    state = await talk(backend, call, turns)
    memories = (await backend.export(_USER)).memories
    earlier = [revision.text for memory in memories for revision in memory.revisions]
    for text in earlier:
        screen.row("in history", text, "dim")
    expect(mentions((fact.text for fact in state.updated), "evening"), "a fact to be replaced")
    expect(mentions(earlier, "morning"), "the old value to go to the memory's history")


async def _stranger(backend: Backend) -> None:
    screen.heading("6. A stranger rings from the same number")
    call = await ring(backend, None, _PHONE)
    expect(call.caller.status is not CallerStatus.VERIFIED, "a phone number to verify nobody")
    expect(not call.context.text, "the stranger to get no memory")
    await backend.end_call(call)
    screen.gap()
    screen.note("A phone number can be forged or shared, so it opens nobody's memory.")


async def _forget_one_fact(backend: Backend) -> None:
    screen.heading("7. Ana asks the hotel to forget her cabin")
    before = {memory.id: memory.text for memory in (await backend.export(_USER)).memories}
    deletion = await backend.delete(_USER, "topic", about="the cabin")
    for memory_id in deletion.memory_ids:
        screen.row("forgotten", before[memory_id], "red")
    _show_saga(deletion)
    left = (await backend.export(_USER)).model_dump_json()
    expect(not mentions([left], "cabin"), "the cabin to be in no memory, summary or transcript")
    screen.row("export", "no memory, quote, summary or transcript mentions the cabin")


async def _next_call(backend: Backend) -> None:
    screen.heading("8. Her next call lacks it, and keeps the rest")
    call = await ring(backend, _USER, _PHONE)
    expect(not mentions([call.context.text], "cabin"), "the next call to lack the cabin")
    for word in ("vegetarian", "evening"):
        expect(mentions([call.context.text], word), f"the memory with {word!r} to stay")
    await backend.end_call(call)


async def _erase(backend: Backend) -> dict[str, JsonValue]:
    screen.heading("9. Ana asks to be erased")
    deletion = await backend.delete(_USER, "user")
    _show_saga(deletion)
    export = await backend.export(_USER)
    left = {"memories": export.memories, "summaries": export.summaries, "calls": export.calls}
    screen.row("export", ", ".join(f"{len(items)} {name}" for name, items in left.items()))
    expect(not any(left.values()), "nothing of the caller to be left")
    return deletion.receipt or {}


async def _check_receipt(backend: Backend, signed: dict[str, JsonValue]) -> None:
    screen.heading("10. The receipt names nobody, and is checked offline")
    for name, value in signed.items():
        screen.row(name, _plain(value))
    key = receipt.load_public_key(await backend.receipt_key())
    receipt.verify(signed, key)
    screen.gap()
    screen.row("valid", f"checked with the public key {receipt.key_id(key)} alone", "bold green")
    refusal = ""
    try:
        receipt.verify(signed | {"scope": "call"}, key)
    except InvalidError as error:
        refusal = str(error)
    expect(refusal, "an edited receipt to be refused")
    screen.row("edited copy", refusal, "red")


def _show_saga(deletion: DeletionState) -> None:
    signed = deletion.receipt or {}
    expect(signed, "the deletion to end with a receipt")
    screen.row("saga", " → ".join(deletion.finished_steps))
    screen.row("destroyed", _plain(signed["destroyed"]))


def _plain(value: JsonValue) -> str:
    match value:
        case dict():
            return ", ".join(f"{name} {_plain(part)}" for name, part in value.items())
        case list():
            return ", ".join(map(_plain, value))
        case str():
            return " ".join(textwrap.wrap(value, _SIGNATURE_COLUMNS))
    return json.dumps(value)
