"""Whether the thing that a memory speaks of is someone else's than the topic says."""

from collections.abc import Sequence
from itertools import pairwise

from callmemory.deletion.terms import Word, topic_words
from callmemory.language.patterns import pattern
from callmemory.language.relatives import RELATIVES
from callmemory.memories.memory import Memory

PEOPLE = topic_words(" ".join(RELATIVES))
CALLER = frozenset({"i", "we"})
_ADVERB = pattern(r"never|always|often|still|already|\w+ly")


def is_someone_elses(asked: Sequence[Word], words: Sequence[Word], memory: Memory) -> bool:
    """Neither "my brother's wedding" nor "my brother had a wedding" is "my wedding"."""
    wanted = {word.stem for word in asked}
    uses = [word for word in words if word.stem in wanted]
    is_mine = any(w.determiner in {"my", "our"} or w.governor in {*CALLER, "own"} for w in asked)
    if not uses or not is_mine:
        return False
    if owned := {word.stem for word in asked if word.owner}:
        return any(w.stem in owned and w.before in {"my", "our"} for w in uses)
    if all(word.owner and word.owner not in wanted for word in uses):
        return True
    if wanted & PEOPLE:
        return False
    if memory.about:
        return wanted.isdisjoint(topic_words(memory.about))
    if any(word.is_possessed for word in uses):
        return False
    return _has_another_subject(words[0], uses) or _is_tied_to_another(words, wanted)


def _has_another_subject(first: Word, uses: Sequence[Word]) -> bool:
    if not first.opens_clause or first.after == "and" or first in uses:
        return False
    has_it = any(word.is_had for word in uses) and not _ADVERB.fullmatch(first.spelling)
    return first.stem in PEOPLE or (has_it and first.after in {"has", "had"})


def _is_tied_to_another(words: Sequence[Word], wanted: set[str]) -> bool:
    """As in "a funeral for her father" and "a neighbour with diabetes"."""
    return any(
        (one.stem in wanted and one.after in {"for", "of"} and following.stem in PEOPLE)
        or (one.stem in PEOPLE and one.after in {"with", "who"} and following.stem in wanted)
        for one, following in pairwise(words)
    )
