"""The routes of observations, their revisions, and conversation summaries."""

from typing import Annotated

from fastapi import Path, Query

from callmemory.extraction.port import Action
from gateway.twilio import requests, responses
from gateway.twilio.collections import OBSERVATIONS, SUMMARIES
from gateway.twilio.paging import page_of
from gateway.twilio.responses import ConversationSummary, Done, Observation
from gateway.twilio.routing import ComplianceAtProfile, DataAtProfile, store_router

router = store_router("/Profiles/{profileId}")

Listing = Annotated[requests.MemoryListing, Query()]
ObservationId = Annotated[str, Path(alias="observationId")]
SummaryId = Annotated[str, Path(alias="summaryId")]


@router.post("/Observations", status_code=202)
async def create_observations(at: DataAtProfile, body: requests.NewObservations) -> Done:
    """They are redacted and reconciled, and can be recalled as soon as this returns."""
    discarded = [
        f"observations[{position}] was discarded: {decision.reason}"
        for position, decision in enumerate(await OBSERVATIONS.add(at, body.observations))
        if decision.action is Action.DISCARD
    ]
    return Done(message=" ".join(["Observations processed.", *discarded]))


@router.get("/Observations")
async def list_observations(at: DataAtProfile, listing: Listing) -> responses.ObservationPage:
    page, meta = await OBSERVATIONS.page(at, listing)
    return responses.ObservationPage(observations=[Observation.of(m) for m in page], meta=meta)


@router.get("/Observations/{observationId}")
async def get_observation(at: DataAtProfile, observation_id: ObservationId) -> Observation:
    return Observation.of(await OBSERVATIONS.get(at, observation_id))


@router.patch("/Observations/{observationId}", status_code=202)
async def patch_observation(
    at: DataAtProfile, observation_id: ObservationId, body: requests.ObservationChange
) -> Done:
    """New content sends the old to its revisions."""
    await OBSERVATIONS.patch(at, observation_id, body)
    return Done(message="Observation saved.")


@router.delete("/Observations/{observationId}", status_code=202)
async def delete_observation(
    at: ComplianceAtProfile, observation_id: ObservationId
) -> responses.DeletionBegun:
    """Delete it with its revisions, and whatever else tells of it."""
    return await OBSERVATIONS.delete(at, observation_id)


@router.get("/Observations/{observationId}/Revisions")
async def list_revisions(
    at: DataAtProfile, observation_id: ObservationId, paging: Annotated[requests.Paging, Query()]
) -> responses.RevisionPage:
    """Its earlier values, newest first."""
    memory = await OBSERVATIONS.get(at, observation_id)
    earlier = {f"{n:04}": Observation.of(memory, was=old) for n, old in enumerate(memory.revisions)}
    page, meta = page_of("revisions", earlier, paging)
    return responses.RevisionPage(revisions=page, meta=meta)


@router.post("/ConversationSummaries", status_code=202)
async def create_summaries(at: DataAtProfile, body: requests.NewSummaries) -> Done:
    await SUMMARIES.add(at, body.summaries)
    return Done(message="Summaries saved.")


@router.get("/ConversationSummaries")
async def list_summaries(at: DataAtProfile, listing: Listing) -> responses.SummaryPage:
    page, meta = await SUMMARIES.page(at, listing)
    return responses.SummaryPage(summaries=[ConversationSummary.of(m) for m in page], meta=meta)


@router.get("/ConversationSummaries/{summaryId}")
async def get_summary(at: DataAtProfile, summary_id: SummaryId) -> ConversationSummary:
    return ConversationSummary.of(await SUMMARIES.get(at, summary_id))


@router.patch("/ConversationSummaries/{summaryId}", status_code=202)
async def patch_summary(
    at: DataAtProfile, summary_id: SummaryId, body: requests.SummaryChange
) -> Done:
    await SUMMARIES.patch(at, summary_id, body)
    return Done(message="Summary saved.")


@router.delete("/ConversationSummaries/{summaryId}", status_code=202)
async def delete_summary(at: ComplianceAtProfile, summary_id: SummaryId) -> responses.DeletionBegun:
    return await SUMMARIES.delete(at, summary_id)
