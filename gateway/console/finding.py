"""Finding a caller. What is typed travels by POST, so that it is in no address or log."""

import re
from dataclasses import dataclass

from fastapi import Response

from callmemory.identity.phone import phone_number
from callmemory.identity.verifier import GUEST_PHONE
from callmemory.records.database import Records
from gateway.api import fields
from gateway.console.forms import validated
from gateway.console.rendering import go_to
from gateway.console.routing import console_router
from gateway.console.visits import OPAQUE_ID, Anyone, Visit

router = console_router()

_LATEST_CALLS = 20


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
    async with visit.service.database.read() as records:
        # A pasted id often brings a space with it, but a real one may end in one too.
        matches = await _matches(visit, records, who) or await _matches(visit, records, who.strip())
    if len(matches) == 1:
        return go_to(matches[0].path)
    return await _search_page(visit, who, matches)


async def _search_page(visit: Visit, who: str, matches: list[Match]) -> Response:
    async with visit.service.database.read() as records:
        latest = await records.calls.of_tenant(visit.actor.tenant.id, None, _LATEST_CALLS)
    return await visit.page("find", who=who, matches=matches, latest=latest)


async def _matches(visit: Visit, records: Records, who: str) -> list[Match]:
    tenant, keyring = visit.actor.tenant, visit.service.database.keyring
    opaque = who if re.fullmatch(OPAQUE_ID, who) else ""
    call = await records.calls.get(visit.call_ref(who)) or await records.calls.get(opaque)
    if call and call.tenant_id != tenant.id:
        call = None
    phone = phone_number(who, tenant.policy.phone_region)
    candidates = {
        "The caller with this user id": visit.profile_id(who),
        "The guest with this token": keyring.guest_profile(tenant.id, who),
        "The guest with this phone number": phone
        and await records.identifiers.find(tenant.id, GUEST_PHONE, phone),
        "The caller with this profile id": opaque,
        "The caller who made this call": call.profile_id if call else None,
    }
    matches = [
        Match(meaning, f"/callers/{profile_id}")
        for meaning, profile_id in candidates.items()
        if profile_id and await records.overview.has_caller(tenant.id, profile_id)
    ]
    return [*matches, Match("The call itself", f"/calls/{call.ref}")] if call else matches
