"""A call that fails may wait for weeks, or under a legal hold for years, so it waits redacted."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from callmemory.calls.call import CallStatus
from callmemory.errors import changed_meanwhile
from callmemory.records.database import Database
from callmemory.redaction import redact_turns
from callmemory.tenants.access import Access


@asynccontextmanager
async def redacted_on_failure(database: Database, access: Access, ref: str) -> AsyncIterator[None]:
    async with AsyncExitStack() as on_failure:
        on_failure.push_async_callback(_redact_buffer, database, access, ref)
        yield
        on_failure.pop_all()


async def _redact_buffer(database: Database, access: Access, ref: str) -> None:
    """In place, where every deletion looks. Redacting it again later changes nothing."""
    async with database.read() as records:
        call = await records.calls.require(ref)
        if call.status is not CallStatus.CONSOLIDATING:
            return
        buffer = await records.turns.of(call)
    policy = (await access.tenant(call.tenant_id)).policy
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
