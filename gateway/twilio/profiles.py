"""Lookup, and a profile with its traits and identifiers."""

from typing import Annotated

from fastapi import Path, Query

from callmemory.deletion.erasure import Scope
from callmemory.deletion.planning import DeletionRequest
from callmemory.errors import InvalidError, NotFoundError
from callmemory.identity.identifiers import USER_ID, Identifier, identifier, kind_named
from callmemory.profiles.profile import ProfileDetails
from callmemory.profiles.traits import Traits
from gateway.twilio import ids, requests, responses
from gateway.twilio.paging import page_of
from gateway.twilio.routing import AtProfile, ComplianceAtProfile, Data, DataAtProfile, store_router

router = store_router("/Profiles")

IdTypeInPath = Annotated[requests.IdType, Path(alias="idType")]


@router.post("/Lookup")
async def look_up(client: Data, body: requests.TypedValue) -> responses.LookupResult:
    """Only a `userId` opens a verified profile, unless the tenant's policy says otherwise."""
    wanted = identifier(body.id_type, body.value, client.actor.tenant.policy.phone_region)
    async with client.promptly():
        found = await client.service.directory.look_up(client.actor, wanted) if wanted else []
    return responses.LookupResult(
        normalized_value=wanted.value if wanted else body.value,
        profiles=[ids.outer_id(ids.PROFILE, profile.id) for profile in found],
    )


@router.post("", status_code=202)
async def create_profile(client: Data, body: requests.TraitChanges) -> responses.ProfileMade:
    """The user whom `Contact.userId` names, or else a guest known by phone or email."""
    profile_id = await client.service.directory.enrol(client.actor, body.traits)
    return responses.ProfileMade(id=ids.outer_id(ids.PROFILE, profile_id), message="Profile saved.")


@router.get("/{profileId}")
async def get_profile(
    at: DataAtProfile, groups: Annotated[str | None, Query(alias="traitGroups")] = None
) -> responses.ProfileTraits:
    return responses.ProfileTraits(
        id=ids.outer_id(ids.PROFILE, at.profile.id),
        created_at=at.profile.created_at,
        traits=await _traits(at, groups),
    )


@router.patch("/{profileId}", status_code=202)
async def patch_profile(at: DataAtProfile, body: requests.TraitChanges) -> responses.Done:
    """Null removes a trait."""
    await at.service.directory.set_traits(at.actor, at.profile.id, body.traits)
    return responses.Done(message="Profile saved.")


@router.delete("/{profileId}", status_code=202)
async def delete_profile(at: ComplianceAtProfile) -> responses.DeletionBegun:
    """Delete the whole user, with their calls and recordings."""
    deletion = await at.service.deletions.begin(
        at.actor, DeletionRequest(profile_id=at.profile.id, scope=Scope.USER)
    )
    return responses.DeletionBegun.of(deletion)


@router.get("/{profileId}/Traits")
async def list_traits(
    at: DataAtProfile, listing: Annotated[requests.TraitListing, Query()]
) -> responses.TraitPage:
    changed_at = at.profile.details.described_at or at.profile.created_at
    every = {
        f"{group}\n{name}": responses.Trait(
            name=name, trait_group=group, value=value, timestamp=changed_at
        )
        for group, traits in (await _traits(at, listing.trait_groups)).items()
        for name, value in traits.items()
    }
    page, meta = page_of("traits", every, listing)
    return responses.TraitPage(traits=page, meta=meta)


@router.get("/{profileId}/Identifiers")
async def list_identifiers(at: DataAtProfile) -> responses.IdentifierList:
    """`userId` is the id by which the native routes know the profile."""
    return responses.IdentifierList(
        identifiers=[
            responses.IdentifierValues(id_type=kind, values=values)
            for kind, values in _identifiers(await _audited_details(at)).items()
        ]
    )


@router.post("/{profileId}/Identifiers", status_code=202)
async def add_identifier(at: DataAtProfile, body: requests.TypedValue) -> responses.Done:
    added = _usable(at, body.id_type, body.value)
    await at.service.directory.set_identifiers(at.actor, at.profile.id, add=[added])
    return responses.Done(message="Identifier added.")


@router.get("/{profileId}/Identifiers/{idType}")
async def get_identifier(at: DataAtProfile, id_type: IdTypeInPath) -> responses.IdentifierValues:
    values = [one.value for one in _of_type(await _audited_details(at), id_type)]
    return responses.IdentifierValues(id_type=kind_named(id_type), values=values)


@router.patch("/{profileId}/Identifiers/{idType}", status_code=202)
async def patch_identifier(
    at: DataAtProfile, id_type: IdTypeInPath, body: requests.ValueChange
) -> responses.Done:
    old, new = _usable(at, id_type, body.old_value), _usable(at, id_type, body.new_value)
    if old not in _of_type(at.profile.details, id_type):
        raise _unknown_identifier()
    await at.service.directory.set_identifiers(at.actor, at.profile.id, add=[new], remove=[old])
    return responses.Done(message="Identifier changed.")


@router.delete("/{profileId}/Identifiers/{idType}", status_code=202)
async def remove_identifier(
    at: DataAtProfile,
    id_type: IdTypeInPath,
    remove_all: Annotated[bool, Query(alias="removeAll")] = False,
) -> responses.Done:
    """Remove the oldest value of this type, or all of them."""
    held = _of_type(at.profile.details, id_type)
    removed = held if remove_all else held[:1]
    await at.service.directory.set_identifiers(at.actor, at.profile.id, remove=removed)
    return responses.Done(message="Identifier removed.")


async def _audited_details(at: AtProfile) -> ProfileDetails:
    return await at.service.directory.read(at.actor, at.profile)


async def _traits(at: AtProfile, groups: str | None) -> Traits:
    wanted = {name.strip() for name in groups.split(",")} if groups else None
    return {
        name: group
        for name, group in (await _audited_details(at)).traits.items()
        if not wanted or name in wanted
    }


def _identifiers(details: ProfileDetails) -> dict[str, tuple[str, ...]]:
    return ({USER_ID: (details.user_id,)} if details.user_id else {}) | details.identifiers


def _of_type(details: ProfileDetails, id_type: str) -> list[Identifier]:
    kind = kind_named(id_type)
    if not (values := _identifiers(details).get(kind)):
        raise _unknown_identifier()
    return [Identifier(kind, value) for value in values]


def _usable(at: AtProfile, id_type: str, value: str) -> Identifier:
    if (usable := identifier(id_type, value, at.actor.tenant.policy.phone_region)) is None:
        message = "The value is malformed or withheld, so it identifies nobody."
        raise InvalidError("no_identifier", message)
    return usable


def _unknown_identifier() -> NotFoundError:
    return NotFoundError("unknown_identifier", "This profile has no such identifier.")
