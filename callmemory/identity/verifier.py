"""Settling whose call it is: a verified user's, a guest's, or nobody's."""

from dataclasses import replace
from datetime import timedelta

from callmemory.calls.call import Arrival, Call, CallerStatus, Credential
from callmemory.calls.consent import Answers
from callmemory.deletion.state import DeletionStatus
from callmemory.identity import standing_consent
from callmemory.identity.codes import Codes
from callmemory.identity.credentials import Refusal, user_of
from callmemory.identity.phone import phone_number
from callmemory.profiles.profile import Profile, ProfileDetails
from callmemory.records.database import Database, Records
from callmemory.tenants.access import Access
from callmemory.tenants.tenant import Actor, Tenant
from callmemory.values import now

GUEST_PHONE = "guest_phone"
_ACTOR = "call"


class Verifier:
    def __init__(self, database: Database, access: Access, codes: Codes) -> None:
        self._database = database
        self._keyring = database.keyring
        self._access = access
        self._codes = codes

    async def settle(self, ref: str) -> Call:
        """Check whatever the call has presented and not yet had checked. Safe to repeat."""
        async with self._database.read() as records:
            call = await records.calls.require(ref)
        while arrival := call.arrival:
            tenant = await self._access.tenant(call.tenant_id)
            if arrival.credential:
                call = await self._verify(tenant, call, arrival, arrival.credential)
            else:
                call = await self._admit_guest(tenant, call, arrival)
        return call

    async def profile_for(self, tenant: Tenant, arrival: Arrival) -> str | None:
        """Whose call it would be, if they are known already. Nothing is changed."""
        if arrival.credential:
            user = user_of(arrival.credential, tenant.policy.identity)
            if not isinstance(user, Refusal):
                return await self._database.resolve(self._keyring.user_profile(tenant.id, user))
        if arrival.guest_token:
            return self._keyring.guest_profile(tenant.id, arrival.guest_token)
        phone = arrival.phone and phone_number(arrival.phone, tenant.policy.phone_region)
        key_phone = phone if tenant.policy.guests.by_phone else None
        guest = await self._returning_guest(tenant, None, key_phone)
        return guest.id if guest else None

    async def _verify(
        self, tenant: Tenant, call: Call, arrival: Arrival, credential: Credential
    ) -> Call:
        user: str | Refusal = Refusal.NO_CODE_SENT
        profile_id = fingerprint = None
        if credential.code is not None:
            fingerprint = self._codes.fingerprint(call.ref, credential.code)
            async with self._database.read() as records:
                profile_id = await records.challenges.profile_asked_in(call.ref)
        elif not isinstance(user := user_of(credential, tenant.policy.identity), Refusal):
            profile_id = self._keyring.user_profile(tenant.id, user)

        async with self._database.write(lock=profile_id) as records:
            profile_id = profile_id and await records.merges.follow(profile_id)
            call = await records.calls.lock(call.ref)
            if call.arrival != arrival:
                return call
            if call.caller is CallerStatus.VERIFIED and profile_id not in {None, call.profile_id}:
                user = Refusal.ANOTHER_USER
            elif fingerprint and profile_id:
                user = await self._codes.check(records, tenant, call, profile_id, fingerprint)
            is_a_repeat = call.details and call.details.accepted_code == fingerprint
            if user is Refusal.NO_CODE_SENT and is_a_repeat:
                # The answer to the code that verified it was lost, and the request sent again.
                return await records.calls.save(call.with_details(arrival=None, refusal=None))
            if isinstance(user, Refusal) or profile_id is None:
                # An opening call goes on as if it had come without the credential.
                rest = None if arrival.mid_call else arrival.model_copy(update={"credential": None})
                return await records.calls.save(call.with_details(arrival=rest, refusal=user))
            call = call.with_details(accepted_code=fingerprint) if fingerprint else call
            return await self._bind_user(records, tenant, call, user, profile_id)

    async def _bind_user(
        self, records: Records, tenant: Tenant, call: Call, user_id: str, profile_id: str
    ) -> Call:
        if call.caller is CallerStatus.GUEST:
            call = call.with_details(former_guest=call.profile_id)
        call = replace(call, caller=CallerStatus.VERIFIED, profile_id=profile_id)
        deletions = await records.deletions.of_profile(profile_id)
        erasures = (
            d.plan.erasure
            for d in deletions
            if d.status in {DeletionStatus.RUNNING, DeletionStatus.DONE}
        )
        if any(erasure.is_of_whole_user and erasure.takes_from(call) for erasure in erasures):
            return await records.calls.erase(call)
        if await records.profiles.get(profile_id) is None:
            await records.profiles.create(
                profile_id, call.tenant_id, ProfileDetails(user_id=user_id)
            )
        call = await standing_consent.apply_to_call(records, Actor(tenant, _ACTOR), call)
        settled = call.with_details(arrival=None, refusal=None, awaits_consent=False)
        return await records.calls.save(
            settled.with_details(guest_token=None, answers_for_user=Answers())
        )

    async def _admit_guest(self, tenant: Tenant, call: Call, arrival: Arrival) -> Call:
        guests = tenant.policy.guests
        phone = arrival.phone and phone_number(arrival.phone, tenant.policy.phone_region)
        key_phone = phone if guests.by_phone else None
        known = await self._returning_guest(tenant, arrival.guest_token, key_phone)
        new_token = f"cmg_{self._keyring.tokens.hash('guest', call.ref)}"
        profile_id = known.id if known else self._keyring.guest_profile(tenant.id, new_token)

        async with self._database.write(lock=profile_id) as records:
            call = await records.calls.lock(call.ref)
            if call.arrival != arrival:
                return call
            may_keep = arrival.phone is None and bool(call.consent.classes)
            if not guests.enabled or not (known or phone or may_keep):
                waits = guests.enabled and arrival.phone is None
                return await records.calls.save(
                    call.with_details(arrival=None, awaits_consent=waits)
                )
            guest = await records.profiles.get(profile_id)
            if known and guest is None:
                return call  # Erased a moment ago, so the next round makes a new guest.
            if guest is None:
                expiry = now() + timedelta(hours=guests.hours)
                details = ProfileDetails(guest_token=new_token)
                guest = await records.profiles.create(profile_id, tenant.id, details, expiry)
                if key_phone:
                    await records.identifiers.point(tenant.id, GUEST_PHONE, key_phone, profile_id)
                earlier = await records.identifiers.fingerprints_of(profile_id)
                if arrival.guest_token:
                    earlier.append(self._keyring.guest_profile(tenant.id, arrival.guest_token))
                await standing_consent.inherit(records, tenant.id, profile_id, earlier)
            call = replace(call, caller=CallerStatus.GUEST, profile_id=profile_id)
            call = await standing_consent.apply_to_call(records, Actor(tenant, _ACTOR), call)
            token = guest.details.guest_token
            return await records.calls.save(
                call.with_details(arrival=None, guest_token=token, awaits_consent=False)
            )

    async def _returning_guest(
        self, tenant: Tenant, token: str | None, phone: str | None
    ) -> Profile | None:
        async with self._database.read() as records:
            by_token = token and self._keyring.guest_profile(tenant.id, token)
            by_phone = phone and await records.identifiers.find(tenant.id, GUEST_PHONE, phone)
            for profile_id in filter(None, (by_token, by_phone)):
                guest = await records.profiles.get(profile_id)
                if guest and not guest.has_expired(now()):
                    return guest
        return None
