"""Deletions that a caller asked for aloud, begun as their call is consolidated."""

import asyncio
from collections.abc import Sequence
from datetime import datetime, timedelta

from callmemory.calls.call import Call
from callmemory.calls.conversation import Turn
from callmemory.deletion.erasure import ALL_CLASSES, Erasure, Scope
from callmemory.deletion.planning import DeletionRequest
from callmemory.deletion.requests import DeletionRequests
from callmemory.deletion.spoken_refusal import refuse_everything
from callmemory.deletion.state import Deletion, DeletionStatus, Spoken
from callmemory.deletion.terms import topic_words
from callmemory.extraction.port import Meaning, SpokenRequest
from callmemory.extraction.spoken_requests import requests_in
from callmemory.memories.memory import DataClass
from callmemory.records.database import Database
from callmemory.redaction import redact_turns
from callmemory.tenants.policy import Policy
from callmemory.tenants.tenant import Actor, Tenant
from callmemory.values import now

_ACTOR = "speech"
_MOST_TOPICS = 20
_OF_THE_CALL = {
    Meaning.NO_TRANSCRIPT: frozenset({DataClass.TRANSCRIPT, DataClass.AUDIO}),
    Meaning.NO_RECORDING: frozenset({DataClass.AUDIO}),
}
"""What each takes of the call in which it is said, the widest first."""


class SpokenDeletions:
    """Both methods are safe to repeat: a request begins one deletion, even if it is cancelled."""

    def __init__(self, database: Database, deletions: DeletionRequests) -> None:
        self._database = database
        self._deletions = deletions

    async def honour_recognised(self, tenant: Tenant, call: Call) -> None:
        """Those that code finds. It needs no consent, since the call is shown to no model."""
        async with self._database.read() as records:
            turns = list((await records.turns.of(call)).values())
        earlier = await self._earlier(call)
        erasures = [d.plan.erasure for d in earlier if not d.is_pending_from(call)]
        requests = await asyncio.to_thread(_recognised, call, turns, erasures, tenant.policy)
        await self._honour(Actor(tenant, _ACTOR), call, requests, earlier)

    async def honour_proposed(
        self, tenant: Tenant, call: Call, requests: Sequence[SpokenRequest]
    ) -> bool:
        """Those that an extractor found in other turns. Whether any deletion began."""
        earlier = await self._earlier(call)
        spoken = filter(None, (deletion.plan.spoken for deletion in earlier))
        honoured = {each.turn for each in spoken if each.call_ref == call.ref}
        fresh = [request for request in requests if request.turn not in honoured]
        return await self._honour(Actor(tenant, _ACTOR), call, fresh, earlier)

    async def _earlier(self, call: Call) -> list[Deletion]:
        async with self._database.read() as records:
            every = await records.deletions.of_profile(call.profile_id) if call.profile_id else []
        return [deletion for deletion in every if deletion.status is not DeletionStatus.CANCELLED]

    async def _honour(
        self,
        actor: Actor,
        call: Call,
        requests: Sequence[SpokenRequest],
        earlier: Sequence[Deletion],
    ) -> bool:
        if call.profile_id is None or not requests:
            return False
        served = [deletion.plan.erasure for deletion in earlier if _was_made_in(call, deletion)]
        began, first_id = False, await self._first_profile(call, call.profile_id)
        for request in [*_widest(requests), *_of_the_call(call, requests)]:
            as_heard = _deletion_request(actor, call.profile_id, first_id, call, request)
            for asked in await self._within_the_speakers_own(call, as_heard):
                if await self._deletions.repeated(actor, asked.as_asked, asked.as_asked):
                    continue
                if await self._adds_to(served, actor, request, asked):
                    await self._begin(actor, call, asked)
                    began = True
        return began

    async def _within_the_speakers_own(
        self, call: Call, asked: DeletionRequest
    ) -> list[DeletionRequest]:
        """Only the holder's "everything about me" is the account. Anyone else's is their part."""
        if asked.scope is not Scope.USER or asked.spoken is None:
            return [asked]
        ids = await self._deletions.part_of_another(asked.profile_id, call.ref, asked.spoken.turn)
        if ids is None:
            return [asked]
        if call.details and call.details.refused_by_another and not call.consent.classes:
            return []  # The agent's tool has passed it on.
        asked = asked.model_copy(
            update={"spoken": asked.spoken.model_copy(update={"stops": False})}
        )
        # It keeps `as_sent`, so that a retry finds it when the person is no longer known.
        of_memories = asked.model_copy(update={"scope": Scope.MEMORIES, "memory_ids": ids})
        of_call = asked.model_copy(
            update={"scope": Scope.CALL, "call_ref": call.ref, "as_sent": f"{asked.as_sent} call"}
        )
        return [of_memories, of_call] if ids else [of_call]

    async def _first_profile(self, call: Call, profile_id: str) -> str:
        """Whose call it was when its requests were first heard, which a merge must not change."""
        async with self._database.read() as records:
            every = await records.deletions.of_profile(profile_id)
        heard = (d for d in every if d.plan.spoken and d.plan.spoken.call_ref == call.ref)
        return next((deletion.made_for for deletion in heard), profile_id)

    async def _adds_to(
        self,
        served: Sequence[Erasure],
        actor: Actor,
        request: SpokenRequest,
        asked: DeletionRequest,
    ) -> bool:
        """False if the backend has passed the same request on, perhaps in other words."""
        if asked.scope is Scope.CALL:
            return True  # A withdrawal would have left the call no consent to refuse.
        if request.is_of_everything:
            needed = {DataClass.MEMORY} if request.means is Meaning.STOP else ALL_CLASSES
            return not any(e.scope is Scope.USER and e.classes >= needed for e in served)
        if not any(erasure.is_of_facts for erasure in served):
            return True
        # With its subject cut out of the call, "that" would point at something else.
        if request.means is Meaning.FORGET_THAT:
            return False
        return bool((await self._deletions.preview(actor, asked)).listing.effects.removed)

    async def _begin(self, actor: Actor, call: Call, asked: DeletionRequest) -> None:
        # The refusal goes first, since the deletion may destroy the turns that a retry would read.
        if asked.spoken and asked.spoken.stops:
            async with self._database.write(lock=asked.profile_id) as records:
                before = await refuse_everything(records, actor, asked.profile_id, call)
            spoken = asked.spoken.model_copy(update={"consent_before": before})
            asked = asked.model_copy(update={"spoken": spoken})
        await self._deletions.begin(actor, asked, asked.as_asked)


def _recognised(
    call: Call, raw: Sequence[Turn], erasures: Sequence[Erasure], policy: Policy
) -> list[SpokenRequest]:
    if not requests_in(raw):
        return []  # Most calls end here, and are spared a second redaction.
    turns = redact_turns(raw, policy)
    for erasure in erasures:
        if trace := erasure.trace_in(call, raw):
            turns = trace.cut_clauses(turns)
    return requests_in(turns)


def _widest(requests: Sequence[SpokenRequest]) -> list[SpokenRequest]:
    for means in (Meaning.STOP, Meaning.FORGET_EVERYTHING):
        if found := [request for request in requests if request.means is means]:
            return found[:1]
    by_topic = {
        topic_words(request.about): request
        for request in requests
        if request.means not in _OF_THE_CALL
    }
    return [request for topic, request in by_topic.items() if topic][:_MOST_TOPICS]


def _of_the_call(call: Call, requests: Sequence[SpokenRequest]) -> list[SpokenRequest]:
    """The widest refusal of this call's recording or transcript, if either would be kept."""
    kept = (means for means, classes in _OF_THE_CALL.items() if classes & call.consent.classes)
    return [request for means in kept for request in requests if request.means is means][:1]


def _was_made_in(call: Call, deletion: Deletion) -> bool:
    """Whether it was asked for since the call began, and may have cut words out of it."""
    spoken = deletion.plan.spoken
    if spoken:
        return spoken.call_ref == call.ref and not deletion.is_pending_from(call)
    return deletion.created_at >= call.created_at and call.ref not in deletion.plan.erasure.spared


def _deletion_request(
    actor: Actor, profile_id: str, first_id: str, call: Call, request: SpokenRequest
) -> DeletionRequest:
    stops = request.means is Meaning.STOP
    of_the_call = _OF_THE_CALL.get(request.means)
    about = None if request.is_of_everything or of_the_call else request.about
    subject = " ".join(sorted(topic_words(about))) if about else request.means
    grace = timedelta(days=actor.tenant.policy.deletion.spoken_grace_days)
    return DeletionRequest(
        profile_id=profile_id,
        scope=Scope.CALL if of_the_call else Scope.TOPIC if about else Scope.USER,
        classes=of_the_call or ALL_CLASSES,
        call_ref=call.ref if of_the_call else None,
        about=about,
        as_sent=f"spoken {first_id} {call.ref} {call.created_at.isoformat()} {subject}",
        spoken=Spoken(
            call_ref=call.ref,
            turn=request.turn,
            said_at=_said_by(call),
            destroy_after=now() + grace,
            stops=stops,
        ),
    )


def _said_by(call: Call) -> datetime:
    """The call's end by its own clock. Of one that arrived whole, only the start is known."""
    if call.imported or call.revision or call.ended_at is None:
        return call.began_at
    return call.began_at + (call.ended_at - call.created_at)
