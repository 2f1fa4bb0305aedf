"""A line on why the caller rang and what was done.

It names no preference or value: those are memories, which can change, while a summary cannot.
"""

from collections.abc import Iterator, Sequence

from callmemory.extraction import screening
from callmemory.extraction.builtin import forms
from callmemory.extraction.builtin.clauses import clauses
from callmemory.extraction.builtin.tool_notes import heading
from callmemory.extraction.details import details
from callmemory.extraction.port import Fact
from callmemory.extraction.reading import CallReading
from callmemory.extraction.wording import MARKER, topics
from callmemory.language.patterns import pattern, vocabulary
from callmemory.memories.memory import Kind

_REASONS = {
    "Called to": pattern(r"""(?:(?:I|we)(?:'d| would|'m| am)? (?:just |also |really )?
        (?:like|love|want|wanted|need|wish|trying|calling|looking|hoping|interested) to|I wanna|
        (?:(?:can|could|will|would) you )?(?:please )?help me(?: to)?(?! with| in)|can I|
        (?:(?:can|could|will|would) you )?(?:please )?(?=(?:find|book|check|cancel|search|reserve|
        change|get|play|look|buy|order|schedule|update)\b))[ ]?(?P<what>.+)"""),
    "Called about": pattern(r"""(?:(?:I|we)(?:'d| would|'m| am| was)? (?:just |
        also )?(?:calling about|(?:looking|searching) for|(?:need|want|
        like)(?: some)? help(?: with| in)?|need|want|(?<=d )like|wondering(?: about)?|
        have a question about|interested in)|(?:can|could) you (?:help|assist)(?: me)? (?:with|
        in)) (?!to\b)(?P<what>.+)"""),
}
_PARTICULARS = pattern(r""" (?:in|on|at|for|from|near|around|with|that|which|so|because|by|and|if|
    please|of|to|I|going|(?<!\ba )(?<!an )(?<!my )(?<!me )\w{3,}(?:ed|ing))\b.*|,.*""")
_LOOSE_ENDS = vocabulary("a an the some my for to in on at of with about one it")
_THING = pattern(r"\b(?:my|our|the) (\w+(?: card| account| order)?)")
_MOST_DEEDS = 4
_OPENING_UTTERANCES = 6


def summarise(call: CallReading, facts: Sequence[Fact]) -> str:
    lines = [next(_reasons(call), ""), *_deeds(call, facts)]
    own = [fact for fact in facts if fact.confirmed_by == "caller"]
    troubled = (_THING.search(fact.text) for fact in own if forms.is_trouble(fact.text))
    if thing := next(filter(None, troubled), None):
        lines.append(f"Reported a problem with their {thing[1]}")
    if any(fact.kind is Kind.COMMITMENT for fact in own):
        lines.append("Agreed on a follow-up")
    if any(fact.kind is Kind.DECISION for fact in own):
        lines.append("Confirmed an arrangement")
    if own and not any(lines):
        wishes = any(fact.kind is not Kind.FACT for fact in own)
        lines.append("Stated a preference or need" if wishes else "Gave personal details")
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
            if forms.form_of(clause.text):
                continue
            for lead, form in _REASONS.items():
                request = form.fullmatch(clause.text)
                if request and (what := _in_general(request["what"], call)):
                    reason = f"{lead} {what}"
                    if not call.is_forgotten(reason, 0):
                        yield reason
                    break


def _in_general(request: str, call: CallReading) -> str:
    """The request without its particulars, which may not be what was settled on."""
    said = request.split()
    general = " ".join(said[:2]) + _PARTICULARS.sub("", " ".join(["", *said[2:]]))
    cut = min((d.start for d in details(f"to {general}", call.today)), default=len(general) + 3)
    kept = [word for word in general[: cut - 3].split() if word.lower() != "me"]
    while kept and kept[-1].lower() in _LOOSE_ENDS:
        kept.pop()
    turned = [{"my": "their", "your": "the", "i": "they"}.get(w.lower(), w) for w in kept]
    enough = len(kept) > 1 and topics(" ".join(kept[1:]))
    return " ".join([turned[0].lower(), *turned[1:]]) if enough else ""
