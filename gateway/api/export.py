"""Everything held on a user, as one document."""

from callmemory.calls.call import CallDetails
from callmemory.extraction.port import Action
from callmemory.memories.memory import Kind
from callmemory.profiles.export import CallerExport, CallView
from callmemory.tenants.policy import Policy
from callmemory.values import now
from gateway.api import responses


def export_of(user_id: str, export: CallerExport, policy: Policy) -> responses.Export:
    items = [responses.StoredItem.of(memory, policy) for memory in export.memories]
    return responses.Export(
        user_id=user_id,
        exported_at=now(),
        held_since=export.held_since,
        traits=export.profile.details.traits if export.profile else {},
        identifiers=export.profile.details.identifiers if export.profile else {},
        memories=[item for item in items if item.kind is not Kind.SUMMARY],
        summaries=[item for item in items if item.kind is Kind.SUMMARY],
        calls=[_call(view, view.call.details) for view in export.calls if view.call.details],
        deletions=[responses.DeletionState.of(deletion) for deletion in export.deletions],
    )


def _call(view: CallView, details: CallDetails) -> responses.ExportedCall:
    audio = view.recording
    return responses.ExportedCall(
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
