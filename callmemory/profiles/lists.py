"""A tenant's users, calls and deletions, a page at a time: nothing fenced, and all audited."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from pydantic import JsonValue

from callmemory.calls.call import Call, CallStatus, Metadata
from callmemory.deletion.erasure import ALL_CLASSES, Erasure, metadata_left, remaining, taken_from
from callmemory.deletion.state import Deletion
from callmemory.memories.cache import due_at
from callmemory.memories.memory import DataClass
from callmemory.profiles.paging import Cursors, Page, Paging, page_of
from callmemory.profiles.profile import Profile
from callmemory.recall.read_audit import ReadAudit
from callmemory.records.database import Database, Records
from callmemory.records.listing import Row, Selection
from callmemory.tenants.tenant import Actor, Role, Tenant
from callmemory.values import now

__all__ = ["CallEntry", "Lists", "Selection", "UserEntry"]


@dataclass(frozen=True)
class UserEntry:
    user_id: str
    profile: Profile


@dataclass(frozen=True)
class CallEntry:
    call: Call
    user_id: str | None = None
    summary: str | None = None
    metadata: Mapping[str, JsonValue] = field(default_factory=dict)


class Lists:
    """Fences are read before what they hide: read second, one could have closed in between."""

    def __init__(self, database: Database, audit: ReadAudit) -> None:
        self._database = database
        self._audit = audit

    async def users(self, actor: Actor, start: str | None, paging: Paging) -> Page[UserEntry]:
        """The newest first, or those whose id begins with `start` in any letter case."""
        tenant = actor.tenant
        if start:
            await self._database.fill_search_keys(tenant.id)
        async with self._database.read() as records:
            page = await page_of(
                partial(records.listing.users_starting, tenant.id, start)
                if start
                else partial(records.listing.users, tenant.id),
                partial(_users, records, start or ""),
                self.cursors(tenant, "search" if start else "users"),
                paging,
            )
        await self._record(actor, "users.listed", (user.profile.id for user in page.items))
        return page

    async def calls(self, actor: Actor, only: Selection, paging: Paging) -> Page[CallEntry]:
        """The latest start first."""
        tenant = actor.tenant
        async with self._database.read() as records:
            page = await page_of(
                partial(records.listing.calls, tenant.id, await _resolved(records, only)),
                lambda rows: _calls(records, tenant, {r.place.id: r.profile_id for r in rows}),
                self.cursors(tenant, "calls"),
                paging,
            )
        await self._record(actor, "calls.listed", (entry.call.profile_id for entry in page.items))
        return page

    async def deletions(self, actor: Actor, only: Selection, paging: Paging) -> Page[Deletion]:
        """The newest first. They name their callers only by pseudonym."""
        tenant = actor.tenant
        async with self._database.read() as records:
            page = await page_of(
                partial(records.listing.deletions, tenant.id, await _resolved(records, only)),
                partial(_deletions, records, tenant),
                self.cursors(tenant, "deletions"),
                paging,
            )
        await self._record(actor, "deletions.listed", (one.profile_id for one in page.items))
        return page

    async def entry(self, actor: Actor, call: Call) -> CallEntry:
        """As much of a call's entry in the list as this actor may read."""
        may_read = actor.has(Role.DATA, Role.COMPLIANCE)
        # Programs poll a call while it is consolidated, and each poll would have to be audited.
        if call.status is CallStatus.CONSOLIDATING:
            return CallEntry(call)
        async with self._database.read() as records:
            entries = await _calls(records, actor.tenant, {call.ref: call.profile_id})
        entry = entries.get(call.ref, CallEntry(call))
        if not may_read:
            # Under an id that was used again, a backend may be serving another caller.
            is_shared = call.details and call.details.id_reused
            entry = CallEntry(call, metadata={} if is_shared else entry.metadata)
        if may_read or entry.metadata:
            await self._audit.record(actor, "call.read", call.profile_id, call.ref)
        return entry

    async def visible_call(self, tenant: Tenant, ref: str, owner: str | None) -> CallEntry | None:
        """For a reader that audits the read itself. `owner` is its profile id, as last known."""
        async with self._database.read() as records:
            return (await _calls(records, tenant, {ref: owner})).get(ref)

    def cursors(self, tenant: Tenant, name: str) -> Cursors:
        return Cursors(self._database.keyring.tokens.derive("cursors"), f"{tenant.id}/{name}")

    async def _record(self, actor: Actor, action: str, shown: Iterable[str | None]) -> None:
        """One entry for each caller, so that their own log tells who saw them."""
        subjects = list(dict.fromkeys(shown)) or [None]
        await asyncio.gather(*(self._audit.record(actor, action, one) for one in subjects))


async def _resolved(records: Records, only: Selection) -> Selection:
    return replace(
        only, profile_id=only.profile_id and await records.merges.resolve(only.profile_id)
    )


async def _users(records: Records, start: str, rows: Sequence[Row]) -> dict[str, UserEntry]:
    ids = [row.place.id for row in rows]
    fences = await records.deletions.fences_of(ids)
    return {
        profile.id: UserEntry(user_id, profile)
        for profile in await records.profiles.among(ids)
        if (user_id := profile.details.user_id)
        and user_id.casefold().startswith(start.casefold())
        and not any(fence.takes_profile(profile) for fence in fences[profile.id])
    }


async def _deletions(records: Records, tenant: Tenant, rows: Sequence[Row]) -> dict[str, Deletion]:
    found = await records.deletions.among(row.place.id for row in rows)
    return {deletion.id: deletion for deletion in found if deletion.tenant_id == tenant.id}


async def _calls(
    records: Records, tenant: Tenant, owners: Mapping[str, str | None]
) -> dict[str, CallEntry]:
    """Those that may be shown. `owners` has each call's profile id, as last read, by its ref."""
    fences = await records.deletions.fences_of(filter(None, owners.values()))
    calls = [call for call in await records.calls.among(owners) if call.tenant_id == tenant.id]
    profile_ids = {call.profile_id for call in calls if call.profile_id}
    fences |= await records.deletions.fences_of(profile_ids - fences.keys())
    keep, at = tenant.policy.retention_days, now()
    profiles = {p.id: p for p in await records.profiles.among(profile_ids) if not p.has_expired(at)}
    metadata = await records.parts.of_each(calls, Metadata, at - keep.of(DataClass.MEMORY))

    entries = {}
    for call in calls:
        its_fences = fences.get(call.profile_id or "", [])
        profile = profiles.get(call.profile_id or "")
        if _is_visible(call, profile, its_fences):
            left = metadata_left(call, metadata.get(call.ref), its_fences)
            user_id = profile.details.user_id if profile else None
            entries[call.ref] = CallEntry(call, user_id, metadata=left.entries if left else {})
    for profile_id, stored in await records.memories.summaries_of(profiles):
        summary = remaining(stored, fences[profile_id])
        if summary and not summary.retired_by and due_at(summary, keep) > at:
            entry = entries.get(summary.evidence[0].call_ref or "")
            if entry and entry.call.profile_id == profile_id:
                entries[entry.call.ref] = replace(entry, summary=summary.text)
    return entries


def _is_visible(call: Call, profile: Profile | None, fences: Sequence[Erasure]) -> bool:
    if call.details is None:
        return False
    if call.profile_id is None:
        return call.arrival is None  # Until that is checked, it may be an erased user's.
    return profile is not None and taken_from(call, fences) != ALL_CLASSES
