"""Calls that arrive whole: an import, or a hosted platform's transcript."""

import asyncio
from collections.abc import Sequence

from callmemory.calls.call import Call, CallStatus, Opening
from callmemory.calls.consent import Consent
from callmemory.calls.consent_changes import ConsentChanges
from callmemory.calls.conversation import Turn
from callmemory.calls.lifecycle import Lifecycle
from callmemory.calls.outbox import Outbox
from callmemory.calls.turn_buffer import NewTurn
from callmemory.deletion.erasure import Erasure, Scope
from callmemory.errors import InvalidError
from callmemory.identity.credentials import Refusal, user_of
from callmemory.identity.verifier import Verifier
from callmemory.records.database import Database
from callmemory.tenants.tenant import Actor, Tenant
from callmemory.values import now


class Imports:
    def __init__(
        self,
        database: Database,
        calls: Lifecycle,
        verifier: Verifier,
        consents: ConsentChanges,
        outbox: Outbox,
    ) -> None:
        self._database = database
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
        if known:
            await self._consents.withdraw(actor, known, opening.answers)
        elif opening.started_at is None and not actor.is_platform:
            await self._require_date_makes_no_difference(tenant, opening, turns)
        call, changed = await self._calls.store_whole(tenant, opening, turns, resolved)
        if call.arrival:
            call = await self._verifier.settle(call.ref)
        if call.status is CallStatus.FAILED:
            return await self._calls.retry(tenant, call.ref), True
        self._outbox.send_call(tenant, call)
        return call, changed

    async def _require_date_makes_no_difference(
        self, tenant: Tenant, opening: Opening, turns: Sequence[NewTurn]
    ) -> None:
        """An undated call counts as beginning now, which would carry it past every deletion."""
        if (profile_id := await self._verifier.profile_for(tenant, opening.arrival)) is None:
            return
        async with self._database.read() as records:
            erasures = await records.deletions.in_force(profile_id)
            standing = await records.consents.of(profile_id)
        assumed = tenant.policy.consent.rule_for(opening.jurisdiction).assumed
        consent = assumed.after(opening.answers).after(standing.deciding(opening.answers))
        said = [new.turn for new in turns]
        is_covered = await asyncio.to_thread(
            lambda: any(_would_take(erasure, consent, said) for erasure in erasures)
        )
        if is_covered or standing.lifted_by(opening.answers, now()):
            message = (
                "This caller has had data deleted, or has refused consent. "
                "Give the call's date as started_at, which shows whether it came before that."
            )
            raise InvalidError("date_needed", message, field="started_at")


def _would_take(erasure: Erasure, consent: Consent, turns: Sequence[Turn]) -> bool:
    """Whether it would take anything of such a call that began before it."""
    if erasure.scope is Scope.USER:
        return erasure.is_of_whole_user or bool(erasure.classes & consent.classes)
    return bool(consent.classes and erasure.trace and erasure.trace.came_up_in(turns))
