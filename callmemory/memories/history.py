"""A memory's earlier values: adding one, and taking back what a call said."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, Literal

from callmemory.language.words import content_stems
from callmemory.memories.memory import Evidence, Memory, Revision, Statement, Status

_MOST_REVISIONS = 50
_MOST_SOURCES = 50


def revised(
    memory: Memory, said: Statement, reason: Literal["updated", "replaced", "corrected"]
) -> Memory:
    """The memory with a new value, and its old one in its history."""
    ended_at = max(said.said_at, memory.confirmed_at)
    history = (*memory.revisions, Revision(**_statement(memory), ended_at=ended_at, reason=reason))
    return memory.model_copy(update={**_statement(said), "revisions": history})


def with_status(memory: Memory, status: Status, at: datetime) -> Memory:
    if status is memory.status:
        return memory
    return memory.model_copy(update={"status": status, "status_set_at": at})


def trimmed(memory: Memory) -> Memory:
    """With its latest earlier values, and its first and latest sources. Not for a legal hold."""
    first, *later = memory.evidence
    evidence, revisions = (first, *later[1 - _MOST_SOURCES :]), memory.revisions[-_MOST_REVISIONS:]
    return memory.model_copy(update={"evidence": evidence, "revisions": revisions})


def without_call(memory: Memory, call_refs: Collection[str]) -> Memory | None:
    """The memory as it would be had these calls never happened."""

    left: list[Statement] = []
    lost_a_detail = False
    for statement in (*memory.revisions, memory):
        evidence = tuple(e for e in statement.evidence if e.call_ref not in call_refs)
        changes: dict[str, Any] = {"evidence": evidence}
        if lost_a_detail:
            changes |= {n: getattr(left[-1], n) if left else None for n in statement.carried}
        if lost_a_detail and statement.unmerged:
            changes |= {"text": statement.unmerged, "unmerged": None}
        if (wording := _own_wording(statement, evidence)) is not None:
            changes |= {"text": wording, "unmerged": None}
        if "text" in changes and (statement.value or "") not in changes["text"]:
            changes |= {"field": None, "value": None}
        lost_a_detail |= not evidence or wording is not None
        left += [statement.model_copy(update=changes)] if evidence else []
    if not left:
        return None
    *revisions, latest = left
    current = _statement(latest)
    if memory.retired_by and memory.retired_by.call_ref in call_refs:
        current["retired_by"] = None
    return memory.model_copy(update={**current, "revisions": tuple(revisions)})


def _own_wording(statement: Statement, left: Sequence[Evidence]) -> str | None:
    """What the evidence that is left said, if the text came from evidence that has gone."""
    origin = next((e for e in statement.evidence if e.wording is None), statement.evidence[0])
    if not left or origin in left:
        return None
    if wording := next((e.wording for e in left if e.wording), None):
        return None if wording == statement.text else wording
    # Release 1.0.0 kept only the quote. One that shares no word, such as "yes", accepted the text.
    stems = set(content_stems(statement.text))
    shared, quote = max((len(stems & set(content_stems(e.quote))), e.quote) for e in left)
    return quote if 0 < shared < len(stems) else None


def with_earlier_value(memory: Memory, said: Statement) -> Memory:
    """A call that arrived late is history already: it ended when something else was next said."""
    later = (e.said_at for s in (memory, *memory.revisions) for e in s.evidence)
    ended_at = min((at for at in later if at > said.said_at), default=memory.changed_at)
    earlier = Revision(**_statement(said), ended_at=ended_at, reason="replaced")
    history = sorted((*memory.revisions, earlier), key=lambda revision: revision.said_at)
    return memory.model_copy(update={"revisions": tuple(history)})


def _statement(source: Statement) -> dict[str, Any]:
    return {name: getattr(source, name) for name in Statement.model_fields}
