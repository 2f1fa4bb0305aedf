"""Which memories each call was given, and how well that served it."""

from collections.abc import Sequence

from sqlalchemy import bindparam, insert, select

from callmemory.recall.serving import Measures, Serving
from callmemory.records.store import Store
from callmemory.records.tables import call_measures, servings
from callmemory.values import new_id

_ADD = insert(servings)
_OF_CALL = select(servings).where(servings.c.call_ref == bindparam("ref")).order_by(servings.c.at)


class Servings(Store):
    async def add(self, served: Sequence[Serving]) -> None:
        await self._run(_ADD, [{"id": new_id(), **vars(one)} for one in served])

    async def of(self, call_ref: str) -> list[Serving]:
        rows = await self._rows(_OF_CALL, ref=call_ref)
        return [Serving(row.call_ref, row.memory_ids, row.degraded, row.at) for row in rows]

    async def save_measures(self, call_ref: str, measures: Measures) -> None:
        await self._upsert(call_measures, {"call_ref": call_ref, **vars(measures)})
