"""Carrying out a verdict on two whole memories, by the rules for a new fact, and losing nothing."""

from collections.abc import Sequence
from datetime import datetime

from callmemory.consolidation.reconciliation import reconcile
from callmemory.consolidation.rulings import Incoming
from callmemory.extraction.port import Action, Verdict
from callmemory.memories.history import with_earlier_value
from callmemory.memories.memory import Memory, Statement


def last_news_at(memory: Memory) -> datetime:
    """Its place in time. A date that lay in the future when it was stored is a mistake."""
    ended_at = memory.retired_by.said_at if memory.retired_by else memory.changed_at
    return min(max(memory.changed_at, ended_at), memory.stored_at)


def combined(newer: Memory, older: Sequence[Memory], verdict: Verdict) -> list[Memory]:
    """Those of `older` that change. If `newer` is now part of one, its `merged_ids` say so."""
    said = Statement(**{name: getattr(newer, name) for name in Statement.model_fields})
    last = said.evidence[-1]
    is_corrected = any(revision.reason == "corrected" for revision in newer.revisions[-1:])
    fact = Incoming(
        said.model_copy(update={"evidence": (last,)}),
        is_direct=newer.pinned or is_corrected or last.call_ref is None,
        pinned=newer.pinned or None,
    )
    # As of when it was said, so that nothing counts as later: the order is settled already.
    outcome = reconcile(older, [fact], [verdict], last.said_at)
    action, before = outcome.decisions[0].action, {memory.id: memory for memory in older}
    if action is Action.ADD or (newer.retired_by and action is not Action.CONFIRM):
        return []
    if action is Action.DISCARD:
        # A pin or a correction stands against it, so it is history.
        standing = next((memory for memory in older if memory.pinned), older[0])
        return [_absorbing(with_earlier_value(standing, said), newer)]
    first, *others = (
        memory.model_copy(update={"stored_at": before[memory.id].stored_at})
        for memory in outcome.changed.values()
    )
    if action is Action.CONFIRM:
        first = _absorbing(_confirmed(first, before[first.id], newer), newer)
    elif action is not Action.RETIRE:
        told = {"evidence": newer.evidence, "unmerged": newer.unmerged or first.unmerged}
        first = _absorbing(first.model_copy(update=told), newer)
    return [first, *others]


def _confirmed(memory: Memory, before: Memory, newer: Memory) -> Memory:
    """With every source of both. If the newer one was ended, that ends the fact."""
    wording = newer.unmerged or newer.text
    added = (e.model_copy(update={"wording": e.wording or wording}) for e in newer.evidence)
    evidence = tuple(sorted((*before.evidence, *added), key=lambda source: source.said_at))
    retired_by = None if before.pinned else newer.retired_by
    return memory.model_copy(update={"evidence": evidence, "retired_by": retired_by})


def _absorbing(memory: Memory, absorbed: Memory) -> Memory:
    history = sorted((*memory.revisions, *absorbed.revisions), key=lambda r: r.confirmed_at)
    return memory.model_copy(
        update={
            "revisions": tuple(history),
            "metadata": memory.metadata | absorbed.metadata,
            "stored_at": max(memory.stored_at, absorbed.stored_at),
            "merged_ids": (*memory.merged_ids, *absorbed.ids),
        }
    )
