"""Which memories each call was given, and how well that served it."""

from collections.abc import Sequence

from sqlalchemy import bindparam, insert, select

from callmemory.recall.serving import Measures, Outline, Serving
from callmemory.records.connection import AnyRow
from callmemory.records.store import Store
from callmemory.records.tables import call_measures, calls, servings
from callmemory.values import new_id

_ADD = insert(servings)
_OF_CALL = select(servings).where(servings.c.call_ref == bindparam("ref")).order_by(servings.c.at)


class Servings(Store):
    async def add(self, served: Sequence[Serving]) -> None:
        await self._run(_ADD, list(map(_row, served)))

    async def of(self, call_ref: str) -> list[Serving]:
        return [_serving(row) for row in await self._rows(_OF_CALL, ref=call_ref)]

    async def of_profile(self, profile_id: str) -> list[Serving]:
        theirs = servings.c.call_ref.in_(select(calls.c.id).filter_by(profile_id=profile_id))
        rows = await self._rows(select(servings).where(theirs).order_by(servings.c.at))
        return [_serving(row) for row in rows]

    async def save_measures(self, call_ref: str, measures: Measures) -> None:
        await self._upsert(call_measures, {"call_ref": call_ref, **vars(measures)})


def _row(serving: Serving) -> dict[str, object]:
    outline = serving.outline.model_dump(mode="json") if serving.outline else None
    return {**vars(serving), "id": new_id(), "outline": outline}


def _serving(row: AnyRow) -> Serving:
    outline = Outline.model_validate(row.outline) if row.outline else None
    return Serving(row.call_ref, row.memory_ids, row.degraded, outline, row.at)
