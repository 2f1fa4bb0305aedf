"""Everything held on a user, as one document."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from pydantic import BaseModel, Field, JsonValue

from callmemory.calls.call import CallDetails, CallStatus
from callmemory.calls.consent import Answers, Consent
from callmemory.calls.conversation import Turn
from callmemory.extraction.port import Action
from callmemory.memories.memory import Kind
from callmemory.profiles.export import CallerExport, CallView
from callmemory.tenants.policy import Policy
from callmemory.values import now
from gateway.api import responses
from gateway.api.deletion_bodies import DeletionState


class ExportedCall(BaseModel):
    call_id: str
    channel: str
    agent_id: str | None
    status: CallStatus
    started_at: datetime
    ended_at: datetime | None
    jurisdiction: str | None
    consent: Consent
    consent_given: Answers = Field(description="What the caller said; the policy decided the rest.")
    transcript: Sequence[Turn] | None
    audio: responses.AudioStored | None
    facts: Sequence[responses.Outcome]


class Export(BaseModel):
    user_id: str
    exported_at: datetime
    held_since: datetime | None
    traits: dict[str, dict[str, JsonValue]]
    identifiers: Mapping[str, Sequence[str]]
    memories: Sequence[responses.StoredItem]
    summaries: Sequence[responses.StoredItem]
    calls: Sequence[ExportedCall]
    deletions: Sequence[DeletionState]


def export_of(user_id: str, export: CallerExport, policy: Policy) -> Export:
    items = [responses.StoredItem.of(memory, policy) for memory in export.memories]
    return Export(
        user_id=user_id,
        exported_at=now(),
        held_since=export.held_since,
        traits=export.profile.details.traits if export.profile else {},
        identifiers=export.profile.details.identifiers if export.profile else {},
        memories=[item for item in items if item.kind is not Kind.SUMMARY],
        summaries=[item for item in items if item.kind is Kind.SUMMARY],
        calls=[_call(view, view.call.details) for view in export.calls if view.call.details],
        deletions=[DeletionState.of(deletion) for deletion in export.deletions],
    )


def _call(view: CallView, details: CallDetails) -> ExportedCall:
    audio = view.recording
    return ExportedCall(
        call_id=details.call_id,
        channel=details.channel,
        agent_id=details.agent_id,
        status=view.call.status,
        started_at=view.call.started_at,
        ended_at=view.call.ended_at,
        jurisdiction=details.jurisdiction,
        consent=details.consent,
        consent_given=details.answers,
        transcript=view.transcript,
        audio=responses.AudioStored(size=audio.size, content_type=audio.content_type)
        if audio
        else None,
        facts=responses.outcomes(view.decisions, *Action),
    )
