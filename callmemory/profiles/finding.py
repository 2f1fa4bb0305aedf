"""Which profile a user id, a guest token, a phone number or a call stands for."""

import re
from dataclasses import dataclass
from typing import Literal

from callmemory.calls.call import Call
from callmemory.errors import InvalidError, NotFoundError
from callmemory.identity.phone import phone_number
from callmemory.identity.verifier import GUEST_PHONE, Verifier
from callmemory.profiles.profile import Profile
from callmemory.records.database import Database
from callmemory.tenants.tenant import Tenant

OPAQUE_ID = r"^[0-9a-f]{32}$"
Clue = Literal["user_id", "guest_token", "phone", "profile_id", "call_id"]


@dataclass(frozen=True)
class Matches:
    profiles: dict[Clue, str]
    """Profile ids, by what the text had to be to find each."""
    call: Call | None


class Finder:
    def __init__(self, database: Database, verifier: Verifier) -> None:
        self._database = database
        self._keyring = database.keyring
        self._verifier = verifier

    def user(self, tenant: Tenant, user_id: str) -> str:
        """Their profile id, whether or not anything is kept under it. Operations follow a merge."""
        return self._keyring.user_profile(tenant.id, user_id)

    async def require(self, tenant: Tenant, clue: Clue, value: str) -> str:
        if profile_id := await self._profile_id(tenant, clue, value):
            return profile_id
        if clue == "phone":
            _require_findable_by_phone(tenant, value)
        raise NotFoundError("nothing_kept", "Nothing is kept of this caller.", field=clue)

    async def is_known(self, tenant: Tenant, profile_id: str) -> bool:
        """The check for a profile id that was typed, and so may be another tenant's."""
        async with self._database.read() as records:
            return await records.overview.has_caller(tenant.id, profile_id)

    async def search(self, tenant: Tenant, text: str) -> Matches:
        """Everything that the text could name."""
        async with self._database.read() as records:
            call = await records.calls.get(self._keyring.call_ref(tenant.id, text))
            if call is None and re.fullmatch(OPAQUE_ID, text):
                call = await records.calls.get(text)
        call = call if call and call.tenant_id == tenant.id else None
        clues: tuple[Clue, ...] = ("user_id", "guest_token", "phone", "profile_id")
        found = {clue: await self._profile_id(tenant, clue, text) for clue in clues}
        found["call_id"] = call.profile_id if call else None
        known = {c: one for c, one in found.items() if one and await self.is_known(tenant, one)}
        return Matches(known, call)

    async def for_operator(self, profile_id: str | None, call_ref: str | None) -> Profile:
        """By the ids that Temporal shows, in whichever tenant."""
        async with self._database.read() as records:
            if profile_id is None and call_ref:
                profile_id = (await records.calls.require(call_ref)).profile_id
            profile_id = profile_id and await records.merges.resolve(profile_id)
            profile = await records.profiles.get(profile_id) if profile_id else None
        if profile is None:
            message = "Give the profile_id or call_ref of a stored caller."
            raise NotFoundError("unknown_profile", message)
        return profile

    async def _profile_id(self, tenant: Tenant, clue: Clue, value: str) -> str | None:
        match clue:
            case "user_id":
                return await self._database.resolve(self.user(tenant, value))
            case "guest_token":
                return self._keyring.guest_profile(tenant.id, value)
            case "profile_id":
                return (
                    await self._database.resolve(value) if re.fullmatch(OPAQUE_ID, value) else None
                )
            case "call_id":
                call = await self._verifier.settle(self._keyring.call_ref(tenant.id, value))
                return call.profile_id
            case "phone":
                number = phone_number(value, tenant.policy.phone_region) or ""
                async with self._database.read() as records:
                    return await records.identifiers.find(tenant.id, GUEST_PHONE, number)


def _require_findable_by_phone(tenant: Tenant, phone: str) -> None:
    """Otherwise, finding nobody does not mean that nothing is kept."""
    if not tenant.policy.guests.by_phone:
        message = (
            "This tenant cannot look a guest up by phone, since guests.by_phone is off. Something "
            "may still be kept: give their guest_token, or the call_id of one of their calls."
        )
        raise InvalidError("no_phone_lookup", message, field="phone")
    if not phone_number(phone, tenant.policy.phone_region):
        message = "This is not a whole phone number, so no guest can be looked up by it."
        raise InvalidError("bad_phone", message, field="phone")
