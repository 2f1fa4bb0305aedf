"""What the learned heads say of a clause, a promise, a reply, a status and a word."""

from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from pathlib import Path

import numpy as np

from callmemory.extraction.builtin import heads
from callmemory.extraction.builtin.heads import Head, bare
from callmemory.language.sentences import sentences
from callmemory.search.embedding import DEFAULT_MODEL, Embedder
from callmemory.search.port import Vector

WEIGHTS = Path(__file__).with_name("heads.npz")
PROBE = "my boiler has been leaking since monday"
"""Its vector is stored with the weights, and identifies the model that they were trained on."""

_SAME_MODEL = 0.95
_WORTH_KEEPING = 0.6
_CLEARLY_MORE = 3
"""Trouble and its end are told in much the same words. In doubt, a clause is neither."""
_IS_A_NAME, _RARE_WORD_IS_A_NAME = 0.3, 0.1
_SURE_OF_STAGE = 0.75
_LONGEST_REPLY = 200
_STARTS_A_CLAUSE = 0.5
_WHO_OR_WHAT = ("man", "thing"), ("woman", "place"), ("worker", "time"), ("professional", "object")


class Label(StrEnum):
    """What a caller's clause is."""

    NONE = "none"
    FACT = "fact"
    PREFERENCE = "preference"
    CONSTRAINT = "constraint"
    ISSUE = "issue"
    RESOLVED = "resolved"
    """A problem is over, or what was owed has come."""
    PLAN = "plan"
    """Something that the caller undertakes to do."""
    MACHINE = "machine"
    """A voicemail greeting, or an assistant that screens calls."""


class Stage(StrEnum):
    """What a tool's status says of a matter."""

    ENDED = "ended"
    UNDER_WAY = "under_way"
    OTHER = "other"


@cache
def _stored() -> tuple[dict[str, Head], frozenset[str], Vector]:
    with np.load(WEIGHTS) as arrays:
        names = ("clause", "duration", "promise", "reply", "status", "word", "boundary")
        by_name = {name: Head.stored_in(arrays, name) for name in names}
        return by_name, frozenset(arrays["common"].tolist()), arrays["probe"]


@cache
def embedder_for_heads(of_search: Embedder) -> Embedder:
    """Search's model if the heads were trained on it, under whatever name; otherwise their own."""
    expected, found = _stored()[2], of_search.embed([PROBE])[0]
    fits = found.shape == expected.shape and found @ expected >= _SAME_MODEL
    return of_search if fits else Embedder.load(DEFAULT_MODEL)


class Classifier:
    """Made for one call or one batch, since it keeps the vector of each text that it sees."""

    def __init__(self, embedder: Embedder) -> None:
        self._heads, self._common, _ = _stored()
        self._vector = cache(lambda text: embedder.embed([text])[0])

    def label(self, clause: str, question: str = "") -> Label:
        odds = self._ask("clause", clause, question)
        if 1 - odds.pop(Label.NONE) < _WORTH_KEEPING:
            return Label.NONE
        label = Label(max(odds, key=odds.__getitem__))
        lesser, greater = sorted([odds[Label.ISSUE], odds[Label.RESOLVED]])
        is_torn = odds[label] == greater and greater < _CLEARLY_MORE * lesser
        return Label.NONE if is_torn else label

    def odds_of_passing(self, clause: str) -> float:
        """That it belongs to that day or errand, against its lasting."""
        said = self._ask("duration", clause)
        return said["passing"] / said["lasting"]

    def is_promise(self, clause: str) -> bool:
        """Whether the agent undertakes something that outlasts the call."""
        return self._ask("promise", clause)["promise"] > 0.5

    def accepts(self, reply: str) -> bool:
        """By all of it or by its first sentence, since a caller may go on to something else."""
        ways = {reply[:_LONGEST_REPLY], *sentences(reply[:_LONGEST_REPLY])[:1]}
        return any(self._ask("reply", said)["accepts"] > 0.5 for said in ways)

    def stage(self, status: str) -> Stage:
        odds = self._ask("status", status) if status else {}
        return next((Stage(label) for label in odds if odds[label] > _SURE_OF_STAGE), Stage.OTHER)

    def is_name(self, word: str) -> bool:
        features = heads.word_features(bare(word), self._vector(bare(word)))
        # Most names are in no list, but nor are they among the words that callers use.
        is_rare = bare(word) not in self._heads["clause"].columns
        least = _RARE_WORD_IS_A_NAME if is_rare and not word.endswith(("ing", "ed")) else _IS_A_NAME
        return self._heads["word"].probabilities(features)["name"] > least

    def is_a_person(self, noun: str) -> bool:
        return sum(self.similarity(noun, a) - self.similarity(noun, b) for a, b in _WHO_OR_WHAT) > 0

    def clause_starts(self, said: Sequence[str]) -> dict[int, float]:
        """The positions, among bare words, at which a new clause begins, with the odds of each."""
        head = self._heads["boundary"]
        odds = [
            head.probabilities(heads.boundary_features(said, at, self._common))["start"]
            for at in range(len(said))
        ]
        return {
            at: odds[at]
            for at in range(1, len(said))
            if odds[at] >= _STARTS_A_CLAUSE and odds[at] == max(odds[at - 1 : at + 2])
        }

    def similarity(self, one: str, other: str) -> float:
        return float(self._vector(bare(one)) @ self._vector(bare(other)))

    def _ask(self, head: str, text: str, question: str = "") -> dict[str, float]:
        asked = self._vector(bare(question)) if question else None
        features = heads.clause_features(bare(text), self._vector(bare(text)), asked, self._common)
        return self._heads[head].probabilities(features)
