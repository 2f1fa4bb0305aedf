"""Deletions, refusals, legal holds and merges, kept where a restored backup cannot undo them."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import TypeVar

from cryptography.exceptions import InvalidTag

from callmemory.calls.consent import Stance, StandingAnswer
from callmemory.deletion.holds import place_hold, release_hold
from callmemory.deletion.ledger_writer import CHANGE_SUFFIX, DELETION_SUFFIX, DeletionEntry
from callmemory.deletion.requests import lower_fence, raise_fence
from callmemory.deletion.state import Deletion, DeletionStatus, Step
from callmemory.errors import SetupError
from callmemory.identity.joining import Side, join
from callmemory.merging.merge import Merge
from callmemory.objects.store import Objects
from callmemory.records.database import Database, Records
from callmemory.records.ledger_queue import DELETION, HOLD, MERGE, PLACED, StandingChange
from callmemory.records.merges import merge_lock
from callmemory.settings import Settings
from callmemory.tenants.access import OPERATOR
from callmemory.tenants.tenant import Actor
from callmemory.values import Value, now

Stored = TypeVar("Stored", bound=Value)


@dataclass(frozen=True)
class Replayed:
    deletions: int
    changes: int
    """Of standing consent and of holds. Both counts are of what the ledger holds."""
    fenced: list[Deletion]
    cancelled: int
    restored: int
    merges: int
    merged: int


def ledger_location(settings: Settings) -> str:
    return settings.ledger_url or str(settings.in_data("ledger", instead_of="LEDGER_URL"))


class Ledger:
    def __init__(self, database: Database, objects: Objects) -> None:
        self._database = database
        self.objects = objects

    async def write(self, deletion: Deletion) -> None:
        entry = DeletionEntry.of(deletion)
        sealed = self._database.keyring.records.seal(entry.model_dump_json().encode(), deletion.id)
        await self.objects.put(f"{deletion.id}{DELETION_SUFFIX}", sealed)

    async def drop_traces(self, profile_id: str, *, until: datetime) -> None:
        """Even hashed words go with their caller, from the ledger and from the records."""
        async with self._database.write(lock=profile_id) as records:
            for deletion in await records.deletions.of_profile(profile_id):
                erasure = deletion.plan.erasure
                is_spent = deletion.is_verified or not deletion.is_open
                if erasure.trace and is_spent and erasure.cutoff <= until:
                    plan = deletion.plan.without_trace()
                    await records.deletions.save_plan(deletion.id, plan)
                    if deletion.is_verified:
                        await self.write(replace(deletion, plan=plan))

    async def replay(self, *, even_finished: bool = False) -> Replayed:
        """Restore refusals and holds, then the deletions and merges that the records lack."""
        changes = await self._read_all(StandingChange, CHANGE_SUFFIX)
        entries = await self._read_all(DeletionEntry, DELETION_SUFFIX)
        async with self._database.read() as records:
            every = sorted([*changes, *await records.ledger_queue.waiting()], key=lambda c: c.at)
        latest = {(c.profile_id, c.name): c for c in every if c.name not in {DELETION, MERGE}}
        restored = [await self._restore(change) for change in latest.values()]
        merges = [change for change in every if change.name == MERGE]
        history: list[DeletionEntry | StandingChange] = [*entries, *merges]
        replayed, merged = [], 0
        # In order, since a deletion takes from both users only if it came after their merge.
        for entry in sorted(history, key=_made_at):
            if isinstance(entry, StandingChange):
                merged += await self._merge_again(entry)
            elif deletion := await self._reapply(entry, even_finished):
                replayed.append(deletion)
        fenced = [deletion for deletion in replayed if deletion.is_open]
        cancelled = len(replayed) - len(fenced)
        standing = sum(change.name != MERGE for change in changes)
        return Replayed(
            len(entries),
            standing,
            fenced,
            cancelled,
            sum(restored),
            len(merges),
            merged,
        )

    async def _read_all(self, kind: type[Stored], suffix: str) -> list[Stored]:
        paths = [path for path in await self.objects.list() if path.endswith(suffix)]
        return [kind.model_validate_json(await self._read(path, suffix)) for path in paths]

    async def _read(self, path: str, suffix: str) -> bytes:
        entry_id = path.rpartition("/")[2].removesuffix(suffix)
        try:
            return self._database.keyring.records.open(await self.objects.get(path), entry_id)
        except (InvalidTag, ValueError):
            message = f"The ledger's {path} is damaged, or belongs to another installation."
            raise SetupError("bad_ledger", message) from None

    async def _restore(self, change: StandingChange) -> bool:
        restore = _restore_hold if change.name == HOLD else _restore_consent
        async with self._database.write(lock=change.profile_id) as records:
            tenant = await records.tenants.get(change.tenant_id)
            is_merged_away = await records.merges.away_from(change.profile_id)
            if tenant is None or is_merged_away or not await restore(records, change):
                return False
            action = "hold.replayed" if change.name == HOLD else "consent.replayed"
            await records.audit.record(Actor(tenant, OPERATOR), action, change.profile_id)
        return True

    async def _merge_again(self, change: StandingChange) -> bool:
        async with self._database.write(lock=merge_lock(change.tenant_id)) as records:
            tenant = await records.tenants.get(change.tenant_id)
            from_id, into_id = change.state, await records.merges.resolve(change.profile_id)
            if tenant is None or from_id == into_id or await records.merges.away_from(from_id):
                return False
            source, target = await Side.lock(records, from_id), await Side.lock(records, into_id)
            actor = Actor(tenant, OPERATOR)
            merge = Merge(change.id, tenant.id, source.id, target.id, change.at)
            merge = await join(records, actor, merge, source, target)
            await records.merges.save(merge, send_at=now())
            await records.audit.record(actor, "merge.replayed", target.id, merge.id)
        return True

    async def _reapply(self, entry: DeletionEntry, even_finished: bool) -> Deletion | None:
        async with self._database.write(lock=entry.profile_id) as records:
            tenant = await records.tenants.get(entry.tenant_id)
            profile_id = await records.merges.follow(entry.profile_id)
            known = await records.deletions.get(entry.deletion_id)
            if tenant is None or (known and not _is_behind(known, entry, even_finished)):
                return None
            # Only the records know what a merge has since put beside the deletion's own data.
            plan = known.plan if known and known.plan.made_for else entry.plan
            deletion = Deletion(
                id=entry.deletion_id,
                tenant_id=entry.tenant_id,
                profile_id=profile_id,
                status=DeletionStatus.RUNNING,
                step=Step.FENCE,
                plan=plan.model_copy(update={"replayed": not entry.can_be_cancelled}),
                created_at=entry.created_at,
            )
            if entry.is_cancelled:
                # Stored even if it is not known, or a restored call would be heard to ask again.
                deletion = await lower_fence(records, known or replace(deletion, step=Step.HOLD))
            else:
                deletion = await raise_fence(records, deletion)
            await records.audit.record(
                Actor(tenant, OPERATOR), "deletion.replayed", profile_id, deletion.id
            )
        return deletion


def _made_at(entry: DeletionEntry | StandingChange) -> datetime:
    return entry.at if isinstance(entry, StandingChange) else entry.created_at


def _is_behind(known: Deletion, entry: DeletionEntry, even_finished: bool) -> bool:
    if entry.is_cancelled:
        return known.can_be_cancelled
    if known.status is DeletionStatus.DONE:
        return even_finished
    return not entry.can_be_cancelled


async def _restore_hold(records: Records, change: StandingChange) -> bool:
    if change.state == PLACED:
        return await place_hold(records, change.tenant_id, change.profile_id, change.at)
    since = await records.holds.since(change.profile_id)
    if since is None or since > change.at:
        return False
    await release_hold(records, change.profile_id)
    return True


async def _restore_consent(records: Records, change: StandingChange) -> bool:
    known = (await records.consents.of(change.profile_id)).by_name.get(change.name)
    # A yes only ends an earlier refusal. Restored in full, it could outlive an erasure.
    stance = Stance.UNSET if change.state == Stance.GRANTED else Stance(change.state)
    if known.since >= change.at if known else stance is Stance.UNSET:
        return False
    answer = StandingAnswer(stance, change.at)
    await records.consents.save(change.tenant_id, change.profile_id, change.name, answer)
    await records.profiles.advance(change.profile_id)
    return True
