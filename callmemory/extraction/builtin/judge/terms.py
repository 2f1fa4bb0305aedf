"""The words of a statement that carry meaning, each with its place in the sentence."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from callmemory.extraction.builtin.judge import vocabulary as known
from callmemory.language.patterns import vocabulary

_TOKEN = re.compile(r"[\w.+-]+@[\w.-]+|\d+(?::\d\d|\.\d+)|\w+(?:'s\b)?|[,;:]")
_NO_VERBS = {key for key, name in known.CLASS_OF.items() if name != "channel"}
_BEFORE_A_VERB = vocabulary("do does will can")
_AUXILIARIES = _BEFORE_A_VERB | vocabulary("is am are be was were has have had")
_NAMES_ITS_SUBJECT = re.compile(r"(?:\S+ ){1,4}(?:is|are|has)\b")
_INFLECTED = re.compile(r"[a-z]+(?:[^s']s|[^e]ed)")
_FORM = re.compile(r":|@|th$")
NAME, NUMBER, PLAIN = "name", "number", "plain"
MEASURES = (NUMBER, "weekday", "month", "daypart")


class Term(NamedTuple):
    key: str
    word: str
    kind: str
    """A class of values, or NAME, NUMBER or PLAIN."""
    link: str
    """The preposition that leads to it."""
    phrase: int
    """Shared by the words of one noun phrase."""
    in_subject: bool
    is_verb: bool

    @property
    def is_weak(self) -> bool:
        return self.key in known.WEAK and self.kind == PLAIN

    def rivals(self, other: "Term") -> bool:
        """Whether they are values of one type. A time, an ordinal and an address are no counts."""
        in_scale = abs(len(self.word) - len(other.word)) < 2 or "@" in self.word
        in_form = _FORM.findall(self.word) == _FORM.findall(other.word)
        return self.kind == other.kind != PLAIN and (self.kind != NUMBER or (in_scale and in_form))


def keys_of(terms: Iterable[Term]) -> frozenset[str]:
    return frozenset(term.key for term in terms)


def terms_in(said: str) -> list[Term]:
    """A verb follows "I", or opens a note such as "Lives in Leeds" or "Email my invoices"."""
    tokens = _TOKEN.findall(said)
    first = tokens[0].lower() if tokens else ""
    in_subject = first in known.ARTICLES or bool(_NAMES_ITS_SUBJECT.match(said))
    expects_verb = not (in_subject or known.key_of(first) in _NO_VERBS or first[:1].isdigit())
    terms: list[Term] = []
    link, phrase = "", 0
    last_auxiliary = max((at for at, word in enumerate(tokens) if word in _AUXILIARIES), default=0)
    for position, token in enumerate(tokens):
        word = token.lower().removesuffix("'s")
        if word in ("i", "we"):
            in_subject, expects_verb = False, True
        elif word in _AUXILIARIES:
            in_subject, link, expects_verb = False, "", expects_verb and word in _BEFORE_A_VERB
        elif word in known.LINKS:
            link, in_subject = word, in_subject and word != "," and position < last_auxiliary
        elif word in known.ARTICLES:
            expects_verb = False
        elif word not in known.EMPTY:
            is_last_verb = position > last_auxiliary and _INFLECTED.fullmatch(token)
            is_verb = expects_verb or bool(in_subject and terms and is_last_verb)
            in_subject, expects_verb = in_subject and not is_verb, False
            key = known.key_of(word) if word.isalpha() else word
            is_a_name = known.BROADER.get(key) == "car" or (position and not token.islower())
            kind = known.CLASS_OF.get(key, NAME if is_a_name else PLAIN)
            kind = NUMBER if re.search(r"^\d|@|\d\d", token) else kind
            phrase += word.endswith("ed")
            terms.append(Term(key, word, kind, link, phrase, in_subject, is_verb))
            if not is_verb and not token.endswith("'s"):
                continue
        phrase += 1
    return terms
