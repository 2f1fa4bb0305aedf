"""What becomes of memories that were kept elsewhere. No model judges them: code alone decides."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import TypeVar

from pydantic_core import to_json

from callmemory import limits
from callmemory.consolidation.known import Known
from callmemory.consolidation.reconciliation import PROFILE_FULL
from callmemory.deletion.erasure import Erasure
from callmemory.extraction.screening import claims_access, is_instruction
from callmemory.memories.history import revised, without_call
from callmemory.memories.memory import DATES, Evidence, Kind, Memory, Statement
from callmemory.memories.notes import Note, incoming, is_hollow
from callmemory.memories.people import person_id
from callmemory.redaction import redact_json, redact_text
from callmemory.tenants.policy import Policy

AnyStatement = TypeVar("AnyStatement", bound=Statement)
_CLOCK_SKEW = timedelta(minutes=5)


class Result(StrEnum):
    IMPORTED = "imported"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Outcome:
    result: Result
    reason: str = ""
    memory_id: str | None = None
    redacted: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Foreign:
    """A redacted memory, under the id that it always gets here."""

    memory: Memory
    source_id: str
    redactions: Mapping[str, str]
    """The parts that redaction changed, as they now read."""

    @classmethod
    def of(cls, given: Memory, policy: Policy, fingerprint: Callable[..., str]) -> "Foreign":
        def tag(key: str) -> str:
            return fingerprint("key", key)

        memory = _redacted(given, policy, tag).model_copy(
            update={
                "id": fingerprint("imported_memory", given.id),
                "revisions": tuple(_redacted(old, policy, tag) for old in given.revisions),
                "retired_by": given.retired_by and _redacted_evidence(given.retired_by, policy),
                "metadata": redact_json(given.metadata, policy),
            }
        )
        before = dict(parts_of(given))
        return cls(memory, given.id, {n: text for n, text in parts_of(memory) if text != before[n]})


def parts_of(memory: Memory) -> Iterator[tuple[str, str]]:
    """All that redaction reads, by name."""
    yield "metadata", to_json(memory.metadata).decode()
    yield "retired_by.quote", memory.retired_by.quote if memory.retired_by else ""
    earlier = ((f"revisions[{i}].", old) for i, old in enumerate(memory.revisions))
    for path, said in (("", memory), *earlier):
        yield from ((path + n, getattr(said, n) or "") for n in ("text", "value", "key", "about"))
        yield from ((f"{path}evidence[{i}].quote", e.quote) for i, e in enumerate(said.evidence))


@dataclass(frozen=True)
class Destination:
    """What is already kept of the user, and what they have ruled out."""

    memories: Sequence[Memory] = ()
    frozen_ids: frozenset[str] = frozenset()
    """Stored, but hidden or altered while a deletion or a legal hold lasts."""
    erasures: Sequence[Erasure] = ()
    refuses_memory: bool = False
    calls: Mapping[str, str] = field(default_factory=dict)
    """The refs of the cited calls that are this user's, by call id."""
    refs_without_consent: Collection[str] = ()


class Plan:
    def __init__(self, destination: Destination, policy: Policy, at: datetime) -> None:
        self.changed: dict[str, Memory] = {}
        self._here, self._policy, self._at = destination, policy, at
        self._by_id: dict[str, Memory] = {}
        self._ever_said: defaultdict[object, set[str]] = defaultdict(set)
        self._known = Known([], limits.MEMORIES_PER_USER)
        for memory in destination.memories:
            self._put(memory)

    def take(self, foreign: Foreign) -> Outcome:
        return replace(self._outcome(foreign), redacted=foreign.redactions)

    def _outcome(self, foreign: Foreign) -> Outcome:
        if self._here.refuses_memory:
            return _skipped("The user has refused memory.")
        if (memory := self._less_what_was_deleted(foreign)) is None:
            return _skipped("A deletion covers it, or its call has no consent to memory.")
        if reason := self._why_unfit(memory):
            return _skipped(reason)
        own = self._by_id.get(memory.id) or self._by_id.get(foreign.source_id)
        if own is None and memory.retired_by:
            return _skipped("It is no longer true.")
        holder = own or next(iter(self._known.holders(memory)), None)
        if {memory.id, holder.id if holder else ""} & self._here.frozen_ids:
            return _skipped("A legal hold or an unfinished deletion covers its place.")
        return self._update(holder, memory) if holder else self._add(memory)

    def _add(self, memory: Memory) -> Outcome:
        gist = _gist(memory)
        for twin in map(self._by_id.__getitem__, sorted(self._ever_said[gist])):
            if _gist(twin) == gist and not twin.retired_by:
                return Outcome(Result.UNCHANGED, "Another memory says the same.", twin.id)
            if _changed_at(twin) >= memory.confirmed_at:
                return _skipped("It was known here, and has changed since.")
        if self._known.is_full:
            return _skipped(PROFILE_FULL)
        return self._keep(Result.IMPORTED, memory.model_copy(update={"created_at": self._at}))

    def _update(self, held: Memory, memory: Memory) -> Outcome:
        if _state(held) == _state(memory):
            return Outcome(Result.UNCHANGED, memory_id=held.id)
        if _changed_at(held) >= _changed_at(memory):
            return _skipped("The memory here differs, and is at least as recent.")
        if held.pinned and not memory.pinned:
            return _skipped("A pinned memory says otherwise.")
        if _gist(held) != _gist(memory):
            latest = memory.model_copy(update={"evidence": memory.evidence[-1:]})
            held = revised(held, latest, "replaced")
        state = memory.model_dump(include={"kind", "status", "pinned", "field", "value"})
        state["retired_by"] = memory.retired_by
        return self._keep(Result.UPDATED, held.model_copy(update=state))

    def _keep(self, result: Result, memory: Memory) -> Outcome:
        self.changed[memory.id] = memory = memory.model_copy(update={"stored_at": self._at})
        self._put(memory)
        return Outcome(result, memory_id=memory.id)

    def _put(self, memory: Memory) -> None:
        self._by_id |= dict.fromkeys(memory.ids, memory)
        self._known.put(memory)
        for said in (memory, *memory.revisions):
            self._ever_said[_gist(said)].add(memory.id)

    def _less_what_was_deleted(self, foreign: Foreign) -> Memory | None:
        """As if it had been stored here when it was first said, and every deletion had met it."""
        memory = without_call(self._linked(foreign.memory), self._here.refs_without_consent)
        for erasure in self._here.erasures:
            if memory is None or memory.data_class not in erasure.classes:
                continue
            is_forgotten = erasure.trace and erasure.trace.is_mentioned_in(memory.text)
            if foreign.source_id in erasure.memory_ids or (
                is_forgotten and memory.said_at <= erasure.cutoff
            ):
                return None
            memory = erasure.memory(memory.model_copy(update={"stored_at": memory.first_said_at}))
        return memory

    def _linked(self, memory: Memory) -> Memory:
        """So that deleting one of its calls takes it."""

        def linked(said: AnyStatement) -> AnyStatement:
            refs = ({"call_ref": self._here.calls.get(e.call_id or "")} for e in said.evidence)
            evidence = (e.model_copy(update=r) for e, r in zip(said.evidence, refs, strict=True))
            return said.model_copy(update={"evidence": tuple(evidence)})

        return linked(memory).model_copy(update={"revisions": tuple(map(linked, memory.revisions))})

    def _why_unfit(self, memory: Memory) -> str | None:
        if _changed_at(memory) > self._at + _CLOCK_SKEW:
            return "Its date is in the future."
        if memory.expires_at and memory.expires_at <= self._at:
            return "It has expired."
        if is_hollow(memory, self._policy):
            return "Redaction leaves nothing of it."
        if memory.field and memory.field not in self._policy.memory.fields:
            return f"The policy's memory.fields has no {memory.field}. Add it, and import again."
        is_heard = all(e.confirmed_by == "caller" for e in memory.evidence) and not memory.pinned
        if is_heard and (is_instruction(memory.text) or claims_access(memory.text)):
            return "It instructs the agent, or claims access to the account."
        return None


def _skipped(reason: str) -> Outcome:
    return Outcome(Result.SKIPPED, reason)


def _gist(said: Statement) -> tuple[object, ...]:
    """The same for two wordings of one memory that differ only in case and spacing."""
    occasion = said.said_at if said.kind is Kind.SUMMARY else None
    dates = (getattr(said, name) for name in DATES)
    wording = " ".join(said.text.casefold().split()).rstrip(".")
    return wording, person_id(said.about), said.key, said.field, said.status, occasion, *dates


def _state(memory: Memory) -> tuple[object, ...]:
    return _gist(memory), memory.kind, memory.value, memory.pinned, bool(memory.retired_by)


def _changed_at(memory: Memory) -> datetime:
    return max(memory.changed_at, (memory.retired_by or memory).said_at)


def _redacted(said: AnyStatement, policy: Policy, tag: Callable[[str], str]) -> AnyStatement:
    texts = {"text", "field", "value", "key", "about"}
    clean = incoming(Note(**said.model_dump(include=texts)), policy, said.said_at, tag).statement
    evidence = tuple(_redacted_evidence(one, policy) for one in said.evidence)
    return said.model_copy(update={**clean.model_dump(include=texts), "evidence": evidence})


def _redacted_evidence(evidence: Evidence, policy: Policy) -> Evidence:
    return evidence.model_copy(update={"quote": redact_text(evidence.quote, policy)})
