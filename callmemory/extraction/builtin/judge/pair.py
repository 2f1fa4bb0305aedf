"""A new statement beside a known one: the words that differ, and how near they are in meaning."""

from collections.abc import Callable, Iterable
from functools import cached_property

from callmemory.extraction.builtin.judge.reading import Reading
from callmemory.extraction.builtin.judge.terms import Term
from callmemory.extraction.builtin.judge.vocabulary import BROADER

Similarity = Callable[[str, str], float]
"""The cosine of two texts' embeddings."""
RELATED, NEAR, ALIKE, SAME = 0.28, 0.4, 0.5, 0.6


class Pair:
    def __init__(self, new: Reading, old: Reading, similarity: Similarity) -> None:
        self.new, self.old, self._similarity = new, old, similarity
        self.added = [term for term in new.terms if term.key not in old.implied]
        self.lost = [term for term in old.terms if term.key not in new.implied]
        said = old.keys | {BROADER.get(key) for key in old.keys}
        self.shared = [t for t in new.terms if t.key in said or BROADER.get(t.key) in old.keys]

    @cached_property
    def likeness(self) -> float:
        return self._similarity(self.new.text, self.old.text)

    def nearness(self, ours: list[Term], theirs: list[Term]) -> float:
        one, other = (" ".join(term.word for term in terms) for terms in (ours, theirs))
        return self._similarity(one, other)

    def news_in(self, terms: Iterable[Term]) -> float:
        """How much nearer one of these words is to one statement than to the other. A rival is as
        near a word as a synonym is, but "a woman doctor" explains "female", and "a dog" no "cat".
        """
        new, old, near = self.new.text, self.old.text, self._similarity
        return max((abs(near(t.word, new) - near(t.word, old)) for t in terms), default=0)
