"""Finding a caller, by a whole id of any kind or by the start of a user id."""

from dataclasses import dataclass

from fastapi import Response

from callmemory.profiles.paging import Paging
from gateway.api import fields
from gateway.console.forms import validated
from gateway.console.rendering import PAGE_SIZE, go_to
from gateway.console.routing import console_router
from gateway.console.visits import Anyone, Visit

router = console_router()

_MEANINGS = {
    "user_id": "The caller with this user id",
    "guest_token": "The guest with this token",
    "phone": "The guest with this phone number",
    "profile_id": "The caller with this profile id",
    "call_id": "The caller who made this call",
}


class _Search(fields.Body):
    who: fields.Id


@dataclass(frozen=True)
class Match:
    meaning: str
    path: str


@router.post("/callers")
async def find(visit: Anyone) -> Response:
    who = validated(visit.form, _Search).who
    matches = await _matches(visit, who)
    if len(matches) == 1:
        starting = await visit.service.lists.users(visit.actor, who.strip(), Paging(2))
        if all(matches[0].path.endswith(user.profile.id) for user in starting.items):
            return go_to(matches[0].path)
    return visit.carry_to("/callers", [("who", who)])


@router.get("/callers")
async def list_callers(visit: Anyone, cursor: fields.Cursor | None = None) -> Response:
    carried = visit.carried("/callers")
    who = carried["who"] if carried else ""
    page = await visit.service.lists.users(visit.actor, who.strip(), Paging(PAGE_SIZE, cursor))
    listed = {f"/callers/{user.profile.id}" for user in page.items}
    matches = await _matches(visit, who) if who and not cursor else []
    return await visit.page(
        "find", who=who, page=page, matches=[m for m in matches if m.path not in listed]
    )


async def _matches(visit: Visit, who: str) -> list[Match]:
    found = await visit.service.finder.search(visit.actor.tenant, who)
    callers = [Match(_MEANINGS[clue], f"/callers/{one}") for clue, one in found.profiles.items()]
    matches = callers + (
        [Match("The call itself", f"/calls/{found.call.ref}")] if found.call else []
    )
    # A pasted id often brings a space with it, but a real one may end in one too.
    return matches if matches or who == who.strip() else await _matches(visit, who.strip())
