"""Finding the summaries that tell of something as it no longer is.

A summary is never rewritten. It is left out for as long as a memory contradicts it, so one that
was set aside by a call is served again if that call is deleted.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from callmemory.extraction.wording import NEGATION
from callmemory.memories.memory import MATTERS, Evidence, Kind, Memory, Statement, Status
from callmemory.memories.wording import terms

_FRAMING = terms("caller customer user name live prefer like love want need own got get use")


@dataclass(frozen=True)
class _Change:
    """A value that a memory had, and has no more."""

    old: Statement
    new: Statement | None
    """None if nothing took its place: the memory was retired or closed."""
    until: datetime | None
    """None for a mistake, which was never true."""
    later_calls: frozenset[str]
    """They tell of the change itself."""


def outdated_summaries(memories: Sequence[Memory]) -> frozenset[str]:
    summaries = _Summaries([memory for memory in memories if memory.kind is Kind.SUMMARY])
    if not summaries.by_id:
        return frozenset()
    changes = (
        c for memory in memories if memory.kind is not Kind.SUMMARY for c in _changes(memory)
    )
    return frozenset(found for change in changes for found in summaries.contradicted_by(change))


def _changes(memory: Memory) -> Iterator[_Change]:
    values = (*memory.revisions, memory)
    if memory.retired_by:
        ending = [memory.retired_by]
    elif memory.status is Status.CLOSED:
        closing = (e for value in values if value.status is Status.CLOSED for e in value.evidence)
        ending = [e for e in closing if e.said_at >= (memory.status_set_at or e.said_at)]
    else:
        for position, old in enumerate(memory.revisions, 1):
            if old.reason == "corrected":
                yield _Change(old, memory, None, frozenset())
            else:
                later = _calls(e for value in values[position:] for e in value.evidence)
                yield _Change(old, memory, old.ended_at, later)
        return
    until = ending[0].said_at if ending else memory.status_set_at
    yield from (_Change(value, None, until, _calls(ending)) for value in values)


def _calls(evidence: Iterable[Evidence]) -> frozenset[str]:
    return frozenset(e.call_id for e in evidence if e.call_id)


class _Summaries:
    def __init__(self, summaries: Sequence[Memory]) -> None:
        self.by_id = {summary.id: summary for summary in summaries}
        self._by_call: defaultdict[str, set[str]] = defaultdict(set)
        for summary in summaries:
            for call in _calls(summary.evidence):
                self._by_call[call].add(summary.id)
        self._found: set[str] = set()

    def contradicted_by(self, change: _Change) -> set[str]:
        """Those not yet found."""
        old = terms(change.old.text) - _FRAMING
        new = terms(change.new.text) - _FRAMING if change.new else frozenset()
        is_denied = change.new and _denies(change.old) != _denies(change.new)
        dropped = old - new or (old if is_denied else frozenset())
        if not dropped:
            return set()
        found = {
            summary_id
            for summary_id in self._of_its_calls(change, dropped)
            | self._of_others(change, old, new)
            if change.later_calls.isdisjoint(_calls(self.by_id[summary_id].evidence))
        }
        self._found |= found
        return found

    def _of_its_calls(self, change: _Change, dropped: frozenset[str]) -> set[str]:
        """These are known to have told of it, so one word is enough, and for a matter none."""
        own = {i for call in _calls(change.old.evidence) for i in self._by_call.get(call, ())}
        if change.new is None and change.old.kind in MATTERS:
            return own
        return {i for i in own if not dropped.isdisjoint(self._terms[i])}

    def _of_others(self, change: _Change, old: frozenset[str], new: frozenset[str]) -> set[str]:
        """These must have all that was dropped, with more of the value around it."""
        value = terms(change.old.value or "")
        stated = value if value - new else old
        if not (dropped := stated - new):
            return set()
        rarest = min((self._by_term.get(term, set()) for term in dropped), key=len)
        is_mistake = change.until is None
        least = 1 if stated is value or is_mistake else 2
        return {
            i
            for i in rarest - self._found
            if dropped <= (told := self._terms[i])
            and len(stated & told) >= max(least, len(stated) / 2)
            and not (new - old and new - old <= told)
            and (change.until is None or self.by_id[i].said_at < change.until)
        }

    @cached_property
    def _terms(self) -> dict[str, frozenset[str]]:
        return {summary_id: terms(summary.text) for summary_id, summary in self.by_id.items()}

    @cached_property
    def _by_term(self) -> dict[str, set[str]]:
        by_term = defaultdict(set)
        for summary_id, told in self._terms.items():
            for term in told:
                by_term[term].add(summary_id)
        return by_term


def _denies(statement: Statement) -> bool:
    return NEGATION.search(statement.text) is not None
