"""What every way in does that involves both the records and a workflow."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from callmemory.background import Background
from callmemory.calls.call import Call, CallStatus, Credential, Opening
from callmemory.calls.consent import Answers
from callmemory.calls.turn_buffer import NewTurn
from callmemory.deletion.erasure import Scope
from callmemory.deletion.planning import DeletionRequest, meant_by_forget_that
from callmemory.deletion.state import Deletion
from callmemory.errors import ConflictError, ForbiddenError, UnavailableError
from callmemory.identity.credentials import Refusal, user_of
from callmemory.recall.retrieval import Context, deadline_in
from callmemory.service import Service
from callmemory.tenants.tenant import Actor, Tenant
from gateway.dispatch import Dispatch

_TEMPORAL_SHARE = 0.75
"""Of a deadline. The rest is for doing the same steps here, should Temporal be late."""
_LEAST_SECONDS = 0.05
_WRITE_SECONDS = 5


@dataclass(frozen=True)
class Greeting:
    call: Call
    context: Context


class Desk:
    def __init__(self, service: Service, dispatch: Dispatch) -> None:
        self.service = service
        self._dispatch = dispatch
        self._background = Background()

    async def aclose(self) -> None:
        await self._background.close()

    async def open(
        self, actor: Actor, opening: Opening, deadline_ms: int | None = None
    ) -> Greeting:
        deadline = self._deadline(deadline_ms)
        async with promptly(_WRITE_SECONDS):
            call, is_new = await self.service.calls.open(actor.tenant, opening)
        if call.status is not CallStatus.LIVE:
            # An id that is used again may now stand for someone else, so it opens no memory.
            return Greeting(call.with_details(guest_token=None), Context())
        return await self._greet(actor.tenant, call, deadline, first=is_new)

    async def verify(
        self, actor: Actor, ref: str, credential: Credential, deadline_ms: int | None = None
    ) -> Greeting:
        """Raises `ForbiddenError` if the credential is refused. The call goes on as it was."""
        deadline = self._deadline(deadline_ms)
        async with promptly(_WRITE_SECONDS):
            call = await self.service.calls.present(ref, credential)
        if call.details is None:
            raise ConflictError("call_erased", "A deletion has erased this call.", field="call_id")
        greeting = await self._greet(actor.tenant, call, deadline, first=False)
        if greeting.call.details and greeting.call.details.refusal:
            raise _refused(Refusal(greeting.call.details.refusal))
        return greeting

    async def end(
        self, actor: Actor, ref: str, turns: Sequence[NewTurn] = (), resolved: bool | None = None
    ) -> Call:
        await self.service.read_log.flush_for(ref)
        call = await self.service.calls.end(ref, turns, resolved)
        self._dispatch.tell_call(actor.tenant, call)
        return call

    async def submit(
        self,
        actor: Actor,
        opening: Opening,
        turns: Sequence[NewTurn],
        resolved: bool | None = None,
        *,
        same_caller: bool = False,
    ) -> tuple[Call, bool]:
        """Take a whole call, and say whether it is news. A failed one is tried again.

        Without `same_caller`, one that names nobody joins the call of that id, whoever's it is.
        """
        credential = opening.arrival.credential
        if credential and isinstance(
            user := user_of(credential, actor.tenant.policy.identity), Refusal
        ):
            raise _refused(user)
        known = await self.service.calls.known(actor.tenant, opening, same_caller=same_caller)
        if known and opening.answers.refused & known.consent.classes:
            await self.change_consent(actor, known.ref, opening.answers)
        call, changed = await self.service.calls.submit(actor.tenant, opening, turns, resolved)
        if call.status is CallStatus.FAILED:
            call, changed = await self.service.calls.retry(call.ref), True
        if call.arrival:
            call = await self.service.verifier.settle(call.ref)
        self._dispatch.tell_call(actor.tenant, call)
        return call, changed

    async def retry(self, actor: Actor, ref: str) -> Call:
        call = await self.service.calls.retry(ref)
        self._dispatch.tell_call(actor.tenant, call)
        return call

    async def change_consent(
        self, actor: Actor, ref: str, answers: Answers, scope: Scope = Scope.CALL
    ) -> tuple[Call, Deletion | None]:
        """A withdrawal starts the deletion of that class, from this call or from the whole user."""
        before = await self.service.verifier.settle(ref)
        withdrawn = (
            answers.refused if scope is Scope.USER else answers.refused & before.consent.classes
        )
        deletion = None
        async with self.service.database.write(lock=before.profile_id) as records:
            call = await self.service.calls.record_answers(records, ref, answers)
            if withdrawn and call.profile_id:
                request = DeletionRequest(
                    profile_id=call.profile_id, scope=scope, classes=withdrawn, call_ref=ref
                )
                deletion = await self.service.deletions.begin_in(records, actor, request)
            await records.audit.record(actor, "consent.changed", call.profile_id, ref)
        if call.arrival:
            call = await self.service.verifier.settle(ref)
        if call.status is CallStatus.LIVE:
            self._dispatch.tell_consent(call, answers)
        if deletion:
            self._dispatch.tell_deletion(actor.tenant, deletion)
        return call, deletion

    async def forget_in_call(
        self, actor: Actor, ref: str, about: str | None, idempotency_key: str | None = None
    ) -> Deletion:
        """The call's own caller asks to forget a topic, or without one, what they last said."""
        as_sent = f"{ref} {about}"
        if earlier := await self.service.deletions.repeated(actor, idempotency_key, as_sent):
            return earlier
        call = await self.service.verifier.settle(ref)
        if call.profile_id is None:
            raise ConflictError("nothing_kept", "Nothing is kept of this caller.", field="call_id")
        if about is None:
            async with self.service.database.read() as records:
                about = meant_by_forget_that(list((await records.turns.of(call)).values()))
        request = DeletionRequest(
            profile_id=call.profile_id, scope=Scope.TOPIC, about=about, as_sent=as_sent
        )
        return await self.delete(actor, request, idempotency_key)

    async def delete(
        self, actor: Actor, request: DeletionRequest, idempotency_key: str | None = None
    ) -> Deletion:
        deletion = await self.service.deletions.begin(
            actor, request, idempotency_key=idempotency_key
        )
        if deletion.is_open:
            self._dispatch.tell_deletion(actor.tenant, deletion)
        return deletion

    async def cancel_deletion(self, actor: Actor, deletion_id: str) -> Deletion:
        deletion = await self.service.deletions.cancel(actor, deletion_id)
        self._dispatch.tell_deletion(actor.tenant, deletion)
        return deletion

    async def release_hold(self, actor: Actor, profile_id: str) -> None:
        for deletion in await self.service.deletions.release_hold(actor, profile_id):
            self._dispatch.tell_deletion(actor.tenant, deletion)

    def _deadline(self, deadline_ms: int | None) -> float:
        return deadline_in((deadline_ms or self.service.settings.prepare_deadline_ms) / 1000)

    async def _greet(self, tenant: Tenant, call: Call, deadline: float, *, first: bool) -> Greeting:
        recall = self.service.recall
        seconds = _TEMPORAL_SHARE * (deadline - deadline_in(0))
        self._background.start(self._get_ahead(tenant, call))
        selection, has_index = None, False
        if seconds > 0:
            index_seconds = min(seconds, self.service.settings.recall_deadline_ms / 1000)
            selection, has_index = await asyncio.gather(
                self._dispatch.select(tenant, call, first=first, seconds=seconds),
                self.service.searcher.is_answering(index_seconds),
            )
        async with promptly(_WRITE_SECONDS):
            # Only a read by now, for what may have changed meanwhile.
            call = await self.service.verifier.settle(call.ref)
        deadline = max(deadline, deadline_in(_LEAST_SECONDS))
        if selection:
            context = await recall.of_ids(tenant, call, selection.memory_ids, deadline)
        else:
            context = await recall.for_greeting(tenant, call, deadline)
        degraded = context.degraded or selection is None or selection.degraded or not has_index
        return Greeting(
            call, recall.served(replace(context, degraded=degraded), "prepare", call.ref)
        )

    async def _get_ahead(self, tenant: Tenant, call: Call) -> None:
        """While Temporal finds a worker, do what is safe to repeat, so that it is found done."""
        await asyncio.sleep(0)  # Lets the request to Temporal go out first.
        await self.service.recall.get_ready(tenant, await self.service.verifier.settle(call.ref))


@asynccontextmanager
async def promptly(seconds: float) -> AsyncIterator[None]:
    """For what cannot be answered without the records, yet must not leave a caller hanging."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise UnavailableError("database_late", "The database did not answer in time.") from None


def _refused(refusal: Refusal) -> ForbiddenError:
    return ForbiddenError(refusal, refusal.explanation, field="identity")
