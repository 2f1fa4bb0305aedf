"""Carrying out verdicts on what is known. Time order is decided here, never by a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import JsonValue

from callmemory.calls.call import Decision
from callmemory.extraction.port import Action, Verdict
from callmemory.memories.history import revised, with_earlier_value
from callmemory.memories.memory import Memory, Statement, Status
from callmemory.values import new_id

_MOST_SOURCES = 50
_OUTDATED = "A later call says otherwise."


@dataclass(frozen=True)
class Incoming:
    """A checked fact, with its one piece of evidence."""

    statement: Statement
    metadata: dict[str, JsonValue] = field(default_factory=dict)


@dataclass
class Outcome:
    changed: dict[str, Memory] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)


def reconcile(
    known: Sequence[Memory],
    incoming: Sequence[Incoming],
    verdicts: Sequence[Verdict],
    at: datetime,
) -> Outcome:
    outcome = Outcome()
    current = {memory.id: memory for memory in known}
    ids: list[str | None] = list(current)
    for fact, verdict in zip(incoming, verdicts, strict=True):
        targets = [current[found] for i in verdict.targets if (found := ids[i]) is not None]
        decision, changed = _carry_out(fact, verdict, targets, at)
        for memory in changed:
            current[memory.id] = outcome.changed[memory.id] = memory
        ids.append(decision.memory_id)
        outcome.decisions.append(decision)
    return outcome


def _carry_out(
    fact: Incoming, verdict: Verdict, targets: Sequence[Memory], at: datetime
) -> tuple[Decision, list[Memory]]:
    said = fact.statement
    if verdict.action is Action.DISCARD:
        return Decision(action=Action.DISCARD, reason=verdict.reason, text=said.text), []
    if verdict.action is Action.ADD or not targets:
        memory = Memory(
            id=new_id(), created_at=at, stored_at=at, metadata=fact.metadata, **dict(said)
        )
        return Decision(action=Action.ADD, reason=verdict.reason, memory_id=memory.id), [memory]

    first, reason = targets[0], verdict.reason
    match verdict.action:
        case Action.CONFIRM:
            changed = [_confirmed(first, said, at)]
        case Action.UPDATE | Action.REPLACE if _is_newer(first, said, at):
            changed, reason = [with_earlier_value(first, said)], _OUTDATED
        case Action.UPDATE:
            merging = {"text": verdict.text, "unmerged": said.text} if verdict.text else {}
            changed = [revised(first, said.model_copy(update=merging), "updated")]
        case Action.REPLACE:
            changed = [revised(first, said, "replaced"), *_retired(targets[1:], said, at)]
        case Action.RETIRE:
            changed = _retired(targets, said, at)
        case Action.CLOSE:
            changed = [
                _closed(m, said, verdict.text) for m in targets if not _is_newer(m, said, at)
            ]
    if not changed:
        return Decision(action=Action.DISCARD, reason=_OUTDATED, text=said.text), []
    changed[0] = changed[0].model_copy(update={"metadata": changed[0].metadata | fact.metadata})
    decision = Decision(action=verdict.action, reason=reason, memory_id=changed[0].id)
    return decision, [memory.model_copy(update={"stored_at": at}) for memory in changed]


def _confirmed(memory: Memory, said: Statement, at: datetime) -> Memory:
    (source,) = said.evidence
    if source.call_ref and any(e.call_ref == source.call_ref for e in memory.evidence):
        return memory
    first, *later = sorted((*memory.evidence, source), key=lambda e: e.said_at)
    expires_at = memory.expires_at if _is_newer(memory, said, at) else said.expires_at
    evidence = (first, *later[1 - _MOST_SOURCES :])
    return memory.model_copy(update={"evidence": evidence, "expires_at": expires_at})


def _closed(memory: Memory, said: Statement, wording: str | None) -> Memory:
    text = wording or f"{memory.text.rstrip('.')}. {said.text}"
    closing = {"text": text, "unmerged": said.text, "evidence": said.evidence}
    return revised(
        memory, memory.model_copy(update={**closing, "status": Status.CLOSED}), "updated"
    )


def _retired(memories: Sequence[Memory], said: Statement, at: datetime) -> list[Memory]:
    ending = {"retired_by": said.evidence[0]}
    return [
        memory.model_copy(update=ending) for memory in memories if not _is_newer(memory, said, at)
    ]


def _is_newer(memory: Memory, said: Statement, at: datetime) -> bool:
    dates = (statement.confirmed_at for statement in (memory, *memory.revisions))
    # A date in the future is a mistake, and must not outrank everything said until then.
    return any(date > said.said_at and not said.said_at <= at < date for date in dates)
