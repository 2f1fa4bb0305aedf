"""What a call was given, in the words of the time. Only ids are on record, so it is worked out."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from callmemory.memory import Evidence, Memory, Statement
from callmemory.records.servings import Serving


@dataclass(frozen=True)
class Given:
    wording: Statement
    is_outdated: bool


def given_in(
    serving: Serving, memories: Mapping[str, Memory], committed_at: Mapping[str, datetime]
) -> list[Given | None]:
    """None stands for what has since been forgotten or has expired.

    A call's facts are dated by its start, but known only from its commit: `committed_at`, by ref.
    """

    def was_known(evidence: Evidence) -> bool:
        return committed_at.get(evidence.call_ref or "", evidence.said_at) <= serving.at

    def as_it_was(memory: Memory) -> Given | None:
        for wording in (memory, *reversed(memory.revisions)):
            if any(map(was_known, wording.evidence)):
                return Given(wording, wording is not memory or memory.retired_by is not None)
        return None

    return [as_it_was(memories[i]) if i in memories else None for i in serving.memory_ids]
