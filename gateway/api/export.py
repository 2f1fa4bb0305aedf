"""Everything held on a user, as one document."""

from collections.abc import Mapping, Sequence
from datetime import datetime, tzinfo

from pydantic import BaseModel, Field, JsonValue

from callmemory.calls.call import CallDetails, CallerStatus, CallStatus
from callmemory.calls.consent import Answers, Consent
from callmemory.calls.conversation import Turn
from callmemory.extraction.port import Action, Usage
from callmemory.memories.memory import DataClass, Kind
from callmemory.profiles.export import CallerExport, CallView
from callmemory.recall.past import PastContext
from callmemory.tenants.policy import Policy
from callmemory.values import now
from gateway.api import responses
from gateway.api.consent_bodies import UserConsent
from gateway.api.deletion_bodies import DeletionState
from workflows.names import call_workflow_id


class GivenItem(BaseModel):
    memory_id: str
    text: str | None = Field(description="As worded then. Null if it is no longer kept.")
    kind: Kind | None
    changed_since: bool


class GivenContext(BaseModel):
    at: datetime
    degraded: bool
    text: str | None = Field(description="The block as it was given, less what is no longer kept.")
    items: Sequence[GivenItem]
    uncertain: bool = Field(description="A call was forgotten since, which may have changed them.")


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
    caller: CallerStatus
    identity_refusal: str | None
    imported: bool
    resolved: bool | None
    metadata: dict[str, JsonValue]
    failure: str | None
    usage: Usage
    workflow_id: str
    contexts: Sequence[GivenContext] = Field(description="What the agent was given, oldest first.")
    transcript_expires_at: datetime | None
    audio_expires_at: datetime | None


class Export(BaseModel):
    user_id: str
    profile_id: str = Field(description="Their pseudonym in receipts and the audit log.")
    exported_at: datetime
    on_record_since: datetime | None
    expires_at: datetime | None = Field(description="Set for a guest.")
    consent: UserConsent
    held_since: datetime | None
    traits: dict[str, dict[str, JsonValue]]
    identifiers: Mapping[str, Sequence[str]]
    merged_users: dict[str, dict[str, dict[str, JsonValue]]] = Field(
        description="The ids that were merged into this user, each with its traits that gave way."
    )
    memories: Sequence[responses.StoredItem]
    summaries: Sequence[responses.StoredItem]
    outdated_summary_ids: Sequence[str] = Field(description="A memory contradicts these.")
    calls: Sequence[ExportedCall]
    deletions: Sequence[DeletionState]


def export_of(asked_for: str, export: CallerExport, policy: Policy) -> Export:
    """The id that was asked for may have been merged into another, which then names the user."""
    items = [
        responses.StoredItem.of(memory, policy).model_copy(
            update={"expires_at": export.expiries[memory.data_class][memory.id]}
        )
        for memory in export.memories
    ]
    return Export(
        user_id=(export.profile and export.profile.details.user_id) or asked_for,
        profile_id=export.profile_id,
        exported_at=now(),
        on_record_since=export.profile.created_at if export.profile else None,
        expires_at=export.profile.expires_at if export.profile else None,
        consent=UserConsent.of(export.consent),
        held_since=export.held_since,
        traits=export.profile.details.traits if export.profile else {},
        identifiers=export.profile.details.identifiers if export.profile else {},
        merged_users=export.profile.details.merged_users if export.profile else {},
        memories=[item for item in items if item.kind is not Kind.SUMMARY],
        summaries=[item for item in items if item.kind is Kind.SUMMARY],
        calls=[_call(export, v, v.call.details) for v in export.calls if v.call.details],
        outdated_summary_ids=sorted(export.outdated),
        deletions=[DeletionState.of(deletion) for deletion in export.deletions],
    )


def _call(export: CallerExport, view: CallView, details: CallDetails) -> ExportedCall:
    call, audio = view.call, view.recording
    return ExportedCall(
        call_id=details.call_id,
        channel=details.channel,
        agent_id=details.agent_id,
        status=call.status,
        started_at=call.started_at,
        ended_at=call.ended_at,
        jurisdiction=details.jurisdiction,
        consent=details.consent,
        consent_given=details.answers,
        transcript=view.transcript,
        audio=responses.AudioStored(size=audio.size, content_type=audio.content_type)
        if audio
        else None,
        facts=responses.outcomes(view.decisions, *Action),
        caller=call.caller,
        identity_refusal=details.refusal,
        imported=call.imported,
        resolved=call.resolved,
        metadata=view.metadata.entries if view.metadata else {},
        failure=call.failure if call.status is CallStatus.FAILED else None,
        usage=view.usage,
        workflow_id=call_workflow_id(call.ref),
        contexts=[_context(context, details.zone) for context in export.contexts.get(call.ref, ())],
        transcript_expires_at=export.expiries[DataClass.TRANSCRIPT].get(call.ref),
        audio_expires_at=export.expiries[DataClass.AUDIO].get(call.ref),
    )


def _context(context: PastContext, zone: tzinfo) -> GivenContext:
    serving = context.serving
    items = [
        GivenItem(
            memory_id=memory_id,
            text=given.wording.text if given else None,
            kind=given.wording.kind if given else None,
            changed_since=given is None or given.is_outdated,
        )
        for memory_id, given in zip(serving.memory_ids, context.items, strict=True)
    ]
    return GivenContext(
        at=serving.at,
        degraded=serving.degraded,
        text=context.block(zone),
        items=items,
        uncertain=context.is_uncertain,
    )
