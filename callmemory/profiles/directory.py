"""Finding, making and describing profiles, for a backend that holds their ids and not a call."""

import asyncio
from collections.abc import Callable, Collection
from datetime import timedelta

from callmemory.errors import ConflictError, ForbiddenError, InvalidError, NotFoundError
from callmemory.identity import standing_consent
from callmemory.identity.identifiers import EMAIL, PHONE, USER_ID, Identifier
from callmemory.profiles import traits
from callmemory.profiles.profile import Profile, ProfileDetails
from callmemory.profiles.traits import Traits
from callmemory.recall.read_audit import ReadAudit
from callmemory.records.database import Database, Records
from callmemory.redaction import redact_json
from callmemory.tenants.tenant import Actor, Tenant
from callmemory.values import new_id, now

Change = Callable[[ProfileDetails], ProfileDetails]


def unknown_profile() -> NotFoundError:
    return NotFoundError("unknown_profile", "There is no such profile.")


class Directory:
    def __init__(self, database: Database, audit: ReadAudit) -> None:
        self._database = database
        self._audit = audit

    async def get(self, tenant: Tenant, profile_id: str) -> Profile:
        """The check that an id from outside must pass before anything else is done with it."""
        async with self._database.read() as records:
            return await _require(records, tenant, await records.merges.resolve(profile_id))

    async def read(self, actor: Actor, profile: Profile) -> ProfileDetails:
        await self._audit.record(actor, "profile.read", profile.id)
        return profile.details

    async def look_up(self, actor: Actor, wanted: Identifier) -> list[Profile]:
        """The profiles that this identifier alone may open: a verified one before a guest."""
        async with self._database.read() as records:
            if wanted.kind == USER_ID:
                profile_id = self._database.keyring.user_profile(actor.tenant.id, wanted.value)
                profile_id = await records.merges.resolve(profile_id)
                found = list(filter(None, [await _visible(records, actor.tenant, profile_id)]))
            else:
                found = await _opened_by(records, actor.tenant, [wanted])
        for profile in found:
            await self._audit.record(actor, "profile.looked_up", profile.id)
        return found

    async def enrol(self, actor: Actor, given: Traits) -> str:
        """The id of the profile that the traits name, which is made if need be and given them."""
        policy = actor.tenant.policy
        changes = await asyncio.to_thread(traits.redacted, given, policy)

        def change(details: ProfileDetails) -> ProfileDetails:
            return traits.with_traits(details, changes, policy.phone_region)

        if user_id := traits.user_named_in(changes):
            return await self._enrol(actor, user_id, change, is_guest=False)
        addresses = traits.addresses_in(changes, policy.phone_region)
        try:
            return await self._enrol_by_address(actor, addresses, change)
        except ConflictError:
            # The same request, sent twice at once, may just have made the guest.
            return await self._enrol_by_address(actor, addresses, change)

    async def set_traits(self, actor: Actor, profile_id: str, given: Traits) -> None:
        policy = actor.tenant.policy
        changes = await asyncio.to_thread(traits.redacted, given, policy)
        if user_id := traits.user_named_in(changes):
            named = self._database.keyring.user_profile(actor.tenant.id, user_id)
            if await self._database.resolve(named) != profile_id:
                raise _user_id_is_fixed()
        await self._change(
            actor, profile_id, lambda old: traits.with_traits(old, changes, policy.phone_region)
        )

    async def set_identifiers(
        self,
        actor: Actor,
        profile_id: str,
        *,
        add: Collection[Identifier] = (),
        remove: Collection[Identifier] = (),
    ) -> None:
        if any(one.kind == USER_ID for one in (*add, *remove)):
            raise _user_id_is_fixed()
        if any(map(_is_secret, add)):
            message = "A card, account or national id number is never kept, even as an identifier."
            raise InvalidError("secret_identifier", message)
        await self._change(
            actor, profile_id, lambda old: traits.with_identifiers(old, add=add, remove=remove)
        )

    async def _enrol_by_address(
        self, actor: Actor, addresses: Collection[Identifier], change: Change
    ) -> str:
        if not addresses:
            message = (
                "Give Contact.userId, Contact.phone or Contact.email. "
                "A withheld or incomplete number identifies nobody."
            )
            raise InvalidError("no_identifier", message, field="traits")
        async with self._database.read() as records:
            known = await _opened_by(records, actor.tenant, addresses)
        if known:
            await self._change(actor, known[0].id, change)
            return known[0].id
        if not actor.tenant.policy.guests.enabled:
            message = "The tenant's policy allows no guests, so give Contact.userId."
            raise ForbiddenError("guests_disabled", message, field="traits")
        # A user id of its own lets the native routes recall, export and delete it.
        return await self._enrol(actor, f"guest_{new_id()}", change, is_guest=True)

    async def _enrol(self, actor: Actor, user_id: str, change: Change, *, is_guest: bool) -> str:
        tenant = actor.tenant
        profile_id = self._database.keyring.user_profile(tenant.id, user_id)
        expiry = now() + timedelta(hours=tenant.policy.guests.hours) if is_guest else None
        async with self._database.write(lock=profile_id) as records:
            profile_id = await records.merges.follow(profile_id)
            if await records.profiles.get(profile_id) is None:
                details = ProfileDetails(user_id=user_id)
                await records.profiles.create(profile_id, tenant.id, details, expiry)
            if (profile := await _visible(records, tenant, profile_id)) is None:
                message = "This user is being deleted. Try again when that is done."
                raise ConflictError("deletion_open", message)
            await _save(records, actor, profile, change(profile.details))
        return profile_id

    async def _change(self, actor: Actor, profile_id: str, change: Change) -> None:
        async with self._database.write(lock=profile_id) as records:
            profile = await _require(records, actor.tenant, await records.merges.follow(profile_id))
            await _save(records, actor, profile, change(profile.details))


async def _visible(records: Records, tenant: Tenant, profile_id: str | None) -> Profile | None:
    """None for another tenant's, an expired guest's, and one behind a whole-user deletion."""
    # Fences first: read second, one could close just after the profile was read.
    fences = await records.deletions.fences(profile_id)
    profile = await records.profiles.get(profile_id) if profile_id else None
    if profile is None or profile.tenant_id != tenant.id or profile.has_expired(now()):
        return None
    if any(fence.takes_profile(profile) for fence in fences):
        return None
    return profile


async def _require(records: Records, tenant: Tenant, profile_id: str) -> Profile:
    if (profile := await _visible(records, tenant, profile_id)) is None:
        raise unknown_profile()
    return profile


def _filed_as(one: Identifier, *, is_guest: bool) -> tuple[str, str]:
    """Guests are filed apart from users, so neither displaces the other, and as calls file them."""
    return f"{'guest' if is_guest else 'user'}_{one.kind}", one.value


async def _opened_by(
    records: Records, tenant: Tenant, wanted: Collection[Identifier]
) -> list[Profile]:
    policy, found = tenant.policy, []
    for is_guest, may_open in (
        (False, policy.identity.phone_lookup_opens_verified_profiles),
        (True, policy.guests.enabled),
    ):
        for one in wanted if may_open else ():
            holder = await records.identifiers.find(tenant.id, *_filed_as(one, is_guest=is_guest))
            profile = await _visible(records, tenant, holder) if holder else None
            # A guest that a call made is known by phone only while the tenant opts in to that.
            if profile and (profile.details.user_id or policy.guests.by_phone):
                found.append(profile)
    return found


async def _save(records: Records, actor: Actor, profile: Profile, details: ProfileDetails) -> None:
    tenant, is_guest = actor.tenant, profile.expires_at is not None
    if traits.loses_anything(profile.details, details) and await records.holds.since(profile.id):
        message = "The caller is on legal hold, so nothing may be overwritten or removed."
        raise ConflictError("legal_hold", message)
    if traits.loses_anything(details, profile.details):  # That is, the change adds something.
        await standing_consent.require_memory(records, profile.id)
    before, after = set(traits.identifiers_of(profile.details)), set(traits.identifiers_of(details))
    # In one order, so that two profiles that want the same identifiers cannot deadlock.
    for one in sorted(before ^ after):
        filed = _filed_as(one, is_guest=is_guest)
        if one in after:
            await _claim(records, tenant, *filed, profile.id)
        else:
            await records.identifiers.remove(tenant.id, *filed, profile.id)
    if is_guest and after - before:
        for number in await records.identifiers.fingerprints_of(profile.id):
            await standing_consent.require_memory(records, number)
    await records.profiles.save_details(profile, details.model_copy(update={"described_at": now()}))
    await records.profiles.advance(profile.id)
    await records.audit.record(actor, "profile.changed", profile.id)


async def _claim(records: Records, tenant: Tenant, kind: str, value: str, profile_id: str) -> None:
    holder = await records.identifiers.find(tenant.id, kind, value)
    is_free = holder in {None, profile_id} or not await _visible(records, tenant, holder)
    if not is_free or not await records.identifiers.take_over(
        tenant.id, kind, value, profile_id, only_from=holder
    ):
        message = "Another profile has this identifier, and that alone never merges two profiles."
        raise ConflictError("identifier_in_use", message)


def _is_secret(one: Identifier) -> bool:
    if one.kind in {PHONE, EMAIL}:
        return False
    return redact_json({one.kind: one.value}) != {one.kind: one.value}


def _user_id_is_fixed() -> InvalidError:
    message = "A profile's userId cannot be set or changed. Create a profile with Contact.userId."
    return InvalidError("user_id_is_fixed", message)
