"""A start or an import under a known call id: is it from the same caller? An id proves nothing."""

from enum import Enum, auto

from callmemory.calls.call import Call, CallerStatus, CallStatus, Opening, call_id_in_use
from callmemory.crypto import Keyring
from callmemory.identity.credentials import Refusal, user_of
from callmemory.records.database import Records
from callmemory.tenants.tenant import Tenant


class Repeat(Enum):
    SAME_CALLER = auto()
    LAPSED = auto()
    """The call has been erased, or the token that opened it has expired. It earns nothing."""
    ANYONE = auto()
    """It looks like the first start, but would look the same from another caller."""


def arrival_fingerprint(keyring: Keyring, opening: Opening) -> str:
    arrival = opening.arrival.model_dump_json(exclude_defaults=True)
    return keyring.fingerprint("arrival", opening.call_id, arrival)


def proven_profile(keyring: Keyring, tenant: Tenant, opening: Opening) -> str | None:
    """The user whom the opening's own credential verifies."""
    credential = opening.arrival.credential
    user = user_of(credential, tenant.policy.identity) if credential else None
    if user is None or isinstance(user, Refusal):
        return None
    return keyring.user_profile(tenant.id, user)


async def repeat_of(
    records: Records, keyring: Keyring, tenant: Tenant, call: Call, opening: Opening
) -> Repeat:
    """Raises `ConflictError` if it is plainly from someone else."""
    arrival = opening.arrival
    if call.details is None:
        return Repeat.SAME_CALLER if _began_at_the_same_instant(call, opening) else Repeat.LAPSED
    proven = call.profile_id and proven_profile(keyring, tenant, opening)
    if proven and call.profile_id in {proven, await records.merges.resolve(proven)}:
        return Repeat.SAME_CALLER
    if call.details.arrival_fingerprint != arrival_fingerprint(keyring, opening):
        raise call_id_in_use()
    if _began_at_the_same_instant(call, opening):
        return Repeat.SAME_CALLER
    if call.caller is CallerStatus.VERIFIED:
        return Repeat.LAPSED if arrival.credential and arrival.credential.token else Repeat.ANYONE
    is_another_guest = (
        call.caller is CallerStatus.GUEST
        and call.status is not CallStatus.LIVE
        and not (call.imported or arrival.guest_token or arrival.phone)
    )
    return Repeat.ANYONE if is_another_guest else Repeat.SAME_CALLER


def _began_at_the_same_instant(call: Call, opening: Opening) -> bool:
    """A whole minute does not count: it may be a day, or an appointment's slot."""
    at = opening.started_at
    return at is not None and at == call.started_at and bool(at.second or at.microsecond)
