"""What a call was given, in the words of the time. Only ids are on record, so it is worked out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from callmemory.deletion.erasure import Erasure, Scope
from callmemory.memories.memory import Evidence, Memory, Statement
from callmemory.recall.serving import Serving


@dataclass(frozen=True)
class Given:
    wording: Statement
    is_outdated: bool


@dataclass(frozen=True)
class PastContext:
    serving: Serving
    items: Sequence[Given | None]
    """None stands for what has since been forgotten or has expired."""
    is_uncertain: bool
    """Forgetting a call puts earlier values back, and leaves no mark on the memories."""


def past_context(
    serving: Serving,
    memories: Mapping[str, Memory],
    committed_at: Mapping[str, datetime],
    erasures: Sequence[Erasure],
) -> PastContext:
    """A call's facts are dated by its start, but known only from its commit: `committed_at`."""

    def was_known(evidence: Evidence) -> bool:
        return committed_at.get(evidence.call_ref or "", evidence.said_at) <= serving.at

    def as_it_was(memory: Memory) -> Given | None:
        for wording in (memory, *reversed(memory.revisions)):
            if memory.stored_at <= serving.at or any(map(was_known, wording.evidence)):
                return Given(wording, wording is not memory or memory.retired_by is not None)
        return None

    return PastContext(
        serving,
        [as_it_was(memories[i]) if i in memories else None for i in serving.memory_ids],
        is_uncertain=any(e.scope is Scope.CALL and e.cutoff > serving.at for e in erasures),
    )
