"""A caller's own request to forget, passed on by the agent during a call."""

from collections.abc import Sequence

from callmemory.deletion.erasure import Scope
from callmemory.deletion.planning import DeletionRequest, meant_by_forget_that
from callmemory.deletion.requests import DeletionRequests
from callmemory.deletion.state import Deletion
from callmemory.errors import ConflictError
from callmemory.identity.verifier import Verifier
from callmemory.memories.memory import Memory
from callmemory.records.database import Database
from callmemory.tenants.tenant import Actor


class InCallForgetting:
    def __init__(self, database: Database, verifier: Verifier, deletions: DeletionRequests) -> None:
        self._database = database
        self._verifier = verifier
        self._deletions = deletions

    async def forget(
        self,
        actor: Actor,
        ref: str,
        about: str | None,
        idempotency_key: str | None = None,
        memory_ids: Sequence[str] = (),
    ) -> Deletion:
        """Forget a topic, some memories or, without either, what the caller last said."""
        as_sent = " ".join([ref, str(about), *memory_ids])
        if earlier := await self._deletions.repeated(actor, idempotency_key, as_sent):
            return earlier
        call = await self._verifier.settle(ref)
        call.require_live(or_idle=actor.is_platform)
        if call.profile_id is None:
            raise ConflictError("nothing_kept", "Nothing is kept of this caller.", field="call_id")
        if about is None and not memory_ids:
            async with self._database.read() as records:
                about = meant_by_forget_that(list((await records.turns.of(call)).values()))
        request = DeletionRequest(
            profile_id=call.profile_id,
            scope=Scope.MEMORIES if memory_ids and about is None else Scope.TOPIC,
            about=about,
            memory_ids=tuple(memory_ids),
            as_sent=as_sent,
            passed_on_from=ref,
        )
        return await self._deletions.begin(actor, request, idempotency_key)

    async def candidates(self, actor: Actor, ref: str, deletion: Deletion) -> list[Memory]:
        """For the agent to ask about, if this call may recall."""
        async with self._database.read() as records:
            call = await records.calls.require(ref)
        if call.ended_at or not call.consent.memory or call.profile_id != deletion.profile_id:
            return []
        candidates = await self._deletions.candidates(actor, deletion)
        return [memory for memory in candidates if memory.is_current_fact]
