"""Whether a memory that has all of a topic's words speaks of the same thing."""

import re
from collections.abc import Iterator, Mapping, Sequence

from callmemory.deletion.owners import CALLER, PEOPLE
from callmemory.deletion.terms import GENERAL_NOUNS, Word, terms, topic_words

# Cosine similarities, chosen on benchmarks/datasets/topic_requests_tuning.jsonl. The less that
# grammar says for a memory, the more its meaning must.
_NONE, _NEVER = -1, 2
_AT_ALL = 0.3
_AS_ONE_OF_THEIRS = 0.33
"""For "runs a coffee shop" to be "my shop"."""
_AS_ANYONES = 0.46
"""Neither "the food bank" nor "on foot" reaches it, for "my bank" and "my foot"."""
_IN_ANOTHER_USE = 0.55
"""Where the word has another form, or only describes something else: "dog groomer"."""

_NO_NOUN = re.compile(r"last|next|every|near|since|yesterday|today|\w{3,}(?:ed|ly|ing)|\d.*")
_PLACES = topic_words("street road lane avenue grove park row close drive way court hill square")
_ONE_REMOVED = topic_words("ex former step great")
_BEFORE_THEIR_VERB = CALLER | {"", "am", "is", "don", "not", "to", "also", "only", "and"}


def in_the_same_sense(
    asked: Sequence[Word],
    names: set[str],
    literal: Mapping[str, list[Word]],
    scores: Mapping[str, float],
) -> set[str]:
    """Of the memories that have all of the topic's words, those that surely mean the same."""
    fitting = {
        i: words
        for i, words in literal.items()
        if (_uses_alike(asked, words) or scores[i] >= _IN_ANOTHER_USE)
        and _agrees_on_names(asked, words, names)
        and not _is_another(asked, words)
    }
    likely = {i: w for i, w in fitting.items() if scores[i] >= _least_similarity(asked, w)}
    return set() if _are_rivals(asked, list(likely.values())) else set(likely)


def _with_following(words: Sequence[Word]) -> Iterator[tuple[Word, Word | None]]:
    return zip(words, [*words[1:], None], strict=True)


def _agrees_on_names(asked: Sequence[Word], words: Sequence[Word], names: set[str]) -> bool:
    """ "Bill" is not "the bill", "my grant" is not "Dr Grant", and "Rose" is not "Rose Street"."""
    wanted = {word.stem: word for word in asked}

    def agrees(word: Word, following: Word | None) -> bool:
        sought = wanted[word.stem]
        goes_on = following and following.is_capitalised and not word.is_head
        if goes_on and following and following.stem in _PLACES - wanted.keys():
            return False
        if word.stem in names:
            return word.is_capitalised or not (word.before or word.determiner)
        if not word.is_capitalised or not sought.is_head:
            return True
        # A recogniser may write a name in lower case, and "my prius" is "a Prius".
        return word.spelling == sought.spelling and bool(word.determiner or not sought.determiner)

    pairs = (pair for pair in _with_following(words) if pair[0].stem in wanted)
    return {word.stem for word, following in pairs if agrees(word, following)} == wanted.keys()


def _least_similarity(asked: Sequence[Word], words: Sequence[Word]) -> float:
    """What it takes to believe that the topic's main word means the same here."""
    main = next(word for word in asked if word.is_head)
    wanted = {word.stem for word in asked}

    def needed(word: Word, following: Word | None) -> float:
        if main.governor in CALLER and not main.determiner:  # "where I live"
            is_their_verb = word.before in _BEFORE_THEIR_VERB or word.governor in CALLER
            return _AT_ALL if is_their_verb and not word.determiner else _NEVER
        if word.is_possessed or (word.is_owned and not word.modifiers):
            return _NONE
        if not main.determiner:
            return _for_a_bare_word(word, main)
        if main.determiner != "the" and _is_what_they_are(word, words):
            return _NEVER
        is_subject = word.opens_clause and not word.modifiers and word.spelling == main.spelling
        if is_subject or main.stem in PEOPLE:
            return _NONE if word.determiner or word.opens_clause else _AT_ALL
        if following and _describes(word, following) and following.stem not in wanted:
            return _IN_ANOTHER_USE
        return _AT_ALL if len(wanted) > 1 else _by_how_it_is_had(word)

    return min(needed(*pair) for pair in _with_following(words) if pair[0].stem == main.stem)


def _for_a_bare_word(word: Word, main: Word) -> float:
    if "-" in word.spelling and "-" not in main.spelling:  # "cycle-to-work"
        return _IN_ANOTHER_USE
    leads = not word.before and word.spelling == main.spelling
    return _NONE if leads or word.is_capitalised or word.is_owned else _AT_ALL


def _by_how_it_is_had(word: Word) -> float:
    if word.is_had or word.determiner in {"my", "our", "his", "her"}:
        return _AT_ALL
    return _AS_ONE_OF_THEIRS if word.determiner in {"a", "an"} else _AS_ANYONES


def _is_what_they_are(word: Word, words: Sequence[Word]) -> bool:
    """ "I'm a landlord" says nothing of "my landlord"."""
    has_no_subject = word.governor in {"is", "was"} and words[0].governor == word.governor
    return bool(word.determiner) and (word.governor in {"i", "am", "as"} or has_no_subject)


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
    if noun.stem in PEOPLE and all(_is_once_removed(word, wanted) for word in uses):
        return True
    return wanted <= GENERAL_NOUNS and all(
        set(word.modifiers[-1:]) - wanted and not word.is_capitalised for word in uses
    )


def _is_once_removed(word: Word, wanted: set[str]) -> bool:
    is_in_law = "in-law" in word.spelling and "law" not in wanted
    return is_in_law or not _ONE_REMOVED.isdisjoint(set(word.modifiers) - wanted)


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
    for word, following in _with_following(words):
        if word.stem not in wanted:
            continue
        if word.determiner:
            found |= set(word.modifiers)
        if following and following.is_capitalised and (word.has_detail or not word.is_head):
            found.add(following.stem)
    return found - wanted
