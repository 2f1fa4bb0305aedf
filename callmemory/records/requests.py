"""Idempotency keys of direct writes, with the ids that each write produced."""

from collections.abc import Sequence

from sqlalchemy import insert, select

from callmemory.errors import ConflictError
from callmemory.records.store import Store
from callmemory.records.tables import requests
from callmemory.values import now


def key_reused() -> ConflictError:
    message = "This Idempotency-Key was already used for a different request."
    return ConflictError("idempotency_key_reused", message, field="Idempotency-Key")


class Requests(Store):
    async def result(self, request_id: str, fingerprint: str) -> list[str] | None:
        row = await self._row(select(requests).filter_by(id=request_id))
        if row and row.fingerprint != fingerprint:
            raise key_reused()
        return list(row.result_ids) if row else None

    async def add(self, request_id: str, fingerprint: str, result_ids: Sequence[str]) -> None:
        row = {"id": request_id, "fingerprint": fingerprint, "result_ids": list(result_ids)}
        await self._run(insert(requests).values(**row, created_at=now()))
