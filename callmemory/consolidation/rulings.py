"""What code decides whatever the verdict: keys, fields, people, pins and corrections."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pydantic import JsonValue

from callmemory.consolidation.known import Known
from callmemory.extraction.port import Action
from callmemory.language.words import squash, words
from callmemory.memories.memory import DATES, MATTERS, WISHES, Kind, Memory, Statement, Status
from callmemory.memories.people import person_id
from callmemory.memories.policy import NAME_FIELD
from callmemory.memories.wording import terms

PINNED = "A pinned memory says otherwise."
CORRECTED = "It repeats a mistake that was corrected."
_NOT_YET_CHANGED = "It is known, and so is the value that follows it."


@dataclass(frozen=True)
class Incoming:
    """A checked fact, with its one piece of evidence."""

    statement: Statement
    metadata: dict[str, JsonValue] = field(default_factory=dict)
    is_direct: bool = False
    """It was written through the API, and not heard in a call."""
    pinned: bool | None = None


@dataclass(frozen=True)
class Ruling:
    """A verdict whose targets are memories."""

    action: Action
    targets: Sequence[Memory] = ()
    text: str | None = None
    reason: str = ""


def overruled(fact: Incoming, verdict: Ruling, known: Known) -> Ruling:
    said = fact.statement
    if verdict.action is Action.DISCARD and not verdict.targets and not fact.is_direct:
        return verdict
    ruling = _within_bounds(fact, verdict)
    if holders := known.holders(said):
        ruling = _on_holders(fact, ruling, holders)
    ruling = _with_state(fact, ruling)
    if fact.is_direct or said.kind is Kind.SUMMARY:
        return ruling
    is_from_the_system = said.key and said.evidence[-1].confirmed_by == "system"
    targets = {memory.id for memory in ruling.targets}
    if not is_from_the_system and known.mistakes.are_repeated_in(said, targets):
        return Ruling(Action.DISCARD, reason=CORRECTED)
    return _sparing_pins(ruling, has_slot=bool(holders))


def _within_bounds(fact: Incoming, verdict: Ruling) -> Ruling:
    said, action = fact.statement, verdict.action
    if said.status is Status.CLOSED and verdict.targets and action is not Action.DISCARD:
        action = Action.CLOSE
    # The backend expects to find what it has keyed or pinned.
    if fact.is_direct and (said.key or said.field or fact.pinned):
        action = {Action.DISCARD: Action.ADD, Action.RETIRE: Action.REPLACE}.get(action, action)
    targets = [memory for memory in verdict.targets if _may_act_on(said, action, memory)]
    if action is Action.ADD or (not targets and (verdict.targets or action is not Action.DISCARD)):
        return Ruling(Action.ADD, reason=verdict.reason if verdict.action is Action.ADD else "")
    # A merged wording holds details of the first target.
    text = verdict.text if targets[:1] == verdict.targets[:1] else None
    return Ruling(action, targets, text, verdict.reason)


def _may_act_on(said: Statement, action: Action, memory: Memory) -> bool:
    # One tool's `confirmation` is another's `booking_id`, so only the ids must agree.
    ids = [key and key.split(":", 1)[-1] for key in (said.key, memory.key)]
    for ours, theirs in (ids, (said.field, memory.field)):
        if ours and theirs and ours.casefold() != theirs.casefold():
            return False
    # A fault that has come back is a new matter, and the old one keeps how it ended.
    is_new_matter = memory.is_over(said.said_at) and not said.is_over(said.said_at)
    if is_new_matter and action is not Action.CLOSE and memory.confirmed_at <= said.said_at:
        return False
    # A promise ends, and would take with it the standing need that it was made to fit.
    if said.kind is Kind.COMMITMENT and memory.kind in WISHES and not said.is_over(said.said_at):
        return False
    is_of_the_account = (
        memory.kind in MATTERS
        and None in {said.about, memory.about}
        and (said.kind in MATTERS or action is Action.CLOSE)
    )
    return is_of_the_account or person_id(said.about) == person_id(memory.about)


def _on_holders(fact: Incoming, verdict: Ruling, holders: Sequence[Memory]) -> Ruling:
    """The memory with the same key or field takes the fact. A verdict on it may still help."""
    said, memory = fact.statement, holders[0]
    if fact.is_direct or [target.id for target in verdict.targets[:1]] != [memory.id]:
        judged = Ruling(Action.ADD)
    else:
        judged = verdict
    if judged.action is Action.DISCARD:
        return judged
    if said.status is Status.CLOSED or judged.action is Action.CLOSE:
        others = verdict.targets if verdict.action is Action.CLOSE else ()
        closed = {target.id: target for target in (memory, *others)}
        return Ruling(Action.CLOSE, list(closed.values()), judged.text)
    if judged.action is Action.RETIRE:
        return Ruling(Action.RETIRE, holders, reason=judged.reason)
    if said.field and (len(holders) > 1 or not _has_value(fact, memory, judged)):
        holding = memory.in_force(said.said_at)
        # Until the move, the old address is still true, and saying it does not call the move off.
        if not fact.is_direct and holding and not said.starts_at and _has_value(fact, holding):
            return Ruling(Action.DISCARD, reason=_NOT_YET_CHANGED)
        return Ruling(Action.REPLACE, holders)
    is_reworded = said.text != memory.text and (fact.is_direct or not said.field)
    if not is_reworded or judged.action is Action.CONFIRM:
        return Ruling(Action.CONFIRM, [memory])
    if judged.action is Action.REPLACE:
        return Ruling(Action.REPLACE, holders, reason=judged.reason)
    return Ruling(Action.UPDATE, [memory], judged.text, judged.reason)


def _has_value(fact: Incoming, held: Statement, judged: Ruling | None = None) -> bool:
    new, old = fact.statement.value or "", held.value or ""
    if fact.is_direct:
        return new == old
    # "Tom" says less than "Tom Baker", but the plan "Fibre" is not the plan "Fibre Plus".
    may_say_less = held.field == NAME_FIELD or (judged and judged.action is Action.CONFIRM)
    return squash(new) == squash(old) or bool(may_say_less and set(words(new)) <= set(words(old)))


def _with_state(fact: Incoming, ruling: Ruling) -> Ruling:
    """The same words are an update if they come with a new key, field, date or status."""
    if ruling.action is Action.CLOSE and not fact.is_direct:
        still_open = [memory for memory in ruling.targets if memory.status is Status.OPEN]
        if not still_open:
            return Ruling(Action.CONFIRM, ruling.targets)
        return replace(ruling, targets=still_open)
    if ruling.action is not Action.CONFIRM:
        return ruling
    said, memory = fact.statement, ruling.targets[0]
    is_news = (
        (said.key and not memory.key)
        or (said.field and not memory.field)
        or (said.kind in MATTERS and (memory.kind not in MATTERS or said.status != memory.status))
        or any(getattr(said, name) not in {None, getattr(memory, name)} for name in DATES)
    )
    if not is_news or (memory.pinned and not fact.is_direct):
        return ruling
    says_less = not fact.is_direct and terms(said.text) < terms(memory.text)
    return Ruling(Action.UPDATE, [memory], memory.text if says_less else None, ruling.reason)


def _sparing_pins(ruling: Ruling, *, has_slot: bool) -> Ruling:
    free = [memory for memory in ruling.targets if not memory.pinned]
    if ruling.action in {Action.CONFIRM, Action.DISCARD} or len(free) == len(ruling.targets):
        return ruling
    if ruling.action is Action.UPDATE and ruling.targets[0].pinned and not has_slot:
        return Ruling(Action.ADD, reason="It adds to a pinned memory.")
    if free and ruling.action in {Action.RETIRE, Action.CLOSE}:
        return Ruling(ruling.action, free, reason=ruling.reason)
    if ruling.action is Action.UPDATE and not ruling.targets[0].pinned:
        return ruling
    return Ruling(Action.DISCARD, reason=PINNED)
