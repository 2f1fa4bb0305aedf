"""Deletions. Their rows outlive what they destroy, so that it cannot come back."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from sqlalchemy import bindparam, or_, select, update

from callmemory.deletion.erasure import Erasure
from callmemory.deletion.state import OPEN_STATUSES, Deletion, DeletionStatus, Plan, Step
from callmemory.records.connection import AnyRow
from callmemory.records.outbox import Outbox
from callmemory.records.tables import deletions

_OF_PROFILE = (
    select(deletions)
    .where(deletions.c.profile_id == bindparam("profile_id"))
    .order_by(deletions.c.created_at)
)
_IS_OPEN = or_(*(deletions.c.status == status for status in OPEN_STATUSES))
_OPEN_OF_PROFILE = _OF_PROFILE.where(_IS_OPEN)


class Deletions(Outbox):
    async def get(self, deletion_id: str) -> Deletion | None:
        row = await self._row(select(deletions).where(deletions.c.id == deletion_id))
        return self._deletion(row) if row else None

    async def among(self, deletion_ids: Iterable[str]) -> list[Deletion]:
        rows = await self._rows_among(select(deletions), deletions.c.id, deletion_ids)
        return [self._deletion(row) for row in rows]

    async def of_profile(self, profile_id: str) -> list[Deletion]:
        return [self._deletion(r) for r in await self._rows(_OF_PROFILE, profile_id=profile_id)]

    async def fences(self, profile_id: str | None) -> list[Erasure]:
        """What must be hidden because it may not have been destroyed yet."""
        rows = await self._rows(_OPEN_OF_PROFILE, profile_id=profile_id)
        return [self._deletion(row).plan.erasure for row in rows]

    async def fences_of(self, profile_ids: Iterable[str]) -> dict[str, list[Erasure]]:
        fences: dict[str, list[Erasure]] = {profile_id: [] for profile_id in profile_ids}
        still_open = select(deletions).where(_IS_OPEN).order_by(deletions.c.created_at)
        for row in await self._rows_among(still_open, deletions.c.profile_id, fences):
            fences[row.profile_id].append(self._deletion(row).plan.erasure)
        return fences

    async def in_force(self, profile_id: str | None) -> list[Erasure]:
        """What a write has to respect: the finished deletions as well as the open ones."""
        every = await self.of_profile(profile_id) if profile_id else []
        return [d.plan.erasure for d in every if d.status is not DeletionStatus.CANCELLED]

    async def save(self, deletion: Deletion, *, send_at: datetime | None) -> Deletion:
        plan = deletion.plan.model_dump_json().encode()
        await self._upsert(
            deletions,
            {
                "id": deletion.id,
                "tenant_id": deletion.tenant_id,
                "profile_id": deletion.profile_id,
                "status": deletion.status,
                "step": deletion.step,
                "sealed": self._keyring.records.seal(plan, deletion.id),
                "receipt": deletion.receipt,
                "created_at": deletion.created_at,
                "send_at": send_at,
            },
        )
        return deletion

    async def save_plan(self, deletion_id: str, plan: Plan) -> None:
        sealed = self._keyring.records.seal(plan.model_dump_json().encode(), deletion_id)
        await self._run(update(deletions).filter_by(id=deletion_id).values(sealed=sealed))

    async def mark_step(self, deletion_id: str, step: Step) -> None:
        running = update(deletions).filter_by(id=deletion_id, status=DeletionStatus.RUNNING)
        await self._run(running.values(step=step))

    async def take_due(self, again_at: datetime, limit: int) -> list[Deletion]:
        return await self._take_due(deletions, self._deletion, again_at, limit)

    async def postpone(self, heard: Sequence[Deletion], taken: datetime, until: datetime) -> None:
        await self._postpone(deletions, [deletion.id for deletion in heard], taken, until)

    def _deletion(self, row: AnyRow) -> Deletion:
        return Deletion(
            id=row.id,
            tenant_id=row.tenant_id,
            profile_id=row.profile_id,
            status=DeletionStatus(row.status),
            step=Step(row.step),
            plan=Plan.model_validate_json(self._keyring.records.open(row.sealed, row.id)),
            created_at=row.created_at,
            receipt=row.receipt,
        )
