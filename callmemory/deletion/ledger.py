"""Finished deletions, kept outside the database, so that restoring a backup cannot undo them."""

from dataclasses import replace
from datetime import datetime

from cryptography.exceptions import InvalidTag

from callmemory.deletion.requests import raise_fence
from callmemory.deletion.state import Deletion, DeletionStatus, Plan, Step
from callmemory.errors import SetupError
from callmemory.objects.store import Objects
from callmemory.records.database import Database
from callmemory.settings import Settings
from callmemory.tenants.access import OPERATOR
from callmemory.tenants.tenant import Actor
from callmemory.values import Value

_SUFFIX = ".deletion"


class _Entry(Value):
    """Stored, so fields are only ever added."""

    deletion_id: str
    tenant_id: str
    profile_id: str
    created_at: datetime
    plan: Plan


def ledger_location(settings: Settings) -> str:
    return settings.ledger_url or str(settings.in_data("ledger", instead_of="LEDGER_URL"))


class Ledger:
    def __init__(self, database: Database, objects: Objects) -> None:
        self._database = database
        self.objects = objects

    async def write(self, deletion: Deletion) -> None:
        entry = _Entry(
            deletion_id=deletion.id,
            tenant_id=deletion.tenant_id,
            profile_id=deletion.profile_id,
            created_at=deletion.created_at,
            plan=deletion.plan.model_copy(update={"workflow_id": None}),
        )
        sealed = self._database.keyring.records.seal(entry.model_dump_json().encode(), deletion.id)
        await self.objects.put(f"{deletion.id}{_SUFFIX}", sealed)

    async def drop_traces(self, profile_id: str, *, until: datetime) -> None:
        """Even hashed words go with their caller, from the ledger and from the records."""
        async with self._database.write(lock=profile_id) as records:
            for deletion in await records.deletions.of_profile(profile_id):
                erasure = deletion.plan.erasure
                is_spent = deletion.is_verified or not deletion.is_open
                if erasure.trace and is_spent and erasure.cutoff <= until:
                    bare = erasure.model_copy(update={"trace": None})
                    plan = deletion.plan.model_copy(update={"erasure": bare})
                    await records.deletions.save_plan(deletion.id, plan)
                    if deletion.is_verified:
                        await self.write(replace(deletion, plan=plan))

    async def replay(self, *, even_finished: bool = False) -> tuple[int, list[Deletion]]:
        """Fence what the records no longer show as deleted. Gives the ledger's size, and those."""
        paths = [path for path in await self.objects.list() if path.endswith(_SUFFIX)]
        entries = sorted(
            [await self._read(path) for path in paths], key=lambda entry: entry.created_at
        )
        replayed = [await self._reopen(entry, even_finished) for entry in entries]
        return len(entries), [deletion for deletion in replayed if deletion]

    async def _read(self, path: str) -> _Entry:
        deletion_id = path.rpartition("/")[2].removesuffix(_SUFFIX)
        try:
            plain = self._database.keyring.records.open(await self.objects.get(path), deletion_id)
        except (InvalidTag, ValueError):
            message = f"The ledger's {path} is damaged, or belongs to another installation."
            raise SetupError("bad_ledger", message) from None
        return _Entry.model_validate_json(plain)

    async def _reopen(self, entry: _Entry, even_finished: bool) -> Deletion | None:
        async with self._database.write(lock=entry.profile_id) as records:
            tenant = await records.tenants.get(entry.tenant_id)
            known = await records.deletions.get(entry.deletion_id)
            if tenant is None or (
                known and known.status is DeletionStatus.DONE and not even_finished
            ):
                return None
            deletion = Deletion(
                id=entry.deletion_id,
                tenant_id=entry.tenant_id,
                profile_id=entry.profile_id,
                status=DeletionStatus.RUNNING,
                step=Step.FENCE,
                plan=entry.plan.model_copy(update={"replayed": True}),
                created_at=entry.created_at,
            )
            deletion = await raise_fence(records, deletion)
            await records.audit.record(
                Actor(tenant, OPERATOR), "deletion.replayed", entry.profile_id, deletion.id
            )
        return deletion
