"""Calls that arrive whole: an import, or a hosted platform's transcript."""

from collections.abc import Sequence

from callmemory.calls.call import Call, CallStatus, Opening
from callmemory.calls.consent_changes import ConsentChanges
from callmemory.calls.lifecycle import Lifecycle
from callmemory.calls.outbox import Outbox
from callmemory.calls.turn_buffer import NewTurn
from callmemory.identity.credentials import Refusal, user_of
from callmemory.identity.verifier import Verifier
from callmemory.tenants.tenant import Actor


class Imports:
    def __init__(
        self, calls: Lifecycle, verifier: Verifier, consents: ConsentChanges, outbox: Outbox
    ) -> None:
        self._calls = calls
        self._verifier = verifier
        self._consents = consents
        self._outbox = outbox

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
        tenant, credential = actor.tenant, opening.arrival.credential
        if credential and isinstance(user := user_of(credential, tenant.policy.identity), Refusal):
            raise user.as_error()
        known = await self._calls.known(tenant, opening, same_caller=same_caller)
        if known and opening.answers.refused & known.consent.classes:
            await self._consents.change(actor, known.ref, opening.answers.refusals)
        call, changed = await self._calls.store_whole(tenant, opening, turns, resolved)
        if call.arrival:
            call = await self._verifier.settle(call.ref)
        if call.status is CallStatus.FAILED:
            return await self._calls.retry(tenant, call.ref), True
        self._outbox.send_call(tenant, call)
        return call, changed
