"""Adding turns to a call: each once, in order, and within the call's limits."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from callmemory import limits
from callmemory.calls.call import Call
from callmemory.calls.conversation import Turn
from callmemory.crypto import Keyring
from callmemory.errors import InvalidError
from callmemory.records.call_content import encode_turn
from callmemory.records.database import Records
from callmemory.records.requests import key_reused
from callmemory.values import new_id


@dataclass(frozen=True)
class NewTurn:
    turn: Turn
    id: str | None = None
    cuts_earlier: bool = False
    """It is what was heard of an interrupted turn, and replaces one of the same id."""
    named_by_request: bool = False
    """Its id comes from an idempotency key, so a different turn of that id is a mistake."""


class Batch:
    """One request's turns, made ready before the transaction that stores them."""

    def __init__(self, keyring: Keyring, ref: str, turns: Sequence[NewTurn]) -> None:
        self.as_sent = [encode_turn(new.turn) for new in turns]
        self._ref = ref
        self._encoded: dict[str, bytes] = {}
        self._cuts: dict[str, Turn] = {}
        self._named_by_request: dict[str, Turn] = {}
        for new, encoded in zip(turns, self.as_sent, strict=True):
            turn_id = keyring.fingerprint("turn", ref, new.id) if new.id else new_id()
            if new.named_by_request:
                self._named_by_request[turn_id] = new.turn
            if new.cuts_earlier:
                self._cuts[turn_id] = new.turn
            if new.cuts_earlier or turn_id not in self._encoded:
                self._encoded[turn_id] = encoded

    async def append(self, records: Records) -> tuple[Call, int]:
        """The call, locked, and how many of the turns were new to it."""
        ref, encoded = self._ref, self._encoded
        call = await records.calls.grow(ref, len(encoded), sum(map(len, encoded.values())))
        first_position = call.turn_count - len(encoded)
        added = await records.turns.add(call, encoded, first_position)
        if repeats := encoded.keys() - added:
            if repeats & self._named_by_request.keys():
                await self._require_as_stored(records, call)
            await records.turns.rewrite(
                call, {i: self._cuts[i] for i in repeats & self._cuts.keys()}
            )
            await records.turns.renumber(ref, [i for i in encoded if i in added], first_position)
            call = await records.calls.grow(
                ref, -len(repeats), -sum(len(encoded[i]) for i in repeats)
            )
        if call.turn_count > limits.TURNS_PER_CALL or call.byte_count > limits.CALL_BYTES:
            most = f"{limits.TURNS_PER_CALL:,} turns and {limits.CALL_BYTES // 2**20} MiB"
            raise InvalidError("call_too_long", f"A call holds at most {most}.", field="turns")
        return call, len(added)

    async def _require_as_stored(self, records: Records, call: Call) -> None:
        stored = await records.turns.of(call)
        sent = self._named_by_request
        # A deletion may since have cut words out of what was stored.
        left: Mapping[str, Turn] = stored | sent
        for erasure in await records.deletions.in_force(call.profile_id):
            left = await asyncio.to_thread(erasure.buffer, call, left)
        if any(stored[i] not in (sent[i], left.get(i)) for i in stored.keys() & sent.keys()):
            raise key_reused()
