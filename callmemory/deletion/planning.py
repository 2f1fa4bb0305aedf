"""From a request to forget to the erasure that serves it."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Self

from pydantic import Field, model_validator

from callmemory.calls.conversation import Speech, Turn
from callmemory.deletion.effects import Effects, Holdings, effects_of
from callmemory.deletion.erasure import ALL_CLASSES, Erasure, Scope
from callmemory.deletion.matching import MOST_CANDIDATES, Match, head_of, match
from callmemory.deletion.speakers import speaker_in
from callmemory.deletion.state import Spoken
from callmemory.deletion.terms import GENERAL_NOUNS, Word, in_words, read, topic_words
from callmemory.deletion.trace import FORGOTTEN, Trace, topic_to_forget
from callmemory.errors import InvalidError
from callmemory.language.sentences import sentences
from callmemory.language.words import words
from callmemory.memories.memory import DataClass, Kind, Memory, unknown_memory
from callmemory.memories.people import Person
from callmemory.records.calls import unknown_call
from callmemory.records.database import Database, Records
from callmemory.records.memories import StoredEntry
from callmemory.search.embedding import Embedder
from callmemory.values import Value, now

_FIRST_PERSON = frozenset({"i", "me", "my"})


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
    preview_id: str | None = Field(None, exclude=True)
    """If given, the deletion is refused unless it takes what that preview listed."""
    spoken: Spoken | None = Field(None, exclude=True)
    """Set if it was heard in a call. It then reaches only what had been said by that time."""
    passed_on_from: str | None = Field(None, exclude=True)
    """The call whose agent passed it on."""

    @property
    def as_asked(self) -> str:
        return self.as_sent or " ".join(
            [self.model_dump_json(exclude={"classes"}), *sorted(self.classes)]
        )

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.memory_ids) != (self.scope is Scope.MEMORIES) and self.scope != Scope.TOPIC:
            raise ValueError("memory_ids go only with the scopes `memories` and `topic`")
        if self.classes != ALL_CLASSES and self.scope not in {Scope.USER, Scope.CALL}:
            raise ValueError("classes go only with the scopes `user` and `call`")
        return self


@dataclass(frozen=True)
class Planned:
    profile_id: str
    holdings: Holdings
    """What was stored when it was planned."""
    erasure: Erasure
    effects: Effects
    """On everything stored, whether or not it can still be seen."""
    candidates: Sequence[Memory]
    probe: str | None
    """A query that finds what it takes."""
    matched: bool


async def plan(database: Database, request: DeletionRequest, embedder: Embedder) -> Planned:
    """Holds no lock, and no connection while it computes."""
    async with database.read() as records:
        only = request.call_ref if request.scope is Scope.CALL else None
        holdings = await Holdings.of(records, request.profile_id, only_call=only)
    return await asyncio.to_thread(_plan, request, holdings, embedder)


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


def _plan(request: DeletionRequest, holdings: Holdings, embedder: Embedder) -> Planned:
    erasure = Erasure(scope=request.scope, cutoff=holdings.latest, classes=request.classes)
    found, reach = Match(), holdings
    if request.spoken:
        times = {"cutoff": request.spoken.said_at, "fenced_at": erasure.cutoff}
        erasure = erasure.model_copy(update=times)
        reach = holdings.said_before(erasure)
    if request.scope is Scope.CALL:
        erasure = _of_call(erasure, request.call_ref, holdings)
    elif erasure.is_of_facts:
        about = _about(request) if request.scope is Scope.TOPIC else ""
        if about:
            found = _meant_by(_asker(request, holdings, embedder), about, reach.entries, embedder)
        ids = frozenset([*request.memory_ids, *(memory.id for memory in found.taken)])
        if not ids <= {memory.id for memory in holdings.memories}:
            raise unknown_memory("memory_ids")
        chosen = (memory for memory in holdings.memories if memory.id in ids)
        erasure = _of_facts(_taking(erasure, chosen), about, reach)
    effects = effects_of(erasure, holdings)
    return Planned(
        request.profile_id,
        holdings,
        erasure,
        effects,
        [memory for memory in found.candidates if memory.id not in erasure.memory_ids],
        probe=request.about or next((memory.text for memory in effects.removed), None),
        matched=effects.finds_anything(erasure)
        or bool(erasure.is_of_whole_user and holdings.profile),
    )


async def erasure_as_of_now(records: Records, profile_id: str, erasure: Erasure) -> Erasure:
    """For the commit: calls may have begun since, which does not change the profile's version."""
    calls = await records.calls.of_profile(profile_id)
    latest = max([erasure.fenced_at or erasure.cutoff, now(), *(c.created_at for c in calls)])
    erasure = erasure.model_copy(update={"fenced_at" if erasure.fenced_at else "cutoff": latest})
    if erasure.scope is Scope.USER:
        refs = frozenset(call.ref for call in calls if call.began_at <= erasure.cutoff)
        return erasure.model_copy(update={"call_refs": refs})
    return erasure


def forgotten_in(holdings: Holdings, done: Erasure) -> Erasure | None:
    """What would take a forgotten fact from another user's holdings, if it is in them."""
    if (trace := done.trace) is None:
        return None
    erasure = done.model_copy(update={"fenced_at": holdings.latest})
    reach = holdings.said_before(erasure)
    facts = (memory for memory in reach.memories if memory.kind is not Kind.SUMMARY)
    chosen = (memory for memory in facts if trace.is_mentioned_in(memory.text))
    erasure = _with_calls(_taking(erasure, chosen), trace, reach)
    return erasure if effects_of(erasure, holdings).size else None


def _taking(erasure: Erasure, memories: Iterable[Memory]) -> Erasure:
    parts = {memory.id: memory.merged_ids for memory in memories}
    ids = {"memory_ids": frozenset(parts), "merged_ids": frozenset().union(*parts.values())}
    return erasure.model_copy(update=ids)


def _about(request: DeletionRequest) -> str:
    if not request.about or not topic_words(request.about):
        raise InvalidError(
            "vague_topic", "Say what is to be forgotten, such as 'the cabin'.", field="about"
        )
    return request.about


def _asker(request: DeletionRequest, holdings: Holdings, embedder: Embedder) -> Person:
    if request.spoken:
        return speaker_in(holdings, request.spoken.call_ref, embedder, request.spoken.turn)
    return speaker_in(holdings, request.passed_on_from, embedder)


def _meant_by(
    asker: Person, about: str, entries: Sequence[StoredEntry], embedder: Embedder
) -> Match:
    """When someone else on the account asks, "my" means theirs, and the holder's facts stay."""
    if asker is None:
        return match(about, entries, embedder)
    says_my = not _FIRST_PERSON.isdisjoint(words(about.replace("'", " ")))
    stored = {entry.memory.id: entry.memory for entry in entries}
    as_their_own = [
        replace(e, memory=e.memory.model_copy(update={"about": None}))
        if says_my and e.memory.about == asker
        else e
        for e in entries
        if not e.memory.is_the_holders
    ]
    own = match(about, as_their_own, embedder)
    holders = match(about, [e for e in entries if e.memory.is_the_holders], embedder)
    return Match(
        own.taken, [stored[m.id] for m in (*holders.taken, *own.candidates)][:MOST_CANDIDATES]
    )


def _of_call(erasure: Erasure, call_ref: str | None, holdings: Holdings) -> Erasure:
    # Memories outlive the rows of the calls that they came from.
    cited = (e.call_ref for m in holdings.memories for s in (m, *m.revisions) for e in s.evidence)
    if call_ref is None or not (holdings.calls or call_ref in cited):
        raise unknown_call()
    erasure = erasure.model_copy(update={"call_refs": frozenset({call_ref})})
    facts = [memory for memory in holdings.memories if memory.kind is not Kind.SUMMARY]
    before = {text for memory in facts for text in _wordings(memory)}
    after = {
        text for memory in filter(None, map(erasure.memory, facts)) for text in _wordings(memory)
    }
    return erasure.model_copy(update={"trace": Trace.of(before - after, after)})


def _of_facts(erasure: Erasure, about: str, holdings: Holdings) -> Erasure:
    facts = [memory for memory in holdings.memories if memory.kind is not Kind.SUMMARY]
    chosen = [memory for memory in facts if memory.id in erasure.memory_ids]
    trace = Trace.of(
        forgotten=(text for memory in chosen for text in _wordings(memory)),
        surviving=(in_words(memory) for memory in facts if memory.id not in erasure.memory_ids),
        topic=about,
        things=list(_introduced(chosen, about)),
    )
    return _with_calls(erasure, trace, holdings)


def _with_calls(erasure: Erasure, trace: Trace, holdings: Holdings) -> Erasure:
    """The calls that spoke of them: first those that their evidence cites, then by their words."""
    cited: defaultdict[str, set[int]] = defaultdict(set)
    for memory in (memory for memory in holdings.memories if memory.id in erasure.memory_ids):
        sources = [e for statement in (memory, *memory.revisions) for e in statement.evidence]
        for source in filter(None, [*sources, memory.retired_by]):
            if source.call_ref:
                cited[source.call_ref].update(source.turns)
    spoke_of_it = (
        held.call.ref
        for held in holdings.calls
        if held.call.ref not in cited
        and trace.came_up_in([*(held.transcript or ()), *held.buffer.values()])
    )
    return erasure.model_copy(
        update={
            "trace": trace,
            "cited_turns": {ref: frozenset(turns) for ref, turns in cited.items()},
            "call_refs": frozenset({*cited, *spoke_of_it}),
        }
    )


def _introduced(chosen: Sequence[Memory], about: str) -> Iterator[Word]:
    """What these facts say that the caller has, and would later call "the cabin"."""
    head = head_of(read(about))
    for memory in chosen:
        for word in read(memory.text):
            is_named = head and head.as_thing == word.as_thing and not word.refers_back
            if is_named or (word.is_owned and word.stem not in GENERAL_NOUNS):
                yield word


def _wordings(memory: Memory) -> list[str]:
    return [statement.text for statement in (memory, *memory.revisions)]
