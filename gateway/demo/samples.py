"""Callers with a few weeks of history, so that the console has something to show."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from callmemory.calls.conversation import Turn
from callmemory.deletion.state import DeletionStatus
from gateway.demo.backend import Backend, agent, caller, day, expect, tool


@dataclass(frozen=True)
class _Call:
    days_ago: int
    turns: Sequence[Turn]
    channel: str = "voice"
    resolved: bool = True


_HELLO = agent("Harbour Hotels, how can I help?")
_HELD_USER = "tomas"

_MAYA = (
    _Call(
        26,
        [
            _HELLO,
            caller("I'd like a table for Friday. I'm vegetarian, and my favourite dish is sushi."),
            caller("I live in Bristol. Call me in the mornings."),
            agent("Of course. I've made a note."),
        ],
    ),
    _Call(
        15,
        [
            caller("I moved to Leeds. Could you book me a room in Porto?"),
            tool("book_room", {"reference": "HH-1877"}, city="Porto", date=day(21)),
            agent("Done. Your reference is HH-1877."),
        ],
        channel="chat",
    ),
    _Call(8, [_HELLO, caller("I'm vegan now. My favourite dish is pizza now."), agent("Noted.")]),
    _Call(2, [caller("Only call me in the evenings from now on.")], channel="sms"),
)
_OMAR = (
    _Call(
        19,
        [
            _HELLO,
            caller("I need a ground floor room. I have a van. Email my invoices."),
            agent("Certainly. To confirm it's you, what's your date of birth?"),
            caller("The fourth of May, nineteen eighty one."),
            agent("Thank you."),
        ],
    ),
    _Call(6, [_HELLO, caller("I sold the van. I need a ground floor room."), agent("Noted.")]),
    _Call(
        1,
        [
            _HELLO,
            caller("I'm still waiting for my refund."),
            agent("I'll call you back next Friday at 3, OK?"),
            caller("Yes, that works."),
        ],
        resolved=False,
    ),
)
_PRIYA = (
    _Call(
        12,
        [
            _HELLO,
            caller("I have a dog. His name is Rex. I don't eat pork."),
            agent("Lovely. What's the card number?"),
            caller("It's 5555 5555 5555 4444."),
            tool("book_room", {"reference": "HH-1930"}, city="Seville", date=day(40)),
            agent("You're booked in Seville."),
        ],
    ),
    _Call(4, [caller("I'd like to receive my statements by post.")], channel="chat"),
)
_TOMAS = (
    _Call(22, [_HELLO, caller("I work at Acme. I prefer a quiet room."), agent("Noted.")]),
    _Call(
        9,
        [_HELLO, caller("I'm still waiting for my deposit."), agent("I'm sorry. I'll look.")],
        resolved=False,
    ),
)
_GUEST = (_HELLO, caller("I haven't an account. I need a late checkout."), agent("Certainly."))

_USERS = {
    "maya": ("four calls by voice, chat and SMS; facts that changed", _MAYA),
    "omar": ("a fact ended, one confirmed, a callback promised", _OMAR),
    "priya": ("a booking, and a card number redacted", _PRIYA),
    _HELD_USER: ("a legal hold, with a deletion parked behind it", _TOMAS),
}


async def add_callers(backend: Backend) -> dict[str, str]:
    """Returns a description of each caller, by user id."""
    await asyncio.gather(
        *(_make_calls(backend, user, calls) for user, (_, calls) in _USERS.items())
    )
    await backend.hold(_HELD_USER)
    parked = await backend.delete(_HELD_USER, "topic", about="Acme")
    expect(parked.status is DeletionStatus.HELD, "the hold to park the deletion")
    return {user: description for user, (description, _) in _USERS.items()}


async def add_guest(backend: Backend) -> str:
    """Returns the guest's token."""
    call = await backend.start_call(None)
    expect(call.caller.guest_token, "a guest token")
    await backend.end_call(call, _GUEST, resolved=True)
    return call.caller.guest_token or ""


async def _make_calls(backend: Backend, user_id: str, calls: Sequence[_Call]) -> None:
    for call in calls:
        started = await backend.start_call(user_id, days_ago=call.days_ago, channel=call.channel)
        await backend.end_call(started, call.turns, resolved=call.resolved)
