"""The words of a text that say what it is about, and how each is used.

A stem alone confuses "my hearing" with "sorry to hear that", and "the watch" with "I watch". So a
word that names a thing is also a term of its own, which only another use as a thing repeats.
Traces store hashes of these terms, so a text must never lose one that it has today.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from callmemory.language.words import content_stems
from callmemory.memories.memory import Statement

REQUEST_WORDS = frozenset(content_stems("forget forgotten erase delete remove scratch disregard"))
# These frame a fact, or the request to forget it, and say nothing of what it is about.
_FRAMING_WORDS = REQUEST_WORDS | frozenset(
    content_stems(
        "please actually remember said told mentioned earlier anything everything information "
        "caller customer user prefer like love want need own owner got get use"
    )
)
GENERAL_NOUNS = frozenset(
    content_stems(
        "account address appointment bill booking card claim code contract date delivery issue "
        "loan name number order payment plan policy problem question reservation subscription"
    )
)
"""A caller has several of each, so the noun alone does not say which is meant."""

_DEFINITE = frozenset({"the", "that", "my", "our", "your", "his", "her", "their"})
_DETERMINERS = _DEFINITE | {"a", "an"}
_BEFORE_A_VERB = frozenset({"i", "we", "you", "they", "will", "can", "could", "would", "please"})
_OBJECTS = _DETERMINERS | {"it", "me", "you", "them"}
_BE = frozenset({"i", "we", "am", "is", "are", "was", "were", "be", "been"})
_HAVE = frozenset({"have", "has", "got", "own", "owns"})
_BEFORE_A_DETAIL = frozenset({"in", "at", "of", "named", "called"})
_EDGES = re.compile(r"^\W+|(?:['’]\w{1,2})?\W*$")
_POSSESSIVE = re.compile(r"(?:['’]s|s['’])$")
_LONGEST_WORD = 100

Stemmer = Callable[[str], tuple[str, ...]]


def in_words(statement: Statement) -> str:
    """All that it says, since its text need not name the person whom it is about."""
    return f"{statement.text}; {statement.about}" if statement.about else statement.text


def topic_stems(text: str) -> tuple[str, ...]:
    return tuple(stem for stem in content_stems(text) if stem not in _FRAMING_WORDS)


def topic_words(text: str) -> frozenset[str]:
    return frozenset(topic_stems(text))


@dataclass(slots=True)
class Word:
    stem: str
    spelling: str
    """In lower case, without punctuation or a clitic such as 's."""
    is_capitalised: bool
    """Other than at the start of a clause."""
    before: str
    after: str
    """The words on either side, or "" at the edge of a clause."""
    determiner: str
    """That of the run of topic words in which it stands."""
    modifiers: tuple[str, ...]
    """The nearest stems before it in that run."""
    governor: str
    """The word before that run and its determiner, as "has" in "has a dog"."""
    opens_clause: bool
    """That run is the clause's first, as its subject is."""
    owner: str
    """The stem of the possessive before it in that run, as in "my brother's wedding"."""
    is_head: bool = True
    """It ends the run."""

    @property
    def as_thing(self) -> str:
        ending = next((e for e in ("ing", "ed") if self.spelling.endswith(e)), "")
        return f"={self.stem} {ending}"

    @property
    def as_known_thing(self) -> str:
        return f"the {self.as_thing}"

    @property
    def is_verb(self) -> bool:
        if self.spelling.endswith(("s", "ing")):
            return False
        return self.before in _BEFORE_A_VERB or (self.before == "to" and self.after in _OBJECTS)

    @property
    def is_definite(self) -> bool:
        return self.determiner in _DEFINITE

    @property
    def is_possessed(self) -> bool:
        """As in "my phone", with nothing between."""
        return self.before in _DEFINITE - {"the", "that"}

    @property
    def refers_back(self) -> bool:
        """As in "the cabin", but neither "the old cabin" nor "the cabin in Maine"."""
        return self.is_definite and not self.modifiers and not self.has_detail

    @property
    def is_had(self) -> bool:
        return self.governor in _HAVE or self.governor == "had"

    @property
    def is_owned(self) -> bool:
        return self.governor in _HAVE and self.determiner in {"a", "an"} and self.is_head

    @property
    def has_detail(self) -> bool:
        return self.after in _BEFORE_A_DETAIL

    @property
    def sought(self) -> str:
        """The term that another text must have to be using this word in the same way."""
        is_gerund = self.spelling.endswith("ing") and self.before not in _BE
        return self.as_thing if is_gerund or (self.determiner and self.is_head) else self.stem


def read(text: str, stems_of: Stemmer = topic_stems) -> list[Word]:
    """The topic words in order. Pass a cached `stems_of` to read many texts."""
    words: list[Word] = []
    for clause in _clauses(text):
        spellings = ["", *(_EDGES.sub("", c[-_LONGEST_WORD:]).casefold() for c in clause), ""]
        determiner, owner, governor, opens, run = "", "", "", True, list[str]()
        for position, chunk in enumerate(clause):
            before, spelling, after = spellings[position : position + 3]
            stems = stems_of(chunk)
            if not stems:
                determiner, run = spelling if spelling in _DETERMINERS else "", []
                governor = before if determiner else spelling
                is_clipped = clause[position - bool(determiner)].endswith(("'ve", "’ve"))
                governor = "have" if governor and is_clipped else governor
                owner, opens = "", position == 0 and bool(determiner)
            for stem in stems:
                if run:
                    words[-1].is_head = False
                is_capitalised = position > 0 and chunk[0].isupper()
                in_run = (determiner, tuple(run[-2:]), governor, opens, owner)
                words.append(Word(stem, spelling, is_capitalised, before, after, *in_run))
                run.append(stem)
            if stems and _POSSESSIVE.search(chunk[-3:]):
                owner = stems[-1]
    return words


def terms(words: Iterable[Word]) -> set[str]:
    """Every term that these words answer to."""
    found = set()
    for word in words:
        found.add(word.stem)
        if not word.is_verb:
            found.add(word.as_thing)
        if word.refers_back:
            found.add(word.as_known_thing)
    return found


def _clauses(text: str) -> Iterator[list[str]]:
    clause = []
    for chunk in text.split():
        clause.append(chunk)
        if chunk[-1] in ".,;:?!":
            yield clause
            clause = []
    yield clause
