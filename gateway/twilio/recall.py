"""Recall, with a limit for observations and another for summaries."""

import asyncio
import time

from callmemory import limits
from callmemory.calls.call import Budget
from callmemory.memories.memory import DataClass, Kind, Status
from callmemory.recall.retrieval import Context, RecallRequest, deadline_in
from callmemory.search.port import Filter, Hit
from callmemory.values import now
from gateway.twilio import responses
from gateway.twilio.requests import RecallQuery
from gateway.twilio.routing import AtProfile, DataAtProfile, store_router

router = store_router("/Profiles/{profileId}")

_KINDS = {
    DataClass.MEMORY: frozenset(Kind) - {Kind.SUMMARY},
    DataClass.SUMMARY: frozenset({Kind.SUMMARY}),
}
_USUAL_LIMITS = {DataClass.MEMORY: 20, DataClass.SUMMARY: 5}


@router.post("/Recall")
async def recall(at: DataAtProfile, body: RecallQuery | None = None) -> responses.Recalled:
    """Search a profile. With neither a query nor a call known here, the newest come first."""
    began, body = time.monotonic(), body or RecallQuery()
    observations, summaries = await asyncio.gather(
        _search(at, body, DataClass.MEMORY, body.observations_limit),
        _search(at, body, DataClass.SUMMARY, body.summaries_limit),
    )

    def relevant(context: Context) -> list[Hit]:
        least = body.relevance_threshold or 0
        return [hit for hit in context.block.hits if hit.score is None or hit.score >= least]

    return responses.Recalled(
        observations=[_observation(hit) for hit in relevant(observations)],
        summaries=[
            responses.ConversationSummary.of(h.memory, h.score) for h in relevant(summaries)
        ],
        meta=responses.RecallMeta(
            query_time=round(1000 * (time.monotonic() - began)),
            degraded=observations.degraded or summaries.degraded,
        ),
    )


def _observation(hit: Hit) -> responses.Observation:
    """Twilio's shape has no place for whose fact it is or that it is over, so the text says."""
    memory, at = hit.memory, now()
    marks = [
        memory.about and f"about {memory.about}",
        memory.is_over(at) and ("closed" if memory.status is Status.CLOSED else "passed"),
        memory.is_overdue(at) and "overdue",
    ]
    if told := ", ".join(mark for mark in marks if mark):
        memory = memory.model_copy(update={"text": f"({told}) {memory.text}"})
    return responses.Observation.of(memory, hit.score)


async def _search(
    at: AtProfile, body: RecallQuery, data_class: DataClass, limit: int | None
) -> Context:
    limit = _USUAL_LIMITS[data_class] if limit is None else limit
    if not limit:
        return Context()
    request = RecallRequest(
        deadline=deadline_in(at.service.settings.recall_deadline_ms / 1000),
        query=body.query,
        where=Filter(since=body.begin_date, until=body.end_date, kinds=_KINDS[data_class]),
        budget=Budget(limit=limit, tokens=limits.RECALL_TOKENS),
    )
    # Most conversations are Twilio's alone, and unknown here.
    ref = at.call_ref(body.conversation_id) if body.conversation_id else None
    return await at.service.recall.for_user(
        at.actor, at.profile.id, request, ref, must_know_call=False
    )
