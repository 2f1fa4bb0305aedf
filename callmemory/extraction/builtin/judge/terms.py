"""The words of a statement that carry meaning, each with its place in the sentence."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from callmemory.extraction.builtin.judge import vocabulary as known
from callmemory.extraction.builtin.judge.vocabulary import key_of
from callmemory.language.patterns import vocabulary

_TOKEN = re.compile(r"[\w.+-]+@[\w.-]+|\d+(?::\d\d|\.\d+)|\w+(?:'s\b)?|[,;:]")
_VERBS = known.keys("""live work drive go play eat drink speak study run fly like want own need use
    take handle pay get keep come teach prefer close end arrive collect""")
_NO_VERBS = {key for key, name in known.CLASS_OF.items() if name != "channel"}
_BEFORE_A_VERB = vocabulary("do does will can")
_AUXILIARIES = _BEFORE_A_VERB | vocabulary("is am are was were has have had")
_NAMES_ITS_SUBJECT = re.compile(r"(?:\S+ ){1,4}(?:is|are|has)\b")
NAME, NUMBER, PLAIN = "name", "number", "plain"


@dataclass(frozen=True)
class Term:
    key: str
    word: str
    kind: str
    """A class of values, or NAME, NUMBER or PLAIN."""
    link: str
    """The preposition that leads to it."""
    phrase: int
    """Shared by the words of one noun phrase."""
    in_subject: bool

    @property
    def is_weak(self) -> bool:
        return self.key in known.WEAK and self.kind == PLAIN


def keys_of(terms: Iterable[Term]) -> frozenset[str]:
    return frozenset(term.key for term in terms)


def terms_in(said: str) -> list[Term]:
    """A verb follows "I", or opens a note such as "Lives in Leeds" or "Email my invoices"."""
    tokens = _TOKEN.findall(said)
    first = tokens[0].lower() if tokens else ""
    in_subject = first in known.ARTICLES or bool(_NAMES_ITS_SUBJECT.match(said))
    expects_verb = not in_subject and _key(first) not in _NO_VERBS
    terms: list[Term] = []
    link, phrase = "", 0
    for position, token in enumerate(tokens):
        word = token.lower().removesuffix("'s")
        if word in ("i", "we"):
            in_subject, expects_verb = False, True
        elif word in _AUXILIARIES:
            in_subject, link, expects_verb = False, "", expects_verb and word in _BEFORE_A_VERB
        elif word in known.LINKS:
            link = word
        elif word in known.ARTICLES:
            expects_verb = False
        elif word not in known.EMPTY:
            ends_subject = in_subject and terms and word.endswith("s") and key_of(word) in _VERBS
            is_verb = bool(expects_verb or ends_subject)
            in_subject, expects_verb = in_subject and not is_verb, False
            terms.append(Term(_key(word), word, _kind(token, position), link, phrase, in_subject))
            if not is_verb and not token.endswith("'s"):
                continue
        phrase += 1
    return terms


def _key(word: str) -> str:
    return key_of(word) if word.isalpha() else word


def _kind(token: str, position: int) -> str:
    if re.search(r"[\d@]", token):
        return NUMBER
    is_a_make = known.BROADER.get(_key(token.lower())) == "car"
    named = NAME if is_a_make or (position and not token.islower()) else PLAIN
    return known.CLASS_OF.get(_key(token.lower()), named)
