"""Profiles, the identifiers that lead to them, and legal holds on them."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import bindparam, delete, exists, select, update

from callmemory.calls.call import Report
from callmemory.crypto import Key
from callmemory.profiles.profile import Profile, ProfileDetails
from callmemory.records.call_content import PART_NAMES
from callmemory.records.connection import AnyRow
from callmemory.records.store import Store
from callmemory.records.tables import call_parts, calls, holds, identifiers, profiles
from callmemory.values import new_id, now

_BY_ID = select(profiles).where(profiles.c.id == bindparam("id"))
_CHANGE = update(profiles).where(profiles.c.id == bindparam("profile_id"))
_CHANGE_FROM = _CHANGE.where(profiles.c.version == bindparam("only_from"))

_HELD_SINCE = select(holds.c.created_at).where(holds.c.profile_id == bindparam("profile_id"))

_LAST_CALLS = 2
_TURNS_OF_A_CONVERSATION = 4
"""A call with fewer may be a hang-up or a voicemail."""
# A call has a report only once it has been read for memories, which takes the caller's consent.
_WAS_HEARD = (calls.c.turn_count >= _TURNS_OF_A_CONVERSATION) & exists().where(
    call_parts.c.call_ref == calls.c.id, call_parts.c.part == PART_NAMES[Report]
)
_HOLD_AND_LAST_CALLS = (
    select(_HELD_SINCE.exists().label("is_held"), calls.c.started_at)
    .select_from(profiles.outerjoin(calls, (calls.c.profile_id == profiles.c.id) & _WAS_HEARD))
    .where(profiles.c.id == bindparam("profile_id"))
    .order_by(calls.c.started_at.desc())
    .limit(_LAST_CALLS)
)


class Profiles(Store):
    """Write to a profile only in a transaction that holds its id as the lock."""

    async def get(self, profile_id: str) -> Profile | None:
        row = await self._row(_BY_ID, id=profile_id)
        return self._profile(row) if row else None

    async def among(self, profile_ids: Iterable[str]) -> list[Profile]:
        rows = await self._rows_among(select(profiles), profiles.c.id, profile_ids)
        return [self._profile(row) for row in rows]

    async def hold_and_last_calls(self, profile_id: str) -> tuple[bool, tuple[datetime, ...]]:
        """Whether it is held, and when its last calls began. One read, for a greeting's sake."""
        rows = await self._rows(_HOLD_AND_LAST_CALLS, profile_id=profile_id)
        return any(row.is_held for row in rows), tuple(r.started_at for r in rows if r.started_at)

    async def without_search_key(self, tenant_id: str, limit: int) -> list[Profile]:
        lacking = select(profiles).filter_by(tenant_id=tenant_id, search_key=None).limit(limit)
        return [self._profile(row) for row in await self._rows(lacking)]

    async def add_search_keys(self, lacking: Iterable[Profile]) -> None:
        """A profile's user id never changes, so this needs no lock."""
        in_order = sorted(lacking, key=lambda profile: profile.id)
        keys = [{"profile_id": one.id, "search_key": self._search_key(one)} for one in in_order]
        await self._run(_CHANGE, keys)

    async def versions(self, profile_ids: Iterable[str]) -> dict[str, str]:
        named = select(profiles.c.id, profiles.c.version).where(
            profiles.c.id.in_(list(profile_ids))
        )
        return {row.id: row.version for row in await self._rows(named)}

    async def create(
        self,
        profile_id: str,
        tenant_id: str,
        details: ProfileDetails,
        expires_at: datetime | None = None,
        *,
        created_at: datetime | None = None,
    ) -> Profile:
        """Make it afresh, under a new key."""
        created_at = created_at or now()
        profile = Profile(profile_id, tenant_id, new_id(), Key(), details, created_at, expires_at)
        await self._upsert(
            profiles,
            {
                "id": profile_id,
                "tenant_id": tenant_id,
                "version": profile.version,
                "wrapped_key": self._keyring.master.wrap(profile.key, profile_id),
                "sealed": _seal(profile, details),
                "created_at": profile.created_at,
                "expires_at": expires_at,
                "search_key": self._search_key(profile),
            },
        )
        return profile

    async def save_details(self, profile: Profile, details: ProfileDetails) -> None:
        changed = update(profiles).where(profiles.c.id == profile.id)
        await self._run(changed.values(sealed=_seal(profile, details)))

    async def advance(self, profile_id: str, *, only_from: str | None = None) -> bool:
        """Give it a new version, which outdates every cache and every commit in the making."""
        values = {"profile_id": profile_id, "version": new_id()}
        if only_from is None:
            return bool(await self._run(_CHANGE, [values]))
        return bool(await self._run(_CHANGE_FROM, [{**values, "only_from": only_from}]))

    async def remove(self, profile_id: str) -> None:
        await self._run(delete(profiles).where(profiles.c.id == profile_id))

    def _search_key(self, profile: Profile) -> bytes:
        """Empty for a guest, whom no search finds."""
        user_id = None if profile.expires_at else profile.details.user_id
        return self._keyring.search_key(profile.tenant_id, user_id or "")

    def _profile(self, row: AnyRow) -> Profile:
        key = self._keyring.master.unwrap(row.wrapped_key, row.id)
        details = ProfileDetails.model_validate_json(key.open(row.sealed, row.id))
        return Profile(
            row.id, row.tenant_id, row.version, key, details, row.created_at, row.expires_at
        )


def _seal(profile: Profile, details: ProfileDetails) -> bytes:
    return profile.key.seal(details.model_dump_json().encode(), profile.id)


class Identifiers(Store):
    """Phone numbers and the like, by keyed hash. Each leads to one profile."""

    async def find(self, tenant_id: str, kind: str, value: str) -> str | None:
        match = identifiers.c.fingerprint == self._keyring.fingerprint(kind, tenant_id, value)
        return next(iter(await self._column(select(identifiers.c.profile_id).where(match))), None)

    async def fingerprints_of(self, profile_id: str) -> list[str]:
        leading = select(identifiers.c.fingerprint).filter_by(profile_id=profile_id)
        return await self._column(leading.order_by(identifiers.c.fingerprint))

    async def point(self, tenant_id: str, kind: str, value: str, profile_id: str) -> None:
        fingerprint = self._keyring.fingerprint(kind, tenant_id, value)
        await self._upsert(identifiers, {"fingerprint": fingerprint, "profile_id": profile_id})

    async def take_over(
        self, tenant_id: str, kind: str, value: str, profile_id: str, *, only_from: str | None
    ) -> bool:
        """As `point`, unless another profile than `only_from` has got there first."""
        fingerprint = self._keyring.fingerprint(kind, tenant_id, value)
        row = self._insert(identifiers).values(fingerprint=fingerprint, profile_id=profile_id)
        taking = row.on_conflict_do_update(
            index_elements=identifiers.primary_key,
            set_={"profile_id": profile_id},
            where=identifiers.c.profile_id == only_from,
        )
        return bool(await self._run(taking))

    async def remove(self, tenant_id: str, kind: str, value: str, profile_id: str) -> None:
        fingerprint = self._keyring.fingerprint(kind, tenant_id, value)
        await self._run(
            delete(identifiers).filter_by(fingerprint=fingerprint, profile_id=profile_id)
        )

    async def remove_all(self, profile_id: str) -> None:
        await self._run(delete(identifiers).where(identifiers.c.profile_id == profile_id))


class Holds(Store):
    async def since(self, profile_id: str) -> datetime | None:
        return next(iter(await self._column(_HELD_SINCE, profile_id=profile_id)), None)

    async def place(self, tenant_id: str, profile_id: str, at: datetime) -> bool:
        hold = self._insert(holds).values(profile_id=profile_id, tenant_id=tenant_id, created_at=at)
        return bool(await self._run(hold.on_conflict_do_nothing()))

    async def release(self, profile_id: str) -> None:
        await self._run(delete(holds).where(holds.c.profile_id == profile_id))
