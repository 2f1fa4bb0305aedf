"""The second request: do the cited turns bear each fact out, and what does it then change?"""

import asyncio
from collections.abc import Sequence
from typing import Annotated, Literal

from callmemory.extraction.evidence import Rejection, screened_summary
from callmemory.extraction.grounding import Grounding
from callmemory.extraction.model.failures import malformed
from callmemory.extraction.model.notes import Wording, fact_fields
from callmemory.extraction.model.transcript import passage, setting
from callmemory.extraction.model.transport import ANY_CASE, Transport, ask, prompt_of
from callmemory.extraction.model.verdicts import Ruling, Subject, entry, in_order, one_each, verdict
from callmemory.extraction.port import Action, Claim, Fact, Paraphrase, Review, Verdict
from callmemory.values import Value

PROMPT = prompt_of("verify", "input", "notes", "verify_reply", "reconcile")
_STATED = {"starts_on", "expires_on", "due_at", "quote", "confirmed_by"}


class Verifying(Subject):
    finding: Annotated[
        Literal[
            "sound",
            "reworded",
            # The rest are the values of a Rejection.
            "unsupported",
            "not_agreed",
            "corrected",
            "tool_failed",
            "instruction",
            "needs_live_answer",
            "forget_request",
            "excluded",
        ],
        ANY_CASE,
    ]
    reworded: Wording | None


# A later base's fields come earlier in the schema, so a fact is verified before it is reconciled.
class Finding(Ruling, Verifying):
    pass


class Findings(Value):
    verdicts: tuple[Finding, ...]
    summary: str


async def review_facts(
    transport: Transport,
    incoming: Sequence[Fact],
    known: Sequence[Claim],
    summary: str,
    of: Paraphrase,
) -> Review:
    """Exact details are checked twice: as doubts for the model, and in whatever it then writes."""
    if not incoming and not summary:
        return Review(verdicts=(), facts=(), summary="")
    grounding = Grounding(of.conversation, of.language)

    def request() -> dict[str, object]:
        data = setting(of.conversation) | {
            "known": [entry(index, claim) for index, claim in enumerate(known)],
            "incoming": [
                entry(index, fact)
                | fact.model_dump(mode="json", include=_STATED, exclude_none=True)
                | evidence(fact.text, fact.turns, fact.quote)
                for index, fact in enumerate(incoming, len(known))
            ],
        }
        if summary:
            data["summary"] = {"text": summary} | evidence(summary, of.summary_turns)
        return data

    def evidence(text: str, turns: Sequence[int], quote: str = "") -> dict[str, object]:
        cited = grounding.cite(text, turns)
        shown = passage(of.conversation, cited, quote)
        return {"doubts": grounding.doubts(text, cited), "turns": shown}

    def is_borne_out(sentence: str) -> bool:
        return grounding.bears_out(sentence, grounding.cite(sentence, of.summary_turns))

    def review() -> Review:
        findings = in_order(reply.verdicts, len(known), len(incoming))
        facts = [_as_found(*each, grounding) for each in zip(findings, incoming, strict=True)]
        claims = [*known, *facts]
        return Review(
            verdicts=tuple(
                _dropped(finding, fact, grounding) or verdict(finding, claims)
                for finding, fact in zip(findings, facts, strict=True)
            ),
            facts=tuple(facts),
            summary=screened_summary(reply.summary, is_borne_out) if summary else "",
            usage=usage,
        )

    data = await asyncio.to_thread(request)
    reply, usage = await ask(transport, PROMPT, data, Findings, one_each(incoming, known))
    return await asyncio.to_thread(review)


def _as_found(finding: Finding, fact: Fact, grounding: Grounding) -> Fact:
    if finding.finding == "reworded":
        if finding.reworded is None or not finding.reworded.text.strip():
            raise malformed()
        about = finding.reworded.about or fact.about
        fact = fact.model_copy(update=fact_fields(finding.reworded) | {"about": about})
    return fact.model_copy(update={"turns": grounding.cite(fact.text, fact.turns)})


def _dropped(finding: Finding, fact: Fact, grounding: Grounding) -> Verdict | None:
    if finding.finding not in ("sound", "reworded"):
        return Verdict(action=Action.DISCARD, reason=Rejection(finding.finding))
    if not grounding.bears_out(fact.text, fact.turns):
        return Verdict(action=Action.DISCARD, reason=Rejection.DETAIL_NOT_IN_EVIDENCE)
    return None
