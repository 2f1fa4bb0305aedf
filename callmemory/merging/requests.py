"""A request to merge two users. From its answer on they are one, whatever then crashes."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from callmemory import limits
from callmemory.calls.outbox import RESEND_AFTER, Outbox
from callmemory.deletion.effects import Holdings
from callmemory.deletion.erasure import Erasure, Scope
from callmemory.deletion.ledger_writer import LedgerWriter
from callmemory.deletion.planning import erasure_as_of_now, forgotten_in
from callmemory.deletion.requests import open_deletion
from callmemory.deletion.state import Deletion, Plan
from callmemory.errors import (
    ConflictError,
    ForbiddenError,
    InvalidError,
    NotFoundError,
    changed_meanwhile,
)
from callmemory.identity.joining import Side, join
from callmemory.memories.memory import DataClass
from callmemory.merging.merge import Merge
from callmemory.profiles import traits
from callmemory.records.database import Database, Records
from callmemory.records.merges import merge_lock
from callmemory.tenants.tenant import Actor, Role
from callmemory.values import new_id, now

_ATTEMPTS = 8


@dataclass(frozen=True)
class _Plan:
    """Made without a lock, since it may have to read every transcript of both users."""

    target_id: str
    versions: dict[str, str]
    forgetting: Sequence[Erasure]


class MergeRequests:
    def __init__(self, database: Database, outbox: Outbox, ledger: LedgerWriter) -> None:
        self._database = database
        self._outbox = outbox
        self._ledger = ledger

    async def begin(self, actor: Actor, user_id: str, from_user_id: str) -> Merge:
        """Safe to repeat: it then gives the same merge."""
        tenant, profile_of = actor.tenant, self._database.keyring.user_profile
        source_id, named_id = profile_of(tenant.id, from_user_id), profile_of(tenant.id, user_id)
        if source_id == named_id:
            message = "A user cannot be merged into themselves."
            raise InvalidError("same_user", message, field="from_user_id")
        for _ in range(_ATTEMPTS):
            plan = await self._plan(source_id, named_id)
            async with self._database.write(lock=merge_lock(tenant.id)) as records:
                if await records.merges.resolve(named_id) != plan.target_id:
                    continue
                if earlier := await _repeated(records, source_id, plan.target_id):
                    return earlier
                sides = [await Side.lock(records, one) for one in (source_id, plan.target_id)]
                if await records.profiles.versions(side.id for side in sides) == plan.versions:
                    merge, begun = await _merge(records, actor, user_id, sides, plan.forgetting)
                    break
        else:
            raise changed_meanwhile()
        self._outbox.send_merge(tenant, merge)
        for deletion in begun:
            self._outbox.send_deletion(tenant, deletion)
        for profile_id in (merge.profile_id, merge.from_profile_id):
            await self._ledger.catch_up(profile_id)
        return merge

    async def get(self, actor: Actor, merge_id: str) -> Merge:
        async with self._database.read() as records:
            merge = await records.merges.get(merge_id) if merge_id.isalnum() else None
        if merge is None or merge.tenant_id != actor.tenant.id:
            raise NotFoundError("unknown_merge", "There is no such merge.", field="merge_id")
        return merge

    async def _plan(self, source_id: str, named_id: str) -> _Plan:
        async with self._database.read() as records:
            target_id = await records.merges.resolve(named_id)
            versions = await records.profiles.versions([source_id, target_id])
        forgetting = [
            *await self._forgetting(source_id, held_by=target_id),
            *await self._forgetting(target_id, held_by=source_id),
        ]
        return _Plan(target_id, versions, forgetting)

    async def _forgetting(self, asker_id: str, held_by: str) -> list[Erasure]:
        """What the one user's records say of the facts that the other asked to have forgotten."""
        async with self._database.read() as records:
            done = [e for e in await records.deletions.in_force(asker_id) if e.is_of_facts]
            if not done:
                return []
            holdings = await Holdings.of(records, held_by)
        return await asyncio.to_thread(
            lambda: [found for erasure in done if (found := forgotten_in(holdings, erasure))]
        )


async def _repeated(records: Records, source_id: str, target_id: str) -> Merge | None:
    earlier = await records.merges.away_from(source_id)
    if source_id == target_id:
        message = "These two are one user already, merged the other way round."
    elif earlier and earlier.profile_id != target_id:
        message = "This user has been merged into another. Merge that one, if all are one person."
    else:
        return earlier
    raise ConflictError("already_merged", message, field="from_user_id")


async def _merge(
    records: Records,
    actor: Actor,
    user_id: str,
    sides: Sequence[Side],
    forgetting: Sequence[Erasure],
) -> tuple[Merge, list[Deletion]]:
    source, target = sides
    await _require_mergeable(records, actor, source, target)
    merge = Merge(new_id(), actor.tenant.id, source.id, target.id, _after_deletions_of(sides))
    refused = await _newly_refused(records, source, target)
    await records.ledger_queue.add_merge(merge)
    merge = await join(records, actor, merge, source, target, user_id)
    if joined := await records.profiles.get(target.id):
        traits.require_within_limits(joined.details)
    refusing = [Erasure(scope=Scope.USER, cutoff=now(), classes=refused)] if refused else []
    if (refusing or forgetting) and not actor.has(Role.VOICE, Role.COMPLIANCE):
        raise ForbiddenError(
            "role_missing",
            "This merge would delete what one of the two refused or had forgotten. "
            "That needs a key with the role voice or compliance.",
        )
    begun = []
    for erasure in (*refusing, *forgetting):
        plan = Plan(erasure=await erasure_as_of_now(records, target.id, erasure))
        begun.append(await open_deletion(records, actor, new_id(), target.id, plan))
    merge = replace(merge, deletion_ids=tuple(deletion.id for deletion in begun))
    await records.merges.save(merge, send_at=now() + RESEND_AFTER)
    await records.audit.record(actor, "user.merged_away", source.id, merge.id)
    await records.audit.record(actor, "user.merged_into", target.id, merge.id)
    return merge, begun


async def _require_mergeable(records: Records, actor: Actor, source: Side, target: Side) -> None:
    # A mistyped id would otherwise lead whoever is given it one day to this user's memory.
    if not await records.overview.has_caller(actor.tenant.id, source.id):
        message = "Nothing is kept under the id to merge from. Check its spelling."
        raise NotFoundError("unknown_user", message, field="from_user_id")
    for side, field in ((source, "from_user_id"), (target, "user_id")):
        if side.profile and side.profile.expires_at:
            message = "This is a guest, whom nothing has verified. Only users can be merged."
            raise ConflictError("guest", message, field=field)
        if unfinished := next((d for d in side.deletions if d.is_open), None):
            message = (
                f"This user's deletion {unfinished.id} is {unfinished.status}. "
                "Merge once it is done or cancelled."
            )
            raise ConflictError("deletion_open", message, field=field)
    if len(source.entries) + len(target.entries) > limits.MEMORIES_PER_USER:
        message = f"Together they have more than {limits.MEMORIES_PER_USER:,} memories."
        raise InvalidError("too_many_memories", message, field="from_user_id")


def _after_deletions_of(sides: Sequence[Side]) -> datetime:
    """Now, unless another gateway's clock runs ahead: a replay goes by these times."""
    return max([now(), *(deletion.created_at for side in sides for deletion in side.deletions)])


async def _newly_refused(records: Records, *sides: Side) -> frozenset[DataClass]:
    """The classes that one has refused, and of which the other may hold something."""
    refused = {side.id: (await records.consents.of(side.id)).answers.refused for side in sides}
    by_either = frozenset().union(*refused.values())
    return frozenset().union(*(by_either - refused[side.id] for side in sides if side.profile))
