"""A line on why the caller rang and what was done.

It names no preference or value: those are memories, which can change, while a summary cannot.
"""

from collections.abc import Iterator, Sequence

from callmemory.extraction import screening
from callmemory.extraction.builtin import forms
from callmemory.extraction.builtin.clauses import clauses
from callmemory.extraction.builtin.receipts import heading
from callmemory.extraction.details import details
from callmemory.extraction.port import Fact
from callmemory.extraction.reading import CallReading
from callmemory.extraction.wording import FUNCTION_WORDS, MARKER, pattern, topics
from callmemory.memory import Kind

_REASONS = {
    "Called to": pattern(r"""(?:(?:I|we)(?:'d| would|'m| am)? (?:just |also |really )?(?:like|want|wanted|
        need|wish|trying|calling|looking|hoping) to|I wanna|(?:(?:can|could|will|would) you )?
        (?:please )?help me(?: to)?|(?:can|could|will|would) you(?: please)?|can I|
        (?:please )?(?=(?:find|book|check|cancel|search|reserve|show|get|play|look)\b))[ ]?(?P<what>.+)"""),
    "Called about": pattern(r"""(?:I|we)(?:'d| would|'m| am| was)? (?:just |also )?(?:calling about|
        (?:looking|searching) for|(?:need|want|like)(?: some)? help(?: with| in)?|need|want|
        (?<=d )like|wondering(?: about)?|have a question about|interested in) (?P<what>.+)"""),
}
_PARTICULARS = pattern(r""" (?:in|on|at|for|from|near|around|with|that|which|so|because|by|and|if|
    please|of)\b.*|,.*""")
_MOST_DEEDS = 4
_OPENING_UTTERANCES = 6


def summarise(call: CallReading, facts: Sequence[Fact]) -> str:
    lines = [next(_reasons(call), ""), *_deeds(call, facts)]
    own = [fact for fact in facts if fact.confirmed_by == "caller"]
    if any(forms.is_trouble(fact.text) for fact in own):
        lines.append("Reported a problem")
    if any(fact.kind is Kind.COMMITMENT for fact in own):
        lines.append("Agreed on a follow-up")
    if any(fact.kind is Kind.DECISION for fact in own):
        lines.append("Confirmed an arrangement")
    if own and not any(lines):
        wishes = any(fact.kind is not Kind.FACT for fact in own)
        lines.append("Said how they wish to be served" if wishes else "Gave personal details")
    return " ".join(f"{line}." for line in lines if line)


def _deeds(call: CallReading, facts: Sequence[Fact]) -> list[str]:
    recorded = {fact.turns[-1] for fact in facts if fact.confirmed_by == "system"}
    done = [heading(each) for each in call.transactions if each.position in recorded]
    succeeded = {each.tool.name for each in call.transactions if not each.failed}
    undone = [
        f"An attempt to {each.verb or 'complete'} {each.subject}".strip() + " failed"
        for each in call.transactions
        if each.failed and each.tool.name not in succeeded
    ]
    return list(dict.fromkeys([*done, *undone]))[:_MOST_DEEDS]


def _reasons(call: CallReading) -> Iterator[str]:
    for utterance in call.speech[:_OPENING_UTTERANCES]:
        for clause in clauses(utterance) if utterance.role == "caller" else ():
            unfit = screening.is_instruction(clause.text) or MARKER.search(clause.text)
            if unfit or screening.asked_to_forget(clause.text) is not None:
                continue
            for lead, form in () if forms.form_of(clause.text) else _REASONS.items():
                request = form.fullmatch(clause.text)
                if request and (what := _in_general(request["what"], call)):
                    reason = f"{lead} {what}"
                    yield from () if call.is_forgotten(reason, 0) else (reason,)
                    break


def _in_general(request: str, call: CallReading) -> str:
    """The request without its particulars, which may not be what was settled on."""
    said = request.split()
    general = " ".join(said[:2]) + _PARTICULARS.sub("", " ".join(["", *said[2:]]))
    cut = min((d.start for d in details(f"to {general}", call.today)), default=len(general) + 3)
    kept = [word for word in general[: cut - 3].split() if word.lower() != "me"]
    while kept and kept[-1].lower() in FUNCTION_WORDS:
        kept.pop()
    turned = [{"my": "their", "your": "the", "i": "they"}.get(w.lower(), w) for w in kept]
    enough = len(kept) > 1 and topics(" ".join(kept[1:]))
    return " ".join([turned[0].lower(), *turned[1:]]) if enough else ""
