"""Putting what an extractor wrote through redaction and the evidence check."""

import asyncio
from collections.abc import Sequence

from callmemory.calls.call import Decision
from callmemory.calls.conversation import Conversation
from callmemory.consolidation.rulings import Incoming
from callmemory.consolidation.state import with_checked_state
from callmemory.consolidation.statements import CallStatements
from callmemory.deletion.trace import Trace
from callmemory.extraction.evidence import Citations, Rejection, screen_fact, screened_summary
from callmemory.extraction.port import (
    Action,
    Claim,
    Extraction,
    Fact,
    Judgement,
    Paraphrase,
    Reviewer,
    Verdict,
)
from callmemory.memories.memory import Kind
from callmemory.redaction import redact_text
from callmemory.telemetry import metrics
from callmemory.tenants.policy import Policy


def checked(
    extraction: Extraction, conversation: Conversation, policy: Policy
) -> tuple[list[Fact], list[Decision], str]:
    """The facts that pass, what became of the others, and the summary."""
    citations = Citations(conversation)
    facts, rejected = [], []
    for fact in (_redacted(proposed, policy) for proposed in extraction.facts):
        # A paraphrase is screened after its review, which may find it a better wording.
        unfit = None if extraction.paraphrase else screen_fact(fact)
        if isinstance(result := unfit or citations.check(fact), Fact):
            facts.append(result)
        else:
            metrics.facts_rejected.labels(result).inc()
            rejected.append(Decision(action=Action.DISCARD, reason=result, text=fact.text))
    return facts, rejected, screened_summary(redact_text(extraction.summary, policy))


def fit_to_keep(decision: Decision) -> Decision:
    """A call's report has the text of each dropped fact, unless keeping it is the very fault."""
    is_barred = decision.reason in (Rejection.EXCLUDED, Rejection.FORGET_REQUEST)
    return decision.model_copy(update={"text": ""}) if is_barred and decision.text else decision


def _redacted(fact: Fact, policy: Policy) -> Fact:
    kind = Kind.FACT if fact.kind is Kind.SUMMARY else fact.kind
    fact = fact.model_copy(update={"text": redact_text(fact.text, policy), "kind": kind})
    return with_checked_state(fact, policy)


class CallReview:
    """Has a model verify one call's facts and summary, and checks whatever it rewrites."""

    def __init__(
        self,
        reviewer: Reviewer,
        paraphrase: Paraphrase,
        summary: str,
        statements: CallStatements,
        policy: Policy,
        forgotten: Sequence[Trace],
    ) -> None:
        self._reviewer = reviewer
        self._paraphrase = paraphrase
        self._unreviewed = summary
        self._statements = statements
        self._policy = policy
        self._forgotten = forgotten
        self.summary: Sequence[Incoming] = ()
        """What is left of it once it has been reviewed, along with the first facts."""

    async def judge(
        self, facts: Sequence[Incoming], known: Sequence[Claim]
    ) -> tuple[Sequence[Incoming], Judgement]:
        proposed = [self._statements.fact_in(fact) for fact in facts]
        review = await self._reviewer.review(proposed, known, self._unreviewed, self._paraphrase)
        if self._unreviewed:
            summary = await asyncio.to_thread(self._summary, review.summary)
            self.summary, self._unreviewed = self._statements.of_summary(summary), ""
        outcomes = await asyncio.to_thread(
            lambda: list(map(self._outcome, proposed, review.facts, review.verdicts))
        )
        verdicts = tuple(verdict for _, verdict in outcomes)
        return [fact for fact, _ in outcomes], Judgement(verdicts=verdicts, usage=review.usage)

    def _summary(self, reviewed: str) -> str:
        if reviewed == self._unreviewed:
            return reviewed
        is_forgotten = any(trace.is_hinted_at_in(reviewed) for trace in self._forgotten)
        return "" if is_forgotten else redact_text(reviewed, self._policy)

    def _outcome(self, proposed: Fact, fact: Fact, verdict: Verdict) -> tuple[Incoming, Verdict]:
        if fact.model_copy(update={"turns": proposed.turns}) != proposed:
            fact = _redacted(fact, self._policy)
            if any(trace.is_mentioned_in(fact.text) for trace in self._forgotten):
                verdict = Verdict(action=Action.DISCARD, reason=Rejection.FORGET_REQUEST)
        if verdict.action is not Action.DISCARD and (unfit := screen_fact(fact)):
            verdict = Verdict(action=Action.DISCARD, reason=unfit)
        if verdict.action is Action.DISCARD and verdict.reason in list(Rejection):
            metrics.facts_rejected.labels(verdict.reason).inc()
        return self._statements.of_fact(fact), verdict
