"""Whether a memory that has all of a topic's words speaks of the same thing."""

import re
from collections.abc import Mapping, Sequence

from callmemory.deletion.terms import GENERAL_NOUNS, Word, terms, topic_words
from callmemory.memories.memory import Memory

# Cosine similarities, chosen on benchmarks/datasets/topic_requests_tuning.jsonl.
_AS_A_KIND = 0.42
"""Enough for "a fishing boat" to be "my boat", where "the food bank" is not "my bank"."""
_IN_ANOTHER_USE = 0.55
"""Enough where the word has another form, or only describes something else: "dog groomer"."""

_PEOPLE = topic_words(
    "wife husband partner spouse girlfriend boyfriend fiance fiancee ex son daughter child kid "
    "mother mum mom father dad parent brother sister grandmother grandfather grandson "
    "granddaughter grandchild aunt uncle cousin niece nephew friend colleague boss neighbour "
    "neighbor roommate flatmate"
)
_NO_NOUN = re.compile(r"last|next|every|near|since|yesterday|today|\w{3,}(?:ed|ly|ing)|\d.*")


def is_someone_elses(asked: Sequence[Word], words: Sequence[Word], memory: Memory) -> bool:
    """Neither "my brother's wedding" nor "my brother had a wedding" is "my wedding"."""
    wanted = {word.stem for word in asked}
    uses = [word for word in words if word.stem in wanted]
    if not uses or asked[0].determiner not in {"my", "our"} or wanted & _PEOPLE:
        return False
    if memory.about:
        return wanted.isdisjoint(topic_words(memory.about))
    if any(word.is_possessed for word in uses):
        return False
    subject = words[0]
    is_of_another = subject.opens_clause and subject.stem in _PEOPLE and subject.after != "and"
    return is_of_another or all(word.owner in _PEOPLE - wanted for word in uses)


def in_the_same_sense(
    asked: Sequence[Word], literal: Mapping[str, list[Word]], scores: Mapping[str, float]
) -> set[str]:
    """Of the memories that have all of the topic's words, those that surely mean the same."""
    fitting = {
        i: words
        for i, words in literal.items()
        if (_uses_alike(asked, words) or scores[i] >= _IN_ANOTHER_USE)
        and not _is_another(asked, words)
    }
    names = {word.stem for word in asked if word.is_capitalised or not word.determiner}
    names &= {word.stem for words in fitting.values() for word in words if word.is_capitalised}
    # "Bill" is not "the bill".
    fitting = {
        i: words
        for i, words in fitting.items()
        if not any(
            w.stem in names and w.before in {"the", "a", "an"} and not w.is_capitalised
            for w in words
        )
    }
    if _are_rivals(asked, list(fitting.values())):
        return set()
    return {i for i, words in fitting.items() if scores[i] >= _least_similarity(asked, words)}


def _least_similarity(asked: Sequence[Word], words: Sequence[Word]) -> float:
    """What it takes to believe that the topic's noun is the same thing inside a longer name."""
    noun = next(word for word in asked if word.is_head)
    wanted = {word.stem for word in asked}
    if not noun.determiner or noun.stem in _PEOPLE:
        return -1

    def needed(word: Word, following: Word | None) -> float:
        if word.is_possessed or (word.opens_clause and not word.modifiers):
            return -1
        if following and _describes(word, following) and following.stem not in wanted:
            return _IN_ANOTHER_USE
        return _AS_A_KIND if set(word.modifiers) - wanted and not word.is_had else -1

    pairs = zip(words, [*words[1:], None], strict=True)
    return min(needed(word, following) for word, following in pairs if word.stem == noun.stem)


def _describes(word: Word, following: Word) -> bool:
    """As in "car park", but not in "a cabin last year" or "a dog named Rex"."""
    is_noun = not following.is_capitalised and not _NO_NOUN.fullmatch(following.spelling)
    return is_noun and not word.is_head and following.owner != word.stem


def _uses_alike(asked: Sequence[Word], words: Sequence[Word]) -> bool:
    """The topic "my wedding" is not "I shoot weddings", though "my sizes" is "size 9"."""
    singular = {w.stem for w in asked if w.is_definite and w.is_head and w.spelling[-1:] != "s"}
    alike = (w for w in words if w.stem not in singular or not w.spelling.endswith("s"))
    return {word.sought for word in asked} <= terms(alike)


def _is_another(asked: Sequence[Word], words: Sequence[Word]) -> bool:
    """An email address is not "my address", though a guide dog is "my dog"."""
    wanted = {word.stem for word in asked}
    uses = [word for word in words if word.stem in wanted]
    noun = next(word for word in asked if word.is_head)
    kinds = [set(word.modifiers) for word in uses if word.stem == noun.stem]
    # Nor is "home insurance and a car" "my car insurance".
    if noun.modifiers and all(kind and kind.isdisjoint(wanted) for kind in kinds):
        return True
    return wanted <= GENERAL_NOUNS and all(
        set(word.modifiers[-1:]) - wanted and not word.is_capitalised for word in uses
    )


def _are_rivals(asked: Sequence[Word], readings: Sequence[Sequence[Word]]) -> bool:
    """Whether the topic is one thing, and these memories tell of different ones."""
    if not asked[0].is_definite or asked[-1].spelling.endswith("s"):
        return False
    wanted = {word.stem for word in asked}
    details = [found for words in readings if (found := _details(words, wanted))]
    return len(details) > 1 and not set.intersection(*details)


def _details(words: Sequence[Word], wanted: set[str]) -> set[str]:
    """What says which one it is: "ginger cat", "cabin in Tahoe", "sister Anna"."""
    found = set()
    for word, following in zip(words, [*words[1:], None], strict=True):
        if word.stem not in wanted:
            continue
        if word.determiner:
            found |= set(word.modifiers)
        if following and following.is_capitalised and (word.has_detail or not word.is_head):
            found.add(following.stem)
    return found - wanted
