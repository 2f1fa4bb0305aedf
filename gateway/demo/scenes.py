"""What the demo's stories share: showing a call begin, and what it left behind."""

from collections.abc import Iterable, Sequence

from callmemory.calls.conversation import Turn
from gateway.api.responses import CallState, Started
from gateway.demo import screen
from gateway.demo.backend import Backend


async def ring(backend: Backend, user_id: str | None, phone: str, days_ago: int = 0) -> Started:
    call = await backend.start_call(user_id, days_ago=days_ago, phone=phone)
    proof = f"logged in as {user_id}" if user_id else "not logged in"
    screen.row("rings", f"from {phone}, {proof} → {call.caller.status}")
    screen.context(call.context)
    return call


async def talk(
    backend: Backend, call: Started, turns: Sequence[Turn], *, resolved: bool | None = None
) -> CallState:
    screen.gap()
    screen.dialogue(turns)
    state = await backend.end_call(call, turns, resolved=resolved)
    screen.gap()
    for fact in state.added:
        screen.row("remembered", fact.text, "green")
    for fact in state.updated:
        screen.row(f"{fact.action}d", fact.text, "green")
    for fact in state.discarded:
        screen.row("discarded", f"{fact.text} ({fact.reason})", "dim")
    return state


def mentions(texts: Iterable[str], word: str) -> bool:
    return any(word.lower() in text.lower() for text in texts)
