"""Carrying out verdicts on what is known. Time order is decided here, never by a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from callmemory import limits
from callmemory.calls.call import Decision
from callmemory.consolidation.known import Known
from callmemory.consolidation.renaming import renaming
from callmemory.consolidation.rulings import Incoming, Ruling, overruled
from callmemory.extraction.port import Action, Verdict
from callmemory.memories.history import revised, with_earlier_value, with_status
from callmemory.memories.memory import DATES, MATTERS, Kind, Memory, Statement, Status
from callmemory.memories.wording import terms
from callmemory.values import new_id

PROFILE_FULL = f"The caller already has {limits.MEMORIES_PER_USER:,} memories."
_OUTDATED = "A later call says otherwise."
_UNKNOWN_KEY = "No memory has this key."


@dataclass
class Outcome:
    changed: dict[str, Memory] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)


def reconcile(
    shown: Sequence[Memory],
    incoming: Sequence[Incoming],
    verdicts: Sequence[Verdict],
    at: datetime,
    known: Known | None = None,
) -> Outcome:
    """The verdicts point into `shown`. `known` has those and all the rest, and is kept up."""
    outcome, known = Outcome(), known or Known(shown)
    ids: list[str | None] = [memory.id for memory in shown]
    for fact, verdict in zip(incoming, verdicts, strict=True):
        targets = dict.fromkeys(found for i in verdict.targets if (found := ids[i]) is not None)
        judged = Ruling(verdict.action, [known[i] for i in targets], verdict.text, verdict.reason)
        decision, changed = _decide(fact, judged, known, at)
        for memory in changed:
            known.put(memory)
            outcome.changed[memory.id] = memory
        ids.append(decision.memory_id)
        outcome.decisions.append(decision)
    return outcome


def _decide(
    fact: Incoming, verdict: Ruling, known: Known, at: datetime
) -> tuple[Decision, list[Memory]]:
    if renamed := renaming(fact, known):
        fact, verdict = renamed, Ruling(Action.ADD)
    said = fact.statement
    ruling = overruled(fact, verdict, known) if said.text else _of_status_alone(said, known)
    if ruling.action is Action.ADD and known.is_full:
        ruling = Ruling(Action.DISCARD, reason=PROFILE_FULL)
    if ruling.action is Action.DISCARD:
        return Decision(action=Action.DISCARD, reason=ruling.reason, text=said.text), []
    revises = ruling.action in {Action.UPDATE, Action.REPLACE}
    is_late = revises and _is_newer(ruling.targets[0], said, at)
    changed = (
        [with_earlier_value(ruling.targets[0], said)] if is_late else _changed(fact, ruling, at)
    )
    if not changed:
        return Decision(action=Action.DISCARD, reason=_OUTDATED, text=said.text), []
    first = changed[0]
    pinned = first.pinned if fact.pinned is None else fact.pinned
    changed[0] = first.model_copy(
        update={"metadata": first.metadata | fact.metadata, "pinned": pinned}
    )
    reason = _OUTDATED if is_late else ruling.reason
    decision = Decision(action=ruling.action, reason=reason, memory_id=first.id)
    return decision, [memory.model_copy(update={"stored_at": at}) for memory in changed]


def _of_status_alone(said: Statement, known: Known) -> Ruling:
    """The backend may close a matter by its key, with no new words."""
    if holders := known.holders(said):
        return Ruling(Action.CLOSE, holders)
    return Ruling(Action.DISCARD, reason=_UNKNOWN_KEY)


def _changed(fact: Incoming, ruling: Ruling, at: datetime) -> list[Memory]:
    said = fact.statement
    if ruling.action is Action.ADD:
        return [Memory(id=new_id(), created_at=at, stored_at=at, **dict(said))]
    first, *others = ruling.targets
    match ruling.action:
        case Action.CONFIRM:
            return [_confirmed(first, fact, at)]
        case Action.UPDATE:
            return [_updated(first, fact, ruling.text)]
        case Action.REPLACE:
            return [_replaced(first, said), *_retired(others, said, at)]
        case Action.CLOSE:
            older = (memory for memory in ruling.targets if not _is_newer(memory, said, at))
            return [_closed(m, fact, ruling.text, is_first=m is first) for m in older]
        case _:
            return _retired(ruling.targets, said, at)


def _confirmed(memory: Memory, fact: Incoming, at: datetime) -> Memory:
    said = fact.statement
    (source,) = said.evidence
    if source.call_ref and any(e.call_ref == source.call_ref for e in memory.evidence):
        return memory
    source = source.model_copy(update={"wording": said.text})
    evidence = tuple(sorted((*memory.evidence, source), key=lambda e: e.said_at))
    stands = _is_newer(memory, said, at) or (memory.pinned and not fact.is_direct)
    expires_at = memory.expires_at if stands else said.expires_at
    return memory.model_copy(update={"evidence": evidence, "expires_at": expires_at})


def _updated(memory: Memory, fact: Incoming, wording: str | None) -> Memory:
    said = fact.statement
    if memory.kind is Kind.ISSUE and not wording and not fact.is_direct:
        wording = _with_news(memory, said.text)
    changes: dict[str, Any] = {"text": wording, "unmerged": said.text} if wording else {}
    if said.kind is Kind.FACT or (memory.kind in MATTERS and said.kind not in MATTERS):
        changes |= {"kind": memory.kind, "status": memory.status}
    said = said.model_copy(update=changes)
    # New dates take the place of all the old ones, and so does a matter that is opened again.
    is_reopened = memory.is_over(said.said_at) and said.status is Status.OPEN
    is_dated = is_reopened or any(getattr(said, name) for name in DATES)
    return revised(memory, _carrying(memory, said, () if is_dated else DATES), "updated")


def _replaced(memory: Memory, said: Statement) -> Memory:
    return revised(memory, _carrying(memory, said), "replaced")


def _closed(memory: Memory, fact: Incoming, wording: str | None, *, is_first: bool) -> Memory:
    said = fact.statement
    if not said.text:
        return with_status(memory, Status.CLOSED, said.said_at)
    if fact.is_direct and memory.key and is_first:
        wording = said.text
    text = (is_first and wording) or _joined(memory.text, said.text)
    closing = Statement(
        text=text,
        unmerged=said.text if text != said.text else None,
        kind=memory.kind,
        evidence=said.evidence,
        status=Status.CLOSED,
        expires_at=said.expires_at or memory.expires_at,
        key=said.key if is_first else None,
    )
    return revised(memory, _carrying(memory, closing, DATES), "updated")


def _with_news(issue: Memory, news: str) -> str | None:
    """News of a ticket, such as its escalation, must not take the place of what is wrong."""
    fault = issue.text.removesuffix(f". {issue.unmerged}")
    told = terms(fault) - terms(issue.key or "")
    is_retold = 2 * len(told & terms(news)) > len(told)
    return None if is_retold or not issue.key else _joined(fault, news)


def _joined(old: str, new: str) -> str:
    return new if terms(old) <= terms(new) else f"{old.rstrip('.')}. {new}"


def _carrying(memory: Memory, said: Statement, dates: Sequence[str] = ()) -> Statement:
    """The new value, with whatever of the old one's state it leaves unsaid."""
    still_says_it = memory.value and terms(memory.value) <= terms(said.text)
    names = ["key", "about", *dates, *(("field", "value") if still_says_it else ())]
    carried = {
        name: getattr(memory, name)
        for name in names
        if getattr(said, name) is None and getattr(memory, name) is not None
    }
    return said.model_copy(update={**carried, "carried": tuple(carried)})


def _retired(memories: Sequence[Memory], said: Statement, at: datetime) -> list[Memory]:
    ending = {"retired_by": said.evidence[0]}
    return [
        memory.model_copy(update=ending) for memory in memories if not _is_newer(memory, said, at)
    ]


def _is_newer(memory: Memory, said: Statement, at: datetime) -> bool:
    dates = (statement.changed_at for statement in (memory, *memory.revisions))
    # A date in the future is a mistake, and must not outrank everything said until then.
    return any(date > said.said_at and not said.said_at <= at < date for date in dates)
