"""A fault is reported, a callback is missed, and the next greeting opens with both."""

from callmemory.calls.conversation import Turn
from gateway.demo import screen
from gateway.demo.backend import Backend, agent, caller, expect, tool
from gateway.demo.scenes import mentions, ring, talk

_USER = "tom"
_PHONE = "+14155550188"
_TICKET = "INC-4471"


async def tell(backend: Backend) -> None:
    await _report(backend)
    await _chase(backend)
    await _afterwards(backend)


async def _report(backend: Backend) -> None:
    screen.heading("1. Four days ago, Tom reports a fault in his hotel apartment")
    turns: list[Turn] = [
        agent("Harbour Hotels, how can I help?"),
        caller("My name is Tom Reed. The wifi keeps dropping every evening."),
        tool("create_ticket", {"ticket_id": _TICKET, "status": "open"}, problem="wifi dropping"),
        agent("I've logged that. An engineer will call you back by noon tomorrow."),
        caller("Okay, but not before ten."),
    ]
    await talk(backend, await ring(backend, _USER, _PHONE, days_ago=4), turns, resolved=False)


async def _chase(backend: Backend) -> None:
    screen.heading("2. Nobody calls. He rings again, and the agent knows")
    call = await ring(backend, _USER, _PHONE, days_ago=1)
    _, _, name, first, *rest = call.context.text.splitlines()
    expect(mentions([name], "Tom"), "the greeting to name the caller")
    expect(mentions([first], "overdue"), "the greeting to open with the missed callback")
    expect(mentions(rest, "wifi"), "the greeting to hold the open fault")
    turns: list[Turn] = [
        agent("Tom, I'm sorry that we didn't call you back. Is the wifi still dropping?"),
        caller("An engineer called back just now, and the wifi is working again."),
        tool("close_ticket", {"ticket_id": _TICKET, "status": "closed"}, ticket_id=_TICKET),
    ]
    await talk(backend, call, turns, resolved=True)


async def _afterwards(backend: Backend) -> None:
    screen.heading("3. Today it is fixed, and gone from his greeting")
    call = await ring(backend, _USER, _PHONE)
    expect(not mentions([call.context.text], "call you back"), "the callback to be gone")
    expect(not mentions([call.context.text], "dropping"), "the fault to be gone")
    await backend.end_call(call)
