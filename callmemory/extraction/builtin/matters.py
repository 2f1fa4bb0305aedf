"""Ties a call's problems to the tickets, promises and remedies that followed them.

A fact that names a reference is closed with it, in whichever later call that happens.
"""

from bisect import bisect_left
from collections.abc import Sequence

from callmemory.extraction.builtin.classifier import Classifier
from callmemory.extraction.builtin.judge.closing import closeness, subjects
from callmemory.extraction.builtin.promises import Promise
from callmemory.extraction.builtin.tool_notes import reference_in
from callmemory.extraction.port import Fact
from callmemory.language.patterns import pattern
from callmemory.memories.memory import MATTERS, Kind, Status

_CONTACT = pattern(r"\b(?:call|ring|phone|get back|in touch)")
_CALLBACK = pattern(r"call ?back")
_THING = pattern(r"(?:there|the|an?|my|our|(?:I|we)(?:'ve| have)(?: got)? no)\b")
_ORDER_STATUS = pattern(r"Order \S+: status |.*status delivered")
"""That an order is complete does not mean that all is well with it."""
_NEARBY = 4
_SAME_STRETCH = 60
"""The most turns between a problem and its ticket."""


def is_problem(fact: Fact) -> bool:
    return fact.kind is Kind.ISSUE and fact.status is Status.OPEN


def with_problems_found(said: Sequence[Fact], notes: Sequence[Fact]) -> list[Fact]:
    """What was said just before a ticket that has no other cause is its problem, however put."""
    ticket = next((n for n in notes if _is_ticket(n) and n.status is Status.OPEN), None)
    if not ticket or any(map(is_problem, said)):
        return list(said)
    before = [fact for fact in said if 0 < ticket.turns[-1] - fact.turns[-1] <= 2]
    plain = [f for f in before if not (f.field or f.about or f.expires_on or f.starts_on)]
    things = [f for f in plain if f.kind not in MATTERS and (f.passing or _THING.match(f.text))]
    cause = things[-1] if things else None
    as_problem = {"kind": Kind.ISSUE, "status": Status.OPEN, "passing": False}
    return [fact.model_copy(update=as_problem) if fact is cause else fact for fact in said]


def linked(
    said: Sequence[Fact], notes: Sequence[Fact], promises: Sequence[Promise], classifier: Classifier
) -> list[Fact]:
    """All that the call leaves, with no matter in it twice. `notes` are in the call's order."""
    unmerged = {id(note): note for note in notes}
    last_promise = max((promise.fact.turns[0] for promise in promises), default=-1)
    facts, had_a_problem = [], False
    for at, fact in enumerate(said, 1):
        if had_a_problem and fact.kind is Kind.ISSUE and not subjects(fact.text):
            continue  # "Still waiting" and "that fixed it" are about this call's problem
        if is_problem(fact):
            had_a_problem, near = True, _near(fact, notes, _SAME_STRETCH)
            news = [f.text for f in said[at : at + _NEARBY] if f.status is Status.CLOSED]
            # In the same call, "that fixed it" is enough.
            if any(not subjects(n) or closeness(n, fact.text, classifier.similarity) for n in news):
                fact = fact.model_copy(update={"status": Status.CLOSED})
            elif handling := _handling(_that_may_concern(fact, near)):
                ticket = unmerged.pop(id(handling), None) if _is_ticket(handling) else None
                fact = _merged(fact, ticket) if ticket else _about(fact, handling)
            elif last_promise < fact.turns[-1] and _is_remedied(fact, near):
                fact = fact.model_copy(update={"status": Status.CLOSED})
        facts.append(fact)
    for promise in promises:
        record = _record_of(promise.fact, _near(promise.fact, notes, _NEARBY))
        if record and id(record) in unmerged:
            unmerged[id(record)] = _citing(record, promise.fact.turns)
        elif promise.accepted and not record:
            facts.append(_with_its_ticket(promise.fact, notes))
    return [*facts, *unmerged.values()]


def _near(fact: Fact, notes: Sequence[Fact], reach: int) -> Sequence[Fact]:
    first, last = (
        bisect_left(notes, turn, key=lambda note: note.turns[-1])
        for turn in (fact.turns[0] - reach, fact.turns[0] + reach + 1)
    )
    return notes[first:last]


def _is_ticket(note: Fact) -> bool:
    return bool(note.key) and note.kind is Kind.ISSUE


def _that_may_concern(problem: Fact, notes: Sequence[Fact]) -> list[Fact]:
    """A ticket takes a while to raise. Anything else is on the same subject only if it is near."""
    after = [note for note in notes if note.turns[-1] > problem.turns[0]]
    return [
        note
        for note in after or [note for note in notes if note.kind is Kind.ISSUE]
        if _is_ticket(note) or abs(note.turns[-1] - problem.turns[-1]) <= _NEARBY
    ]


def _handling(notes: Sequence[Fact]) -> Fact | None:
    """The open ticket, or else the open order or visit, that deals with a problem."""
    ended = {reference_in(n).partition(" ")[2] for n in notes if n.status is Status.CLOSED} - {""}
    under_way = [
        note
        for note in notes
        if note.status is Status.OPEN
        and note.kind in MATTERS
        and reference_in(note).partition(" ")[2] not in ended
    ]
    return min(under_way, key=lambda n: (n.kind is not Kind.ISSUE, not n.key), default=None)


def _is_remedied(problem: Fact, notes: Sequence[Fact]) -> bool:
    """A tool went on to settle something, as a refund does, or at once changed a setting."""
    return any(
        0 < note.turns[-1] - problem.turns[0] <= (2 * _NEARBY if over else _NEARBY - 1)
        for note in notes
        if (over := note.status is Status.CLOSED) or (note.kind is Kind.DECISION and not note.key)
        if not _ORDER_STATUS.match(note.text)
    )


def _with_its_ticket(promise: Fact, notes: Sequence[Fact]) -> Fact:
    tickets = [note for note in _near(promise, notes, _SAME_STRETCH) if note.kind is Kind.ISSUE]
    tickets.sort(key=lambda note: abs(note.turns[-1] - promise.turns[0]))
    return _about(promise, ticket) if (ticket := _handling(tickets)) else promise


def _record_of(promise: Fact, notes: Sequence[Fact]) -> Fact | None:
    """The tool's note that already says what was promised."""
    if _CONTACT.search(promise.text):
        return next((note for note in notes if _CALLBACK.search(note.text)), None)
    for note in notes:
        day = note.due_at.date() if note.due_at else note.expires_on
        if day and (not promise.due_at or promise.due_at.date() == day):
            return note
    return None


def _citing(fact: Fact, turns: Sequence[int], **changes: object) -> Fact:
    return fact.model_copy(update={"turns": tuple(sorted({*fact.turns, *turns})), **changes})


def _merged(problem: Fact, ticket: Fact) -> Fact:
    details = ticket.text.partition(": ")[2].split(", ")
    gists = [part.removeprefix("summary ") for part in details if part.startswith("summary ")]
    text = f"{problem.text} ({': '.join([reference_in(ticket), *gists])})"
    return _citing(problem, ticket.turns, text=text, key=ticket.key, due_at=ticket.due_at)


def _about(fact: Fact, note: Fact) -> Fact:
    if not (reference := reference_in(note)):
        return fact
    return _citing(fact, note.turns[-1:], text=f"{fact.text} ({reference})")
