"""A call may wait weeks for the model or a legal hold, so it waits without its secrets."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from callmemory.calls.call import LEGAL_HOLD, Call
from callmemory.calls.waiting import PROVIDER_FAULTS
from callmemory.errors import CallMemoryError, changed_meanwhile
from callmemory.records.database import Database
from callmemory.redaction import redact_turns
from callmemory.tenants.policy import Policy


@asynccontextmanager
async def redacted_if_left_waiting(
    database: Database, call: Call, policy: Policy
) -> AsyncIterator[None]:
    try:
        yield
    except CallMemoryError as error:
        if error.code in {*PROVIDER_FAULTS, LEGAL_HOLD}:
            await _redact_buffer(database, call, policy)
        raise


async def _redact_buffer(database: Database, call: Call, policy: Policy) -> None:
    """In place, where every deletion looks. Redacting it again later changes nothing."""
    async with database.read() as records:
        buffer = await records.turns.of(call)
    redacted = await asyncio.to_thread(redact_turns, list(buffer.values()), policy)
    altered = {i: turn for i, turn in zip(buffer, redacted, strict=True) if turn != buffer[i]}
    if not altered and not (call.details and call.details.intent):
        return
    async with database.write(lock=call.profile_id) as records:
        call = await records.calls.lock(call.ref)
        # Writing over a deletion's work would bring its words back.
        if await records.turns.of(call) != buffer:
            raise changed_meanwhile()
        if altered:
            await records.turns.rewrite(call, altered)
        await records.calls.save(call.with_details(intent=None))
