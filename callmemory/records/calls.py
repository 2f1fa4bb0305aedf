"""The row of each call."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam, delete, select, union, update

from callmemory.calls.call import Call, CallDetails, CallerStatus, CallStatus, Draft, PrivatePart
from callmemory.errors import NotFoundError
from callmemory.records.call_content import PART_NAMES
from callmemory.records.connection import AnyRow
from callmemory.records.outbox import Outbox
from callmemory.records.tables import call_measures, call_parts, calls, servings, turns
from callmemory.values import now

_PLAIN_FIELDS = [field.name for field in fields(Call) if field.name not in {"ref", "private"}]
_BY_REF = select(calls).where(calls.c.id == bindparam("ref"))
_BY_REF_LOCKED = _BY_REF.with_for_update()
_CHANGE = update(calls).where(calls.c.id == bindparam("ref"))
_GROW = _CHANGE.values(
    active_at=bindparam("at"),
    turn_count=calls.c.turn_count + bindparam("more_turns"),
    byte_count=calls.c.byte_count + bindparam("more_bytes"),
).returning(calls)
_REMOVE_UNFINISHED = (
    delete(turns).filter_by(call_ref=bindparam("ref")),
    delete(call_parts).filter_by(call_ref=bindparam("ref"), part=PART_NAMES[Draft]),
)


def unknown_call() -> NotFoundError:
    return NotFoundError("unknown_call", "There is no such call.", field="call_id")


class Calls(Outbox):
    async def get(self, ref: str) -> Call | None:
        row = await self._row(_BY_REF, ref=ref)
        return self._call(row) if row else None

    async def require(self, ref: str) -> Call:
        return self._known(await self._row(_BY_REF, ref=ref))

    async def lock(self, ref: str) -> Call:
        """Get it, and keep other writers out until the transaction ends."""
        return self._known(await self._row(_BY_REF_LOCKED, ref=ref))

    async def grow(self, ref: str, turn_count: int, byte_count: int) -> Call:
        """Lock it and count new turns, in one statement."""
        growth = {"more_turns": turn_count, "more_bytes": byte_count}
        return self._known(await self._row(_GROW, ref=ref, at=now(), **growth))

    async def among(self, refs: Iterable[str]) -> list[Call]:
        return [self._call(row) for row in await self._rows_among(select(calls), calls.c.id, refs)]

    async def of_profile(self, profile_id: str) -> list[Call]:
        newest = select(calls).filter_by(profile_id=profile_id).order_by(calls.c.created_at.desc())
        return [self._call(row) for row in await self._rows(newest)]

    async def add(self, call: Call, *, send_at: datetime) -> bool:
        """False if it was there already."""
        row = {"id": call.ref, "send_at": send_at, **self._columns(call)}
        return bool(await self._add_new(calls, row))

    async def save(self, call: Call, **outbox: datetime | None) -> Call:
        """Write back a call that this transaction has locked, with `send_at` if it is given."""
        await self._run(_CHANGE, [{"ref": call.ref, **self._columns(call), **outbox}])
        return call

    async def erase(self, call: Call) -> Call:
        """Leave only a stub, without key or owner, by which a repeat of the call is recognised."""
        await self._remove_content(call.ref)
        return await self.save(
            replace(call, private=None, profile_id=None, turn_count=0, byte_count=0)
        )

    async def finish(self, call: Call) -> None:
        """Save a call that needs no more work, without its unredacted turns, intent or draft."""
        for removal in _REMOVE_UNFINISHED:
            await self._run(removal, [{"ref": call.ref}])
        await self.save(call.with_details(intent=None), send_at=None)

    async def has_content(self, ref: str) -> bool:
        """Rows, whether or not a key could still open them."""
        either = union(*(select(t.c.call_ref).filter_by(call_ref=ref) for t in (turns, call_parts)))
        return bool(await self._column(either))

    async def remove(self, ref: str) -> None:
        await self._remove_content(ref)
        await self._run(delete(call_measures).where(call_measures.c.call_ref == ref))
        await self._run(delete(calls).where(calls.c.id == ref))

    async def take_due(self, again_at: datetime, limit: int) -> list[Call]:
        return await self._take_due(calls, self._call, again_at, limit)

    async def postpone(self, heard: Sequence[Call], taken: datetime, until: datetime) -> None:
        await self._postpone(calls, [call.ref for call in heard], taken, until)

    async def _remove_content(self, ref: str) -> None:
        for table in (turns, call_parts, servings):
            await self._run(delete(table).where(table.c.call_ref == ref))

    def _columns(self, call: Call) -> dict[str, Any]:
        columns = {name: getattr(call, name) for name in _PLAIN_FIELDS}
        if call.private is None:
            return {**columns, "wrapped_key": None, "sealed": None}
        key, details = call.private.key, call.private.details
        return {
            **columns,
            "wrapped_key": self._keyring.master.wrap(key, call.ref),
            "sealed": key.seal(details.model_dump_json().encode(), call.ref),
        }

    def _known(self, row: AnyRow | None) -> Call:
        if row is None:
            raise unknown_call()
        return self._call(row)

    def _call(self, row: AnyRow) -> Call:
        private = None
        if row.wrapped_key is not None:
            key = self._keyring.master.unwrap(row.wrapped_key, row.id)
            private = PrivatePart(
                key, CallDetails.model_validate_json(key.open(row.sealed, row.id))
            )
        plain = {name: getattr(row, name) for name in _PLAIN_FIELDS}
        plain |= {"caller": CallerStatus(row.caller), "status": CallStatus(row.status)}
        return Call(ref=row.id, private=private, **plain)
