"""What a call was given, as it was given. No words are on record, so they are worked out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import partial

from callmemory.deletion.erasure import Erasure, Scope
from callmemory.memories.memory import Evidence, Memory, Statement
from callmemory.recall.block import framed
from callmemory.recall.lines import Line
from callmemory.recall.serving import LineOutline, Serving

_GONE = "[no longer kept]"


@dataclass(frozen=True)
class Given:
    wording: Memory
    """As it was then."""
    is_outdated: bool


@dataclass(frozen=True)
class PastContext:
    serving: Serving
    items: Sequence[Given | None]
    """None stands for what has since been forgotten or has expired."""
    is_uncertain: bool = False
    """It has no outline, and a call was forgotten since, which may have put earlier values back."""

    def block(self, zone: tzinfo) -> str | None:
        if (outline := self.serving.outline) is None:
            return None
        at = outline.as_of.astimezone(zone)
        line_of = partial(Line.of, at=at, to_another=outline.to_another)
        return framed(
            str(replace(line_of(given.wording), kept=line.kept)) if given else _GONE
            for given, line in zip(self.items, outline.lines, strict=True)
        )


def past_context(
    serving: Serving,
    memories: Mapping[str, Memory],
    committed_at: Mapping[str, datetime],
    erasures: Sequence[Erasure],
) -> PastContext:
    given = [memories.get(memory_id) for memory_id in serving.memory_ids]
    if serving.outline:
        lines = zip(given, serving.outline.lines, strict=True)
        return PastContext(serving, [_by_outline(m, line) if m else None for m, line in lines])
    return PastContext(
        serving,
        [_by_time(memory, serving.at, committed_at) if memory else None for memory in given],
        is_uncertain=any(e.scope is Scope.CALL and e.cutoff > serving.at for e in erasures),
    )


def _by_outline(memory: Memory, line: LineOutline) -> Given | None:
    for wording in (memory, *reversed(memory.revisions)):
        known = [evidence for evidence in wording.evidence if evidence.said_at <= line.confirmed_at]
        if known and len(wording.text) == line.length:
            latest = known[-1].model_copy(update={"said_at": line.confirmed_at})
            return _given(memory, wording, evidence=(latest,), status=line.status)
    return None


def _by_time(memory: Memory, at: datetime, committed_at: Mapping[str, datetime]) -> Given | None:
    """A call's facts are dated by its start, but known only from its commit."""

    def was_known(evidence: Evidence) -> bool:
        return committed_at.get(evidence.call_ref or "", evidence.said_at) <= at

    for wording in (memory, *reversed(memory.revisions)):
        if memory.stored_at <= at or any(map(was_known, wording.evidence)):
            return _given(memory, wording)
    return None


def _given(memory: Memory, wording: Statement, **then: object) -> Given:
    stated = {name: getattr(wording, name) for name in Statement.model_fields}
    was = memory.model_copy(update=stated | then)
    has_changed = wording is not memory or was.status is not memory.status
    return Given(was, has_changed or memory.retired_by is not None)
