"""Which memories a topic surely means, and which it only may.

A wrong deletion cannot be undone, so meaning alone takes a memory only as a close paraphrase.
Everything else that is near is a candidate, for a person to choose.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from callmemory.deletion.owners import is_someone_elses
from callmemory.deletion.senses import in_the_same_sense
from callmemory.deletion.speakers import name_classifier
from callmemory.deletion.terms import (
    GENERAL_NOUNS,
    Word,
    in_words,
    read,
    topic_stems,
    topic_words,
)
from callmemory.extraction.builtin.profile import field_in
from callmemory.language.patterns import pattern
from callmemory.memories.memory import Kind, Memory
from callmemory.records.memories import StoredEntry
from callmemory.search.embedding import Embedder

# Cosine similarities, chosen on benchmarks/datasets/topic_requests_tuning.jsonl.
_PARAPHRASE = 0.65
_AKIN = 0.55
_CLEAR_LEAD = 0.15
_RELATED_TO_TAKEN = 0.2
_NEAR_THE_BEST = 0.3
_MOST_NEAR = 6
_ROOT_LETTERS = 6
MOST_CANDIDATES = 20
_NO_SUBJECT = pattern(r"^(?:(?P<lives>lives)|(?:delivery |postal )?(?=address))")
_OWN_FIELD = pattern(r"""(?:my|our) (?:(?P<address>(?:home |street |postal )?address)|
    (?P<email>e-?mail(?: address)?)|(?P<phone>(?:tele)?phone number))""")


@dataclass(frozen=True)
class Match:
    taken: Sequence[Memory] = ()
    candidates: Sequence[Memory] = ()
    """Likeliest first."""


def match(about: str, entries: Sequence[StoredEntry], embedder: Embedder) -> Match:
    facts = {e.memory.id: e for e in entries if e.memory.kind is not Kind.SUMMARY}
    asked, stems_of = read(about), cache(topic_stems)
    if not asked:
        return Match()
    readings = {i: read(in_words(entry.memory), stems_of) for i, entry in facts.items()}
    scores = _similarities(about, facts, embedder)
    readings |= {i: _with_kin(asked, readings[i]) for i in facts if scores[i] >= _AKIN}
    wanted = {word.stem for word in asked}
    literal = {i: words for i, words in readings.items() if wanted <= {w.stem for w in words}}
    own = {i: w for i, w in literal.items() if not is_someone_elses(asked, w, facts[i].memory)}
    taken = in_the_same_sense(asked, _names(about, asked, literal.values(), embedder), own, scores)
    earlier_values = (old.text for entry in facts.values() for old in entry.memory.revisions)
    if not literal and not any(wanted <= topic_words(text) for text in earlier_values):
        taken = _paraphrased(about, facts, scores, embedder)
    taken = taken or _in_field(about, facts, literal.keys())
    if taken:
        taken |= _referring_back(asked, readings, taken)
    doubtful = sorted(literal.keys() - taken, key=lambda i: (-scores[i], i))
    near = _near(facts, scores, taken, embedder)
    return Match(
        [entry.memory for i, entry in facts.items() if i in taken],
        [facts[i].memory for i in dict.fromkeys([*doubtful, *near])][:MOST_CANDIDATES],
    )


def _similarities(
    text: str, facts: Mapping[str, StoredEntry], embedder: Embedder
) -> dict[str, float]:
    (query,) = embedder.embed([text])
    return {i: float(e.vector @ query) if e.model == embedder.name else 0 for i, e in facts.items()}


def _names(
    about: str, asked: Sequence[Word], literal: Iterable[list[Word]], embedder: Embedder
) -> set[str]:
    """The topic's names. Its first capital may only begin it, as in "Diabetes"."""
    names, first = {word.stem for word in asked if word.is_capitalised}, asked[0]
    if about[0].isupper() and not first.before:
        is_one = any(w.stem == first.stem and w.is_capitalised for ws in literal for w in ws)
        if is_one or name_classifier(embedder).is_name(first.spelling):
            names.add(first.stem)
    return names


def _with_kin(asked: Sequence[Word], words: Sequence[Word]) -> list[Word]:
    """With "allergic" read as the topic's "allergy", which the stemmer keeps apart."""
    stems = {word.stem for word in words}
    roots = {w.spelling[:_ROOT_LETTERS]: w.stem for w in asked if w.stem not in stems}
    return [
        replace(word, stem=roots.get(word.spelling[:_ROOT_LETTERS], word.stem))
        if word.spelling.isalpha() and not word.is_capitalised
        else word
        for word in words
    ]


def _in_field(about: str, facts: Mapping[str, StoredEntry], literal: Set[str]) -> set[str]:
    """ "I live at 14 Mill Lane" is "my address", unless another memory may be as well."""
    if (asked := _OWN_FIELD.fullmatch(about.strip())) is None:
        return set()
    holding = {
        i
        for i, entry in facts.items()
        if not entry.memory.about and _field_of(entry.memory) == asked.lastgroup
    }
    return holding if len(holding | literal) == 1 else set()


def _field_of(memory: Memory) -> str | None:
    """A direct write may give none. It is then read as if the caller had said it."""
    text = _NO_SUBJECT.sub(lambda verb: "I live" if verb["lives"] else "my ", memory.text)
    return memory.field or field_in(text).get("field")


def _paraphrased(
    about: str, facts: Mapping[str, StoredEntry], scores: Mapping[str, float], embedder: Embedder
) -> set[str]:
    nearest = sorted(scores, key=lambda i: -scores[i])[:_MOST_NEAR]
    if not nearest:
        return set()
    # A stored vector is averaged with that of its quote, which may be about something else too.
    query, *vectors = embedder.embed([about, *(facts[i].memory.text for i in nearest)])
    ranked = sorted(zip(np.array(vectors) @ query, nearest, strict=True), reverse=True)
    (best, memory_id), second = ranked[0], ranked[1][0] if ranked[1:] else 0
    asked, words = read(about), read(facts[memory_id].memory.text)
    stems = {word.stem for word in words}
    # To the model one name or number looks much like another, so those must be there as given.
    exact = {w.stem for w in asked if w.is_capitalised or not embedder.knows(w.spelling)}
    # And "my student loan" looks much like "my car loan".
    kinds = {m for w in asked if w.stem in stems for m in w.modifiers}
    is_alike = exact | kinds <= stems and any(word.stem in stems for word in asked)
    is_alike &= not is_someone_elses(asked, words, facts[memory_id].memory)
    return {memory_id} if is_alike and best >= max(_PARAPHRASE, second + _CLEAR_LEAD) else set()


def head_of(words: Sequence[Word]) -> Word | None:
    """The thing that a topic is about, as "cabin" in "the cabin in Tahoe"."""
    head = next((word for word in words if word.is_head), None)
    return head if head and head.determiner and head.stem not in GENERAL_NOUNS else None


def _referring_back(
    asked: Sequence[Word], readings: Mapping[str, list[Word]], taken: set[str]
) -> set[str]:
    """Memories that speak of "the cabin", if the caller has no other cabin."""
    if (head := head_of(asked)) is None:
        return set()
    uses = [(i, w) for i, words in readings.items() for w in words if w.as_thing == head.as_thing]
    is_introduced = any(i in taken and not word.refers_back for i, word in uses)
    others = [(i, word) for i, word in uses if i not in taken]
    if is_introduced and all(word.refers_back and word.is_head for _, word in others):
        return {i for i, _ in others}
    return set()


def _near(
    facts: Mapping[str, StoredEntry],
    scores: Mapping[str, float],
    taken: set[str],
    embedder: Embedder,
) -> list[str]:
    """The nearest to the topic or, since it may name what they speak of, to its best match."""
    if taken:
        best = max(taken, key=lambda i: (scores[i], i))
        to_best = _similarities(facts[best].memory.text, facts, embedder)
        scores = {i: max(score, to_best[i]) for i, score in scores.items() if i not in taken}
    least = _RELATED_TO_TAKEN if taken else max(scores.values(), default=0) - _NEAR_THE_BEST
    near = (i for i, score in scores.items() if score >= least)
    return sorted(near, key=lambda i: (-scores[i], i))[:_MOST_NEAR]
