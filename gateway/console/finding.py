"""Finding a caller. What is typed travels by POST, so that it is in no address or log."""

from dataclasses import dataclass

from fastapi import Response

from gateway.api import fields
from gateway.console.forms import validated
from gateway.console.rendering import go_to
from gateway.console.routing import console_router
from gateway.console.visits import Anyone, Visit

router = console_router()

_LATEST_CALLS = 20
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


@router.get("/callers")
async def search_form(visit: Anyone) -> Response:
    return await _search_page(visit, "", [])


@router.post("/callers")
async def find(visit: Anyone) -> Response:
    who = validated(visit.form, _Search).who
    # A pasted id often brings a space with it, but a real one may end in one too.
    matches = await _matches(visit, who) or await _matches(visit, who.strip())
    if len(matches) == 1:
        return go_to(matches[0].path)
    return await _search_page(visit, who, matches)


async def _search_page(visit: Visit, who: str, matches: list[Match]) -> Response:
    latest = await visit.service.finder.latest_calls(visit.actor.tenant, _LATEST_CALLS)
    return await visit.page("find", who=who, matches=matches, latest=latest)


async def _matches(visit: Visit, who: str) -> list[Match]:
    found = await visit.service.finder.search(visit.actor.tenant, who)
    callers = [Match(_MEANINGS[clue], f"/callers/{one}") for clue, one in found.profiles.items()]
    return callers + ([Match("The call itself", f"/calls/{found.call.ref}")] if found.call else [])
