"""What one deletion takes away, as pure functions from what is stored to what may remain.

The same functions serve three times. While the deletion is open they are its fence, applied to
everything that is read. The destroy steps store their results, and the verify step counts what
they would still change. Afterwards they keep an earlier call from bringing anything back.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from typing import TypeVar

from pydantic import Field, JsonValue

from callmemory.calls.call import Call, Metadata, Report
from callmemory.calls.conversation import Turn
from callmemory.deletion.trace import Trace, blank
from callmemory.memories.history import without_call
from callmemory.memories.memory import DataClass, Evidence, Kind, Memory, Statement
from callmemory.profiles.profile import Profile
from callmemory.values import Value

ALL_CLASSES = frozenset(DataClass)
SOMEONE_ELSE = "someone else"
AnyStatement = TypeVar("AnyStatement", bound=Statement)
Alteration = tuple[Memory, Memory | None]
"""A memory, and what is left of it."""


class Scope(StrEnum):
    USER = "user"
    CALL = "call"
    MEMORIES = "memories"
    TOPIC = "topic"


class Erasure(Value):
    """Stored with the deletion and in the ledger, so fields are only ever added."""

    scope: Scope
    cutoff: datetime
    """Calls that began after this, and memories written after it, are out of reach."""
    classes: frozenset[DataClass] = ALL_CLASSES
    call_refs: frozenset[str] = frozenset()
    memory_ids: frozenset[str] = frozenset()
    merged_ids: frozenset[str] = frozenset()
    """Of the memories that became part of those. A restored backup may hold them apart."""
    cited_turns: dict[str, frozenset[int]] = Field(default_factory=dict)
    trace: Trace | None = None
    fenced_at: datetime | None = None
    """Set if `cutoff` is when a caller spoke. What they had said by then may be stored later."""
    spared: frozenset[str] = frozenset()
    """The ids of the memories, calls and profile of a user who was merged with this one later."""

    @property
    def is_of_facts(self) -> bool:
        return self.scope in {Scope.MEMORIES, Scope.TOPIC}

    @property
    def is_of_whole_user(self) -> bool:
        return self.scope is Scope.USER and self.classes == ALL_CLASSES

    def came_after(self, memory: Memory) -> bool:
        """Whether it was last said after the request, and so stays."""
        if self.fenced_at and self.cutoff < memory.stored_at <= self.fenced_at:
            return memory.confirmed_at > self.cutoff
        return memory.stored_at > self.cutoff

    def takes_profile(self, profile: Profile) -> bool:
        """Whether its key, traits and identifiers go."""
        if profile.id in self.spared:
            return False
        described_at = self.fenced_at and profile.details.described_at
        return self.is_of_whole_user and (described_at or profile.created_at) <= self.cutoff

    def takes_from(self, call: Call) -> frozenset[DataClass]:
        """The classes of which nothing from this call may remain."""
        if call.ref in self.spared:
            return frozenset()
        if self.scope is Scope.USER and call.began_at <= self.cutoff:
            return self.classes
        if call.ref not in self.call_refs:
            return frozenset()
        return frozenset({DataClass.AUDIO}) if self.is_of_facts else self.classes

    def trace_in(self, call: Call, turns: Sequence[Turn]) -> Trace | None:
        """The trace, if this call came before the deletion and spoke of what it forgot."""
        if self.trace is None or call.began_at > self.cutoff:
            return None
        # Other calls keep their facts when one is deleted; only its copy, imported later, does not.
        if self.scope is Scope.CALL and call.created_at <= self.cutoff:
            return None
        known_to = self.is_of_facts and call.ref in self.call_refs
        return self.trace if known_to or self.trace.came_up_in(turns) else None

    def transcript(self, call: Call, turns: tuple[Turn, ...]) -> tuple[Turn, ...] | None:
        if DataClass.TRANSCRIPT in self.takes_from(call):
            return None
        if self.is_of_facts and (trace := self.trace_in(call, turns)):
            cited = self.cited_turns.get(call.ref, frozenset())
            return trace.blank_turns([blank(t) if i in cited else t for i, t in enumerate(turns)])
        return turns

    def buffer(self, call: Call, turns: Mapping[str, Turn]) -> Mapping[str, Turn]:
        """The turns of a call that is not yet consolidated."""
        if self.takes_from(call) >= {DataClass.TRANSCRIPT, DataClass.MEMORY}:
            return {}
        if self.is_of_facts and (trace := self.trace_in(call, list(turns.values()))):
            return dict(zip(turns, trace.cut_clauses(turns.values()), strict=True))
        return turns

    def call(self, call: Call) -> Call:
        """Its details tell why they rang, and who spoke."""
        details = call.details
        if details is None or not self.is_of_facts or call.began_at > self.cutoff:
            return call
        if self._speaks_of_it(details.speaker or "", call.ref):
            call = call.with_details(speaker=SOMEONE_ELSE)
        if self._speaks_of_it(details.intent or "", call.ref):
            call = call.with_details(intent=None)
        return call

    def report(self, call: Call, report: Report) -> Report | None:
        if DataClass.MEMORY in self.takes_from(call):
            return None
        if not self.is_of_facts or call.began_at > self.cutoff:
            return report
        kept = tuple(
            decision
            for decision in report.decisions
            if not self._names(decision.memory_id)
            and not self._speaks_of_it(f"{decision.text or ''} {decision.reason}", call.ref)
        )
        return report.model_copy(update={"decisions": kept})

    def metadata(self, call: Call, metadata: Metadata) -> Metadata | None:
        if DataClass.MEMORY in self.takes_from(call):
            return None
        if not self.is_of_facts or call.began_at > self.cutoff:
            return metadata
        return Metadata(entries=self._unmentioned(metadata.entries))

    def memory(self, memory: Memory) -> Memory | None:
        """A memory or a summary."""
        if memory.data_class not in self.classes or memory.id in self.spared:
            return memory
        if self.came_after(memory):
            # Said again since, it stays, but without the earlier calls' words.
            was_stored = self.fenced_at and memory.stored_at <= self.fenced_at
            is_of_user = self.scope is Scope.USER
            return without_call(memory, self.call_refs) if was_stored and is_of_user else memory
        if self.scope is Scope.USER or self._names(memory.id):
            return None
        if self.scope is Scope.CALL:
            return without_call(memory, self.call_refs)
        if memory.kind is Kind.SUMMARY:
            of_its_call = memory.evidence[0].call_ref in self.call_refs
            if of_its_call or self._speaks_of_it(memory.text):
                return None
        return self._without_mentions(memory)

    def _names(self, memory_id: str | None) -> bool:
        return memory_id in self.memory_ids or memory_id in self.merged_ids

    def _without_mentions(self, memory: Memory) -> Memory:
        """Another fact stays, less whatever its quotes, history and metadata say of this one."""
        revisions = (r for r in memory.revisions if not self._speaks_of_it(r.text))
        return self._unquoted(memory).model_copy(
            update={
                "revisions": tuple(map(self._unquoted, revisions)),
                "retired_by": memory.retired_by and self._unquoted_evidence(memory.retired_by),
                "metadata": self._unmentioned(memory.metadata),
            }
        )

    def _unmentioned(self, entries: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
        return {n: value for n, value in entries.items() if not self._speaks_of_it(f"{n} {value}")}

    def _unquoted(self, statement: AnyStatement) -> AnyStatement:
        left: dict[str, object] = {
            "evidence": tuple(map(self._unquoted_evidence, statement.evidence))
        }
        for said, instead in (
            (statement.unmerged, {"unmerged": None}),
            (statement.key, {"key": None}),
            (statement.value, {"field": None, "value": None}),
            # With no name at all, it would become a fact about the account holder.
            (statement.about, {"about": SOMEONE_ELSE}),
        ):
            left |= instead if self._speaks_of_it(said or "") else {}
        return statement.model_copy(update=left)

    def _unquoted_evidence(self, evidence: Evidence) -> Evidence:
        said = {"quote": evidence.quote, "wording": evidence.wording or ""}
        blanks = {n: "" for n, text in said.items() if self._speaks_of_it(text, evidence.call_ref)}
        return evidence.model_copy(update=blanks) if blanks else evidence

    def _speaks_of_it(self, text: str, call_ref: str | None = None) -> bool:
        if self.trace is None or not text:
            return False
        if call_ref in self.call_refs:
            return self.trace.is_hinted_at_in(text)
        return self.trace.is_mentioned_in(text)


def remaining(memory: Memory, erasures: Sequence[Erasure]) -> Memory | None:
    for erasure in erasures:
        if (left := erasure.memory(memory)) is None:
            return None
        memory = left
    return memory


def metadata_left(
    call: Call, metadata: Metadata | None, erasures: Sequence[Erasure]
) -> Metadata | None:
    for erasure in erasures:
        metadata = metadata and erasure.metadata(call, metadata)
    return metadata


def alterations(erasure: Erasure, memories: Iterable[Memory]) -> list[Alteration]:
    pairs = ((memory, erasure.memory(memory)) for memory in memories)
    return [(before, after) for before, after in pairs if after != before]


def taken_from(call: Call, erasures: Sequence[Erasure]) -> frozenset[DataClass]:
    return frozenset().union(*(erasure.takes_from(call) for erasure in erasures))
