"""Why the caller rang and how it ended, or nothing.

It names no preference or value: those are memories, which can change, while a summary cannot.
"""

from collections.abc import Iterator, Sequence

from callmemory.extraction.builtin.clauses import clauses
from callmemory.extraction.builtin.details import details
from callmemory.extraction.builtin.judge.closing import subjects
from callmemory.extraction.builtin.matters import is_problem
from callmemory.extraction.builtin.promises import Promise
from callmemory.extraction.builtin.reading import CallReading
from callmemory.extraction.builtin.screen import is_fit
from callmemory.extraction.builtin.tool_notes import reference_in
from callmemory.extraction.port import Fact
from callmemory.extraction.tools import past_tense
from callmemory.extraction.wording import MARKER, capitalised, topics
from callmemory.language.patterns import pattern, vocabulary
from callmemory.memories.memory import Status

_REASONS = {
    "Called to": pattern(r"""(?:(?:I|we)(?:'d| would|'m| am)? (?:just |also |really )?
        (?:like|love|want|wanted|need|wish|trying|calling|looking|hoping|interested) to|I wanna|
        (?:(?:can|could|will|would) you )?(?:please )?help me(?: to)?(?! with| in)|
        (?:(?:can|could|will|would) (?:you|I) )?(?:please )?(?=(?:find|book|check|cancel|search|
        reserve|change|get|play|look|buy|order|schedule|update)\b))[ ]?(?P<what>.+)"""),
    "Called about": pattern(r"""(?:(?:I|we)(?:'d| would|'m| am| was)? (?:just |
        also )?(?:calling about|(?:looking|searching) for|(?:need|want|
        like)(?: some)? help(?: with| in)?|need|want|(?<=d )like|wondering(?: about)?|
        have a question about|interested in)|(?:can|could) you (?:help|assist)(?: me)? (?:with|
        in)) (?!to\b)(?P<what>.+)"""),
}
_PARTICULARS = pattern(r""" (?:in|on|at|for|from|near|around|with|that|which|so|because|by|and|if|
    please|of|to|I|going|(?<!\ba )(?<!an )(?<!my )(?<!me )\w{3,}(?:ed|ing))\b.*|,.*""")
_LOOSE_ENDS = vocabulary("a an the some my for to in on at of with about one it than")
_MOST_DEEDS = 3
_OPENING_UTTERANCES = 6
_LONGEST_QUOTE = 120
_LONGEST_REASON = 7
"""In words. With no punctuation, a longer one has run on into something else."""


def summarise(
    call: CallReading, said: Sequence[Fact], facts: Sequence[Fact], promises: Sequence[Promise]
) -> str:
    """`said` is what the caller stated, and `facts` all that the call leaves."""
    problem = next((fact for fact in said if is_problem(fact) and subjects(fact.text)), None)
    request = next(_requests(call, said), "")
    reason = _reported("Called about a problem", problem) if problem else request
    lines = [reason, *_deeds(call, facts, in_full_only=not reason)]
    lines += [_reported("Was told", each.fact) for each in promises if not each.accepted][:2]
    lines = [line for line in lines if line and is_fit(line, 0, call)]
    lines.append(_outcome(facts, had_a_problem=bool(problem and lines)))
    return " ".join(f"{line}." for line in lines if line)


def _reported(lead: str, fact: Fact) -> str:
    text = fact.quote if '"' in fact.text else fact.text
    return f'{lead}: "{text}"' if len(text) <= _LONGEST_QUOTE else ""


def _outcome(facts: Sequence[Fact], *, had_a_problem: bool) -> str:
    unsolved = [fact for fact in facts if is_problem(fact)]
    if reference := next(filter(None, map(reference_in, unsolved)), ""):
        return capitalised(f"{reference} was left open")
    ending = "It was left open" if unsolved else "It was resolved on the call"
    return ending if had_a_problem else ""


def _deeds(call: CallReading, facts: Sequence[Fact], *, in_full_only: bool) -> list[str]:
    """What is over is told in full, since its memory is not in the brief. The rest is named."""
    notes = {fact.turns[-1]: fact for fact in facts if fact.confirmed_by == "system"}
    told = [
        note.text
        for note in notes.values()
        if note.status is Status.CLOSED and "status delivered" not in note.text
    ]
    counted = [deed for deed in call.transactions if call.conversation.is_authoritative(deed.tool)]
    succeeded = {deed.tool.name for deed in counted if not deed.failed}
    for deed in counted:
        note = notes.get(deed.position)
        if deed.tool.name not in succeeded and deed.subject:
            told.append(f"An attempt to {deed.verb or 'complete'} the {deed.subject} failed")
        elif note and note.status is Status.OPEN and not is_problem(note) and not in_full_only:
            done = capitalised(past_tense(deed.verb or "arrange"))
            told.append(f"{done} the {deed.subject}" if deed.subject else done)
    return [text for text in dict.fromkeys(told) if len(text) <= _LONGEST_QUOTE][:_MOST_DEEDS]


def _requests(call: CallReading, said: Sequence[Fact]) -> Iterator[str]:
    stated = {fact.quote for fact in said}
    for utterance in call.speech[:_OPENING_UTTERANCES]:
        for clause in clauses(utterance, call.classifier) if utterance.role == "caller" else ():
            if clause.quote in stated or MARKER.search(clause.text):
                continue
            for lead, form in _REASONS.items():
                request = form.fullmatch(clause.text)
                if request and is_fit(clause.text, 0, call):
                    wish, _, subject = request["what"].partition(" about ")
                    if what := _in_general(subject or wish, call):
                        yield f"{'Called about' if subject else lead} {what}"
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
    if not 1 < len(kept) <= _LONGEST_REASON or kept[0].lower() in ("it", "that", "them"):
        return ""
    return " ".join([turned[0].lower(), *turned[1:]]) if topics(" ".join(kept[1:])) else ""
