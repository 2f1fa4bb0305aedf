"""The transaction in which two users become one. A request runs it, and so does a replay."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from callmemory.calls.call import Call
from callmemory.deletion.erasure import Scope
from callmemory.deletion.state import Deletion, Plan
from callmemory.identity import standing_consent
from callmemory.merging.merge import Merge
from callmemory.profiles.profile import Profile, ProfileDetails
from callmemory.records.database import Records
from callmemory.records.ledger_queue import HOLD, PLACED, RELEASED, StandingChange
from callmemory.records.memories import StoredEntry
from callmemory.tenants.tenant import Actor
from callmemory.values import now


@dataclass(frozen=True)
class Side:
    """One of the two users, read under their lock."""

    id: str
    profile: Profile | None
    entries: Sequence[StoredEntry]
    calls: Sequence[Call]
    deletions: Sequence[Deletion]

    @classmethod
    async def lock(cls, records: Records, profile_id: str) -> Self:
        """In a transaction that holds the tenant's `merge_lock`."""
        await records.merges.lock(profile_id)
        return cls(
            profile_id,
            await records.profiles.get(profile_id),
            await records.memories.of(profile_id),
            await records.calls.of_profile(profile_id),
            await records.deletions.of_profile(profile_id),
        )

    @property
    def is_erased(self) -> bool:
        """Whether its traits are to go. Only a replay joins users whose deletions are open."""
        fences = (deletion.plan.erasure for deletion in self.deletions if deletion.is_open)
        return self.profile is None or any(fence.takes_profile(self.profile) for fence in fences)


async def join(
    records: Records,
    actor: Actor,
    merge: Merge,
    source: Side,
    target: Side,
    user_id: str | None = None,
) -> Merge:
    """Move all that is the source's to the target, whose `user_id` a replay does not know.

    Gives the merge, to be saved. Its memories then stand side by side until they are reconciled.
    """
    for side, other in ((source, target), (target, source)):
        if side.is_erased:
            await records.identifiers.remove_all(side.id)
        for deletion in side.deletions:
            await records.deletions.save_plan(deletion.id, _confined(deletion, other, target.id))
    await records.merges.move_rows(merge)
    await records.shards.retire_all(target.id)
    await _join_profiles(records, merge, source, target, user_id)
    await _move_code(records, merge)
    await _move_hold(records, merge)
    await standing_consent.combine(records, actor, source.id, target.id)
    return replace(merge, memory_ids=tuple(entry.memory.id for entry in source.entries))


def _confined(deletion: Deletion, other: Side, joined_id: str) -> Plan:
    """Erasing one of the two was no request to erase the other, even if it is applied again."""
    erasure = deletion.plan.erasure
    if erasure.scope is Scope.USER:
        memories = (e.memory.id for e in other.entries if erasure.memory(e.memory) != e.memory)
        calls = (call.ref for call in other.calls if erasure.takes_from(call))
        spared = erasure.spared | {joined_id, *memories, *calls}
        erasure = erasure.model_copy(update={"spared": spared})
    return deletion.plan.model_copy(update={"erasure": erasure, "made_for": deletion.made_for})


async def _join_profiles(
    records: Records, merge: Merge, source: Side, target: Side, user_id: str | None
) -> None:
    """Under a new key, so that neither of the old ones opens anything."""
    known = target.profile or source.profile
    if known is None:
        return
    user_id = known.details.user_id if target.profile or user_id is None else user_id
    details, created_at = ProfileDetails(user_id=user_id), merge.created_at
    for side in (target, source):
        if side.profile and not side.is_erased:
            details = details.joined_by(side.profile.details)
            created_at = min(created_at, side.profile.created_at)
    await records.profiles.remove(source.id)
    joined = await records.profiles.create(
        target.id, merge.tenant_id, details, created_at=created_at
    )
    await records.memories.save(joined, [*source.entries, *target.entries])


async def _move_code(records: Records, merge: Merge) -> None:
    """So that a caller who has just been sent a one-time code can still use it."""
    challenge = await records.challenges.get(merge.from_profile_id)
    await records.challenges.remove(merge.from_profile_id)
    if challenge and not await records.challenges.get(merge.profile_id):
        await records.challenges.save(merge.profile_id, challenge)


async def _move_hold(records: Records, merge: Merge) -> None:
    if (since := await records.holds.since(merge.from_profile_id)) is None:
        return
    await records.holds.place(merge.tenant_id, merge.profile_id, since)
    await records.holds.release(merge.from_profile_id)
    for profile_id, state in ((merge.profile_id, PLACED), (merge.from_profile_id, RELEASED)):
        await records.ledger_queue.add(
            StandingChange(
                tenant_id=merge.tenant_id, profile_id=profile_id, name=HOLD, state=state, at=now()
            )
        )
