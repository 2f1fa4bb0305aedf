"""The first half of consolidation: consent, redaction, extraction and the evidence check."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from callmemory.calls.call import Call, CallDetails, Draft, Report, Transcript
from callmemory.calls.conversation import Conversation, Turn
from callmemory.consolidation.checking import checked
from callmemory.consolidation.measures import open_questions
from callmemory.consolidation.missed_secrets import MissedSecrets
from callmemory.consolidation.reconciler import count_usage
from callmemory.deletion.erasure import Erasure, taken_from
from callmemory.deletion.state import DeletionStatus
from callmemory.deletion.trace import Trace
from callmemory.extraction.port import Extractor, Fact
from callmemory.extraction.spoken_requests import is_quoted
from callmemory.identity import standing_consent
from callmemory.memories.memory import DataClass
from callmemory.records.database import Records
from callmemory.redaction import for_extraction, redact_turns
from callmemory.tenants.policy import Policy
from callmemory.values import now


@dataclass(frozen=True)
class Allowance:
    """What a call may leave behind, as of one reading of the records."""

    call: Call
    allowed: frozenset[DataClass]
    erasures: Sequence[Erasure]
    is_held: bool = False
    """A deletion that may cover the call is on legal hold, so the call must stay as it is."""
    pending: Sequence[Erasure] = ()
    """Those heard in this call that can still be cancelled. Nothing that they cover is learned,
    but the transcript and the recording are stored whole behind their fence."""

    @classmethod
    async def of(cls, records: Records, call: Call) -> "Allowance":
        profile = await records.profiles.get(call.profile_id) if call.profile_id else None
        if profile is None or profile.has_expired(now()):
            return cls(call, frozenset(), [])
        deletions = await records.deletions.of_profile(profile.id)
        if call.details and call.details.former_guest:
            # What they asked to have forgotten before they were verified still counts.
            as_guest = await records.deletions.of_profile(call.details.former_guest)
            deletions += [deletion for deletion in as_guest if deletion.plan.erasure.is_of_facts]
        erasures = [d.plan.erasure for d in deletions if d.status is not DeletionStatus.CANCELLED]
        held = (d.plan.erasure for d in deletions if d.status is DeletionStatus.HELD)
        is_held = any(e.takes_from(call) or (e.trace and call.began_at <= e.cutoff) for e in held)
        is_held = is_held and _has_had_consent(call)
        consent = await standing_consent.permitted(records, profile.id, call.consent)
        pending = [
            d.plan.erasure
            for d in deletions
            if d.is_pending_from(call) and DataClass.AUDIO in d.plan.erasure.takes_from(call)
        ]
        taken = taken_from(call, [e for e in erasures if e not in pending])
        taken |= taken_from(call, pending) - {DataClass.TRANSCRIPT, DataClass.AUDIO}
        return cls(call, consent.classes - taken, erasures, is_held, pending)

    @property
    def basis(self) -> str:
        """Differs whenever work done under an earlier reading must not be stored."""
        cutoffs = (
            f"{erasure.cutoff.isoformat()}{'?' if erasure in self.pending else ''}"
            for erasure in self.erasures
        )
        return " ".join([str(self.call.revision), *sorted(self.allowed), *cutoffs])


def _has_had_consent(call: Call) -> bool:
    """A hold keeps what was withdrawn, but not what was never agreed to."""
    details = call.details
    return bool(call.consent.classes or not details or details.answers != details.opening_answers)


async def make_draft(
    allowance: Allowance,
    details: CallDetails,
    raw: Sequence[Turn],
    policy: Policy,
    extractor: Extractor,
) -> Draft:
    traces, kept, heard, is_edited = await asyncio.to_thread(_cleaned, allowance, raw, policy)
    draft = Draft(
        basis=allowance.basis,
        transcript=Transcript(turns=kept) if DataClass.TRANSCRIPT in allowance.allowed else None,
        questions=open_questions(heard),
        mentions_forgotten=is_edited,
    )
    if allowance.allowed.isdisjoint({DataClass.MEMORY, DataClass.SUMMARY}) or not heard:
        return draft
    conversation = Conversation(
        turns=heard,
        started_at=details.local_start.astimezone(details.zone),
        authoritative_tools=policy.authoritative_tools,
        speaker=details.speaker,
        memory=policy.memory,
    )
    extraction = await extractor.extract(conversation)
    count_usage(extraction.usage)
    if extraction.secrets:
        missed = MissedSecrets(extraction.secrets)
        draft, extraction = await asyncio.to_thread(missed.out_of, draft, extraction)
    conversation = extraction.paraphrase.conversation if extraction.paraphrase else conversation
    facts, rejected, summary = await asyncio.to_thread(checked, extraction, conversation, policy)
    # A model can arrive at a forgotten fact from what is left of the call.
    facts = [fact for fact in facts if not any(t.is_mentioned_in(_words(fact)) for t in traces)]
    rejected = [d for d in rejected if not any(t.is_hinted_at_in(d.text or "") for t in traces)]
    if any(trace.is_hinted_at_in(summary) for trace in traces):
        summary = ""
    learns = DataClass.MEMORY in allowance.allowed
    return draft.model_copy(
        update={
            "requests": tuple(r for r in extraction.requests if is_quoted(r, heard)),
            "facts": tuple(facts) if learns else (),
            "summary": summary if DataClass.SUMMARY in allowance.allowed else "",
            "resolved": extraction.resolved,
            "paraphrase": extraction.paraphrase,
            "rejected": Report(decisions=tuple(rejected) if learns else (), usage=extraction.usage),
        }
    )


def _words(fact: Fact) -> str:
    return " ".join(filter(None, [fact.text, fact.key, fact.about]))


def _cleaned(
    allowance: Allowance, raw: Sequence[Turn], policy: Policy
) -> tuple[list[Trace], tuple[Turn, ...], tuple[Turn, ...], bool]:
    """The forgotten facts that came up, the turns to keep, the turns to learn from, and whether
    any of those facts was taken out of the turns to keep."""
    kept = redact_turns(raw, policy)
    heard = for_extraction(kept)
    traces, is_edited = [], False
    for erasure in allowance.erasures:
        if trace := erasure.trace_in(allowance.call, raw):
            traces.append(trace)
            heard = trace.cut_clauses(heard)
            if erasure not in allowance.pending:
                kept, is_edited = trace.blank_turns(kept), True
    return traces, kept, heard, is_edited
