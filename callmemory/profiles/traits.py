"""What a backend says of a caller outright: traits in groups, and identifiers."""

from collections.abc import Collection, Mapping

from pydantic import JsonValue, TypeAdapter
from pydantic_core import to_json

from callmemory import limits
from callmemory.errors import InvalidError
from callmemory.identity.identifiers import (
    EMAIL,
    PHONE,
    USER_ID,
    Identifier,
    identifier,
    kind_named,
)
from callmemory.profiles.profile import ProfileDetails
from callmemory.redaction import redact_json
from callmemory.tenants.policy import Policy

Traits = dict[str, dict[str, JsonValue]]

_MOST_GROUPS = 50
_MOST_IN_GROUP = 99
_MOST_BYTES = 64 * 1024
_MOST_IDENTIFIERS = 100

_TRAITS = TypeAdapter(Traits)
_IDENTIFYING_GROUP = "contact"
"""A phone number in any other group may be a relative's, or a doctor's."""


def require_within_limits(details: ProfileDetails) -> None:
    _require_traits_fit(details.traits)
    _require_identifiers_fit(identifiers_of(details))


def _require_identifiers_fit(identifiers: Collection[Identifier]) -> None:
    if len(identifiers) > _MOST_IDENTIFIERS:
        message = f"A profile holds at most {_MOST_IDENTIFIERS} identifiers."
        raise InvalidError("too_many_identifiers", message)


def _require_traits_fit(traits: Traits) -> None:
    if (
        len(traits) > _MOST_GROUPS
        or any(len(group) > _MOST_IN_GROUP for group in traits.values())
        or len(to_json(traits)) > _MOST_BYTES
    ):
        most = f"{_MOST_GROUPS} groups of {_MOST_IN_GROUP} traits, and {_MOST_BYTES // 1024} KiB"
        raise InvalidError("too_many_traits", f"A profile holds at most {most}.", field="traits")


def redacted(traits: Traits, policy: Policy) -> Traits:
    """Those that identify the caller stay whole: redacted, two addresses could become one."""
    _require_traits_fit(traits)
    whole: JsonValue = {**traits}
    clean = _TRAITS.validate_python(redact_json(whole, policy))
    for name, group in traits.items():
        for trait, value in group.items():
            alone = {name: {trait: value}}
            if user_named_in(alone) or addresses_in(alone, policy.phone_region):
                clean[name][trait] = value
    return clean


def user_named_in(traits: Traits) -> str | None:
    given = [value for kind, value in _contact(traits) if kind == USER_ID]
    if not given:
        return None
    user_id = str(given[0])
    if (
        len(given) > 1
        or type(given[0]) not in {str, int}
        or len(user_id) > limits.ID_CHARACTERS
        or identifier(USER_ID, user_id, "") is None
    ):
        message = f"Give one userId, of 1 to {limits.ID_CHARACTERS} printable characters."
        raise InvalidError("bad_user_id", message, field="traits.Contact.userId")
    return user_id


def addresses_in(traits: Traits, region: str) -> list[Identifier]:
    """The traits that are identifiers too."""
    found = (
        identifier(kind, value, region)
        for kind, value in _contact(traits)
        if kind in {PHONE, EMAIL} and isinstance(value, str) and len(value) <= limits.ID_CHARACTERS
    )
    return list(dict.fromkeys(filter(None, found)))


def identifiers_of(details: ProfileDetails) -> list[Identifier]:
    return [Identifier(kind, v) for kind, values in details.identifiers.items() for v in values]


def with_traits(details: ProfileDetails, changes: Traits, region: str) -> ProfileDetails:
    """Null removes a trait. A number that is changed or removed no longer leads to the profile."""
    traits = dict(details.traits)
    for name, changed in changes.items():
        group = traits.get(name, {}) | changed
        traits[name] = {trait: value for trait, value in group.items() if value is not None}
    traits = {name: group for name, group in traits.items() if group}
    _require_traits_fit(traits)
    outdated = set(addresses_in(details.traits, region)) - set(addresses_in(traits, region))
    details = with_identifiers(details, add=addresses_in(changes, region), remove=outdated)
    return details.model_copy(update={"traits": traits})


def with_identifiers(
    details: ProfileDetails,
    *,
    add: Collection[Identifier] = (),
    remove: Collection[Identifier] = (),
) -> ProfileDetails:
    kept = dict.fromkeys([*(one for one in identifiers_of(details) if one not in remove), *add])
    _require_identifiers_fit(kept)
    by_kind: dict[str, tuple[str, ...]] = {}
    for kind, value in kept:
        by_kind[kind] = (*by_kind.get(kind, ()), value)
    return details.model_copy(update={"identifiers": by_kind})


def loses_anything(before: ProfileDetails, after: ProfileDetails) -> bool:
    return not set(identifiers_of(before)) <= set(identifiers_of(after)) or any(
        after.traits.get(name, {}).get(trait) != value
        for name, group in before.traits.items()
        for trait, value in group.items()
    )


def _contact(traits: Mapping[str, Mapping[str, JsonValue]]) -> list[tuple[str, JsonValue]]:
    return [
        (kind_named(trait), one)
        for name, group in traits.items()
        if name.lower() == _IDENTIFYING_GROUP
        for trait, value in group.items()
        for one in (value if isinstance(value, list) else [value])
        if one is not None
    ]
