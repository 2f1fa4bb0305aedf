"""What is sealed under a call's key: the live turns, and the parts that follow from them."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import TypeVar

from pydantic import TypeAdapter
from sqlalchemy import bindparam, delete, select, update

from callmemory.background import in_thread_if
from callmemory.calls.call import Call, Draft, Metadata, Recording, Report, Transcript
from callmemory.calls.conversation import MANY_TURNS, Turn
from callmemory.records.store import Store
from callmemory.records.tables import call_parts, turns
from callmemory.values import now

Part = TypeVar("Part", Draft, Transcript, Report, Recording, Metadata)
PART_NAMES: dict[type, str] = {
    Draft: "draft",
    Transcript: "transcript",
    Report: "report",
    Recording: "recording",
    Metadata: "metadata",
}
_TURN: TypeAdapter[Turn] = TypeAdapter(Turn)
_TURNS_BACKWARDS = (
    select(turns.c.id, turns.c.sealed)
    .where(turns.c.call_ref == bindparam("ref"))
    .order_by(turns.c.position.desc())
)
_LATEST_TURNS = _TURNS_BACKWARDS.limit(bindparam("last"))
_CLEAR_TURNS = delete(turns).where(turns.c.call_ref == bindparam("ref"))
_IS_PART = (call_parts.c.call_ref == bindparam("ref"), call_parts.c.part == bindparam("name"))
_PART = select(call_parts).where(*_IS_PART)
_REMOVE_PART = delete(call_parts).where(*_IS_PART)


def encode_turn(turn: Turn) -> bytes:
    return _TURN.dump_json(turn)


class Turns(Store):
    """The buffer of a call that is not yet consolidated: unredacted, and keyed by hashed id."""

    async def add(self, call: Call, encoded: Mapping[str, bytes], first_position: int) -> set[str]:
        """Add those that are new, and name them."""
        if call.private is None or not encoded:
            return set()
        key = call.private.key

        def seal() -> list[dict[str, str | int | bytes]]:
            return [
                {"call_ref": call.ref, "id": i, "position": position, "sealed": key.seal(turn, i)}
                for position, (i, turn) in enumerate(encoded.items(), first_position)
            ]

        rows = await in_thread_if(len(encoded) > MANY_TURNS, seal)
        return set(await self._add_new(turns, *rows))

    async def renumber(self, ref: str, turn_ids: Sequence[str], first_position: int) -> None:
        one = update(turns).where(turns.c.call_ref == ref, turns.c.id == bindparam("turn_id"))
        numbered = enumerate(turn_ids, first_position)
        await self._run(one, [{"turn_id": i, "position": position} for position, i in numbered])

    async def rewrite(self, call: Call, changed: Mapping[str, Turn]) -> None:
        if call.private is None:
            return
        one = update(turns).where(turns.c.call_ref == call.ref, turns.c.id == bindparam("turn_id"))
        rows = [
            {"turn_id": turn_id, "sealed": call.private.key.seal(encode_turn(turn), turn_id)}
            for turn_id, turn in changed.items()
        ]
        await self._run(one, rows)

    async def of(self, call: Call, *, last: int | None = None) -> dict[str, Turn]:
        """In the order in which they were spoken."""
        if call.private is None:
            return {}
        key = call.private.key
        rows = await self._rows(
            _LATEST_TURNS if last else _TURNS_BACKWARDS, ref=call.ref, last=last
        )

        def unseal() -> dict[str, Turn]:
            return {r.id: _TURN.validate_json(key.open(r.sealed, r.id)) for r in reversed(rows)}

        return await in_thread_if(len(rows) > MANY_TURNS, unseal)

    async def clear(self, ref: str) -> None:
        await self._run(_CLEAR_TURNS, [{"ref": ref}])


class Parts(Store):
    """At most one of each kind for a call."""

    async def get(self, call: Call, kind: type[Part], since: datetime | None = None) -> Part | None:
        """None also if it was stored before `since`."""
        name = PART_NAMES[kind]
        row = await self._row(_PART, ref=call.ref, name=name)
        if row is None or call.private is None or (since and row.stored_at < since):
            return None
        return kind.model_validate_json(call.private.key.open(row.sealed, name))

    async def of_each(
        self, calls: Sequence[Call], kind: type[Part], since: datetime
    ) -> dict[str, Part]:
        """As `get`, by the ref of each call that has one."""
        name = PART_NAMES[kind]
        keys = {call.ref: call.private.key for call in calls if call.private}
        named = select(call_parts).filter_by(part=name)
        return {
            row.call_ref: kind.model_validate_json(keys[row.call_ref].open(row.sealed, name))
            for row in await self._rows_among(named, call_parts.c.call_ref, keys)
            if row.stored_at >= since
        }

    async def put(self, call: Call, part: Part) -> None:
        if sealed := _seal(call, part):
            row = {
                "call_ref": call.ref,
                "part": PART_NAMES[type(part)],
                "tenant_id": call.tenant_id,
            }
            await self._upsert(call_parts, {**row, "sealed": sealed, "stored_at": now()})

    async def rewrite(self, call: Call, part: Part) -> None:
        """Change it without restarting its retention."""
        one = update(call_parts).filter_by(call_ref=call.ref, part=PART_NAMES[type(part)])
        await self._run(one.values(sealed=_seal(call, part)))

    async def remove(self, ref: str, kind: type) -> None:
        await self._run(_REMOVE_PART, [{"ref": ref, "name": PART_NAMES[kind]}])


def _seal(call: Call, part: Part) -> bytes | None:
    plain = part.model_dump_json().encode()
    return call.private.key.seal(plain, PART_NAMES[type(part)]) if call.private else None
