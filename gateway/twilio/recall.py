"""Recall, with a limit for observations and another for summaries."""

import asyncio
import time
from dataclasses import dataclass

from callmemory import limits
from callmemory.calls.call import Budget, Call
from callmemory.memories.memory import DataClass, Memory
from callmemory.recall.retrieval import Context, RecallRequest, deadline_in
from callmemory.search.port import Filter, Hit
from gateway.twilio import responses
from gateway.twilio.requests import RecallQuery
from gateway.twilio.routing import AtProfile, DataAtProfile, store_router

router = store_router("/Profiles/{profileId}")

_USUAL_LIMITS = {DataClass.MEMORY: 20, DataClass.SUMMARY: 5}


@dataclass(frozen=True)
class _OfClass(Filter):
    data_class: DataClass = DataClass.MEMORY

    def admits(self, memory: Memory) -> bool:
        return memory.data_class is self.data_class and super().admits(memory)


@router.post("/Recall")
async def recall(at: DataAtProfile, body: RecallQuery | None = None) -> responses.Recalled:
    """Search a profile. With neither a query nor a call known here, the newest come first."""
    began, body = time.monotonic(), body or RecallQuery()
    call = await _own_call(at, body.conversation_id)
    observations, summaries = await asyncio.gather(
        _search(at, body, call, DataClass.MEMORY, body.observations_limit),
        _search(at, body, call, DataClass.SUMMARY, body.summaries_limit),
    )

    def relevant(context: Context) -> list[Hit]:
        least = body.relevance_threshold or 0
        return [hit for hit in context.block.hits if hit.score is None or hit.score >= least]

    return responses.Recalled(
        observations=[responses.Observation.of(h.memory, h.score) for h in relevant(observations)],
        summaries=[
            responses.ConversationSummary.of(h.memory, h.score) for h in relevant(summaries)
        ],
        meta=responses.RecallMeta(
            query_time=round(1000 * (time.monotonic() - began)),
            degraded=observations.degraded or summaries.degraded,
        ),
    )


async def _own_call(at: AtProfile, conversation_id: str | None) -> Call | None:
    """Most conversations are Twilio's alone, and unknown here."""
    if conversation_id is None:
        return None
    async with at.promptly(), at.service.database.read() as records:
        call = await records.calls.get(at.call_ref(conversation_id))
    return call if call and call.profile_id == at.profile.id else None


async def _search(
    at: AtProfile, body: RecallQuery, call: Call | None, data_class: DataClass, limit: int | None
) -> Context:
    limit = _USUAL_LIMITS[data_class] if limit is None else limit
    has_refused = call and call.details and call.details.answers.memory is False
    if has_refused or not limit:
        return Context()
    ask = RecallRequest(
        deadline=deadline_in(at.service.settings.recall_deadline_ms / 1000),
        query=body.query,
        where=_OfClass(since=body.begin_date, until=body.end_date, data_class=data_class),
        budget=Budget(limit=limit, tokens=limits.RECALL_TOKENS),
    )
    return await at.service.recall.for_user(
        at.actor, at.profile.id, ask, call.ref if call else None
    )
