"""From a request to forget to the erasure that serves it."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Self

from pydantic import Field, model_validator

from callmemory.calls.call import Call, Transcript
from callmemory.calls.conversation import Speech, Turn
from callmemory.deletion.erasure import ALL_CLASSES, Erasure, Scope
from callmemory.deletion.trace import FORGOTTEN, Trace, topic_to_forget, topic_words
from callmemory.errors import InvalidError
from callmemory.language.sentences import sentences
from callmemory.memories.memory import DataClass, Kind, Memory, unknown_memory
from callmemory.records.calls import unknown_call
from callmemory.records.database import Records
from callmemory.records.memories import StoredEntry
from callmemory.search.embedding import Embedder
from callmemory.values import Value, now

# A wrong deletion cannot be undone, so the bar is high: a paraphrase, or most of the same words.
_SAME_MEANING = 0.65
_RELATED = 0.5
_CANDIDATES = 10


class DeletionRequest(Value):
    """What is to be forgotten about one caller."""

    profile_id: str
    scope: Scope
    classes: frozenset[DataClass] = ALL_CLASSES
    call_ref: str | None = None
    memory_ids: tuple[str, ...] = ()
    about: str | None = None
    as_sent: str | None = None
    """What was sent, if the request had to be worked out from it."""
    reference: str | None = Field(None, exclude=True)
    """The sender's own case number, for the receipt."""

    @property
    def as_asked(self) -> str:
        return self.as_sent or " ".join(
            [self.model_dump_json(exclude={"classes"}), *sorted(self.classes)]
        )

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.memory_ids) != (self.scope is Scope.MEMORIES):
            raise ValueError("memory_ids go with the scope `memories`, and only with it")
        if self.classes != ALL_CLASSES and self.scope not in {Scope.USER, Scope.CALL}:
            raise ValueError("classes go only with the scopes `user` and `call`")
        return self


@dataclass(frozen=True)
class Planned:
    erasure: Erasure
    affected: Sequence[Memory]
    """The memories and summaries that it removes whole."""
    probe: str | None
    """A query that finds them."""


async def plan(records: Records, request: DeletionRequest, embedder: Embedder) -> Planned:
    entries = await records.memories.of(request.profile_id)
    stored = [entry.memory for entry in entries]
    calls = await records.calls.of_profile(request.profile_id)
    # Another gateway's clock may run ahead of this one's.
    cutoff = max([now(), *(m.stored_at for m in stored), *(call.created_at for call in calls)])
    erasure = Erasure(scope=request.scope, cutoff=cutoff, classes=request.classes)
    match request.scope:
        case Scope.USER:
            erasure = erasure.model_copy(update={"call_refs": frozenset(c.ref for c in calls)})
        case Scope.CALL:
            erasure = await asyncio.to_thread(_of_call, erasure, request, stored, calls)
        case Scope.MEMORIES:
            if not set(request.memory_ids) <= {memory.id for memory in stored}:
                raise unknown_memory("memory_ids")
            chosen = [memory for memory in stored if memory.id in request.memory_ids]
            erasure = await _of_facts(records, erasure, chosen, [], stored, calls)
        case Scope.TOPIC:
            about = _about(request)
            chosen = await asyncio.to_thread(_matching, about, entries, embedder)
            erasure = await _of_facts(records, erasure, chosen, [about], stored, calls)
    affected = await asyncio.to_thread(lambda: [m for m in stored if erasure.memory(m) is None])
    return Planned(erasure, affected, request.about or next((m.text for m in affected), None))


def meant_by_forget_that(turns: Sequence[Turn]) -> str | None:
    """The topic that the caller has just named, or else the last thing of substance they said."""
    said = (t.text for t in reversed(turns) if isinstance(t, Speech) and t.role == "caller")
    # Past what is already forgotten, the same request would take one fact after another.
    for text in takewhile(lambda text: text != FORGOTTEN, said):
        for sentence in reversed(sentences(text, at_semicolons=False)):
            named = topic_to_forget(sentence)
            if topic_words(meant := sentence if named is None else named):
                return meant
    return None


def _about(request: DeletionRequest) -> str:
    if not request.about or not topic_words(request.about):
        raise InvalidError(
            "vague_topic", "Say what is to be forgotten, such as 'the cabin'.", field="about"
        )
    return request.about


def _of_call(
    erasure: Erasure, request: DeletionRequest, stored: Sequence[Memory], calls: Sequence[Call]
) -> Erasure:
    # Memories outlive the rows of the calls that they came from.
    cited = (e.call_ref for m in stored for s in (m, *m.revisions) for e in s.evidence)
    if request.call_ref is None or request.call_ref not in {*cited, *(call.ref for call in calls)}:
        raise unknown_call()
    erasure = erasure.model_copy(update={"call_refs": frozenset({request.call_ref})})
    facts = [memory for memory in stored if memory.kind is not Kind.SUMMARY]
    before = {text for memory in facts for text in _wordings(memory)}
    after = {
        text for memory in filter(None, map(erasure.memory, facts)) for text in _wordings(memory)
    }
    return erasure.model_copy(update={"trace": Trace.of(before - after, after)})


async def _of_facts(
    records: Records,
    erasure: Erasure,
    chosen: Sequence[Memory],
    topics: Sequence[str],
    stored: Sequence[Memory],
    calls: Sequence[Call],
) -> Erasure:
    ids = frozenset(memory.id for memory in chosen)
    facts = [memory for memory in chosen if memory.kind is not Kind.SUMMARY]
    surviving = (m.text for m in stored if m.id not in ids and m.kind is not Kind.SUMMARY)
    forgotten = [*topics, *(text for memory in facts for text in _wordings(memory))]
    trace = await asyncio.to_thread(Trace.of, forgotten, surviving)

    cited: defaultdict[str, frozenset[int]] = defaultdict(frozenset)
    for memory in facts:
        sources = [e for statement in (memory, *memory.revisions) for e in statement.evidence]
        for source in filter(None, [*sources, memory.retired_by]):
            if source.call_ref:
                cited[source.call_ref] |= frozenset(source.turns)
    spoke_of_it = {call.ref for call in calls if await _spoke_of(records, call, trace)}
    return erasure.model_copy(
        update={
            "memory_ids": ids,
            "trace": trace,
            "cited_turns": dict(cited),
            "call_refs": frozenset({*cited, *spoke_of_it}),
        }
    )


async def _spoke_of(records: Records, call: Call, trace: Trace) -> bool:
    transcript = await records.parts.get(call, Transcript)
    turns = [*(transcript.turns if transcript else ()), *(await records.turns.of(call)).values()]
    return bool(turns) and await asyncio.to_thread(trace.came_up_in, turns)


def _matching(about: str, entries: Sequence[StoredEntry], embedder: Embedder) -> list[Memory]:
    """Every fact that has all of the topic's words; failing that, the one that it paraphrases."""
    wanted = topic_words(about)
    facts = [entry.memory for entry in entries if entry.memory.kind is not Kind.SUMMARY]
    if literal := [memory for memory in facts if wanted <= topic_words(memory.text)]:
        return literal
    if any(wanted <= topic_words(old.text) for memory in facts for old in memory.revisions):
        return []
    # To the model one name or number looks much like another, so those must be there as given.
    exact = topic_words(" ".join(word for word in about.split() if not embedder.knows(word)))
    (query,) = embedder.embed([about])
    nearest = sorted(
        entries, key=lambda e: -float(e.vector @ query) if e.model == embedder.name else 0
    )
    possible = (e.memory for e in nearest if e.memory.kind is not Kind.SUMMARY)
    candidates = list(islice((m for m in possible if exact <= topic_words(m.text)), _CANDIDATES))
    # A stored vector leans towards its quote, which may be about something else as well.
    vectors = embedder.embed([memory.text for memory in candidates])
    best, best_similarity = [], 0.0
    for memory, vector in zip(candidates, vectors, strict=True):
        shares_most = 2 * len(wanted & topic_words(memory.text)) > len(wanted)
        similarity = float(vector @ query)
        if similarity >= max(best_similarity, _RELATED if shares_most else _SAME_MEANING):
            best, best_similarity = [memory], similarity
    return best


def _wordings(memory: Memory) -> list[str]:
    return [statement.text for statement in (memory, *memory.revisions)]
