"""Prepare: the call's workflow settles who is calling, and chooses what to greet them with."""

import asyncio
from dataclasses import dataclass, replace

from callmemory.background import promptly
from callmemory.calls.call import Call, CallerStatus, CallStatus, Credential, Opening
from callmemory.calls.consent import Answers
from callmemory.calls.consent_changes import ConsentChanges
from callmemory.calls.lifecycle import Lifecycle
from callmemory.calls.outbox import Workflows
from callmemory.calls.repeats import Repeat
from callmemory.errors import ConflictError
from callmemory.identity.credentials import Refusal
from callmemory.identity.verifier import Verifier
from callmemory.recall.retrieval import Context, Recall, deadline_in
from callmemory.search.searcher import Searcher
from callmemory.settings import Settings
from callmemory.telemetry import metrics
from callmemory.tenants.tenant import Actor, Tenant

_WORKFLOW_SHARE = 0.75
"""Of a deadline. The rest is for doing the same steps here, should the workflow be late."""
_LEAST_SECONDS = 0.05
_WRITE_SECONDS = 5


@dataclass(frozen=True)
class Greeting:
    call: Call
    context: Context
    earns_token: bool = True


class Greetings:
    def __init__(
        self,
        settings: Settings,
        calls: Lifecycle,
        verifier: Verifier,
        consents: ConsentChanges,
        recall: Recall,
        searcher: Searcher,
        workflows: Workflows | None,
    ) -> None:
        self._settings = settings
        self._calls = calls
        self._verifier = verifier
        self._consents = consents
        self._recall = recall
        self._searcher = searcher
        self._workflows = workflows

    async def start(
        self,
        actor: Actor,
        opening: Opening,
        deadline_ms: int | None = None,
        idempotency_key: str | None = None,
    ) -> Greeting:
        """A repeated start earns only what its own credential earns."""
        deadline = self._deadline(deadline_ms)
        async with promptly(_WRITE_SECONDS):
            call, is_new = await self._calls.open(actor.tenant, opening, idempotency_key)
            if not is_new:
                call = await self._verifier.settle(call.ref)
                repeat = await self._calls.repeat_of(actor.tenant, call, opening)
                if repeat is Repeat.LAPSED:
                    return _for_nobody(call)
                if repeat is Repeat.ANYONE and not actor.is_platform:
                    return _for_nobody(await self._calls.retire_id(actor.tenant, call.ref))
        if not is_new:
            call = await self._consents.withdraw(actor, call, _newly_refused(call, opening))
        if call.status is not CallStatus.LIVE:
            return Greeting(call.with_details(guest_token=None), Context())
        greeting = await self._greet(actor.tenant, call, deadline, first=is_new)
        if call.turn_count and not (opening.arrival.guest_token or opening.started_at):
            # The token would open what has been said so far, perhaps to the line's next caller.
            return replace(greeting, call=greeting.call.with_details(guest_token=None))
        return greeting

    async def verify(
        self, tenant: Tenant, ref: str, credential: Credential, deadline_ms: int | None = None
    ) -> Greeting:
        """Raises `ForbiddenError` if the credential is refused. The call goes on as it was."""
        deadline = self._deadline(deadline_ms)
        async with promptly(_WRITE_SECONDS):
            call = await self._calls.present(ref, credential)
        if call.details is None:
            raise ConflictError("call_erased", "A deletion has erased this call.", field="call_id")
        greeting = await self._greet(tenant, call, deadline, first=False)
        if greeting.call.details and greeting.call.details.refusal:
            raise Refusal(greeting.call.details.refusal).as_error()
        return greeting

    def _deadline(self, deadline_ms: int | None) -> float:
        return deadline_in((deadline_ms or self._settings.prepare_deadline_ms) / 1000)

    async def _greet(self, tenant: Tenant, call: Call, deadline: float, *, first: bool) -> Greeting:
        seconds = _WORKFLOW_SHARE * (deadline - deadline_in(0))
        selection, has_index = None, False
        if self._workflows and seconds > 0:
            selection, has_index = await asyncio.gather(
                self._workflows.prepare(tenant, call, first=first, seconds=seconds),
                self._searcher.is_answering(min(seconds, self._settings.recall_deadline_ms / 1000)),
            )
        async with promptly(_WRITE_SECONDS):
            # Only a read, unless the workflow was late and has left the identity unchecked.
            call = await self._verifier.settle(call.ref)
        deadline = max(deadline, deadline_in(_LEAST_SECONDS))
        if selection:
            context = await self._recall.of_selection(tenant, call, selection, deadline)
        else:
            context = await self._recall.for_greeting(tenant, call, deadline)
        causes = {
            "workflow": selection is None,
            "retrieval": context.degraded or bool(selection and selection.degraded),
            "weaviate": not has_index,
        }
        for cause in filter(causes.get, causes):
            metrics.degraded_greetings.labels(cause).inc()
        context = replace(context, degraded=any(causes.values()))
        return Greeting(call, self._recall.served(context, "prepare", call.ref))


def _for_nobody(call: Call) -> Greeting:
    nobodys = replace(call, caller=CallerStatus.ANONYMOUS, profile_id=None, private=None)
    return Greeting(nobodys, Context(), earns_token=False)


def _newly_refused(call: Call, opening: Opening) -> Answers:
    """A refusal that the first start made too may have been taken back since."""
    first = (call.details and call.details.opening_answers) or opening.answers
    names = opening.answers.refusals.given.keys() - first.refusals.given.keys()
    return Answers(**dict.fromkeys(names, False))
