"""Everything held on a user, as one document."""

from callmemory.archive import CallView, Dossier
from callmemory.call import CallDetails
from callmemory.extraction.port import Action
from callmemory.memory import Kind
from callmemory.policy import Policy
from callmemory.values import now
from gateway.api import responses


def export_of(user_id: str, dossier: Dossier, policy: Policy) -> responses.Export:
    items = [responses.StoredItem.of(memory, policy) for memory in dossier.memories]
    return responses.Export(
        user_id=user_id,
        exported_at=now(),
        held_since=dossier.held_since,
        traits=dossier.profile.details.traits if dossier.profile else {},
        identifiers=dossier.profile.details.identifiers if dossier.profile else {},
        memories=[item for item in items if item.kind is not Kind.SUMMARY],
        summaries=[item for item in items if item.kind is Kind.SUMMARY],
        calls=[_call(view, view.call.details) for view in dossier.calls if view.call.details],
        deletions=[responses.DeletionState.of(deletion) for deletion in dossier.deletions],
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
