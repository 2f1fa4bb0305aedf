"""Cuts a text into the terms that carry its meaning."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from callmemory.extraction.builtin.judge import lexicon
from callmemory.extraction.builtin.judge.classes import CLASS_OF, HYPHENATED, MONTHS
from callmemory.extraction.builtin.judge.numbers import in_digits
from callmemory.extraction.builtin.judge.stems import key_of

NAME, NUMBER, CODE, PLAIN = "name", "number", "code", ""

_TOKEN = re.compile(r"[\w.+-]+@[\w.-]+|\d+:\d\d|\d+\.\d+|\w+(?:-\w+)*[+#]*|'s\b|[,;]")
_SILENT = lexicon.CALLER | lexicon.AUXILIARIES | lexicon.FILLERS | lexicon.ARTICLES | {"'s"}
_YEAR = re.compile(r"(?:19|20)\d\d")
_LONGEST_QUANTITY = 6


@dataclass(frozen=True, slots=True)
class Term:
    word: str
    key: str
    kind: str
    """A value class, a name, a number, a code, or nothing."""
    link: str
    """The preposition or conjunction that opens its phrase."""
    article: str
    joined: bool
    """Whether it follows the term before it directly, as in a compound noun."""

    @property
    def is_weak(self) -> bool:
        return self.kind == PLAIN and self.key in lexicon.WEAK


def split_words(text: str) -> list[str]:
    return [part for token in _TOKEN.findall(in_digits(text)) for part in _unhyphenated(token)]


def _unhyphenated(token: str) -> list[str]:
    is_code = token[0].isalpha() and any(map(str.isdigit, token))
    return [token] if is_code or "@" in token or token.lower() in HYPHENATED else token.split("-")


def terms_of(words: Sequence[str]) -> Iterator[Term]:
    link = article = previous = ""
    joined = False
    for word in words:
        lower = word.casefold()
        is_letter = word == "A" and joined
        if lower in lexicon.LINKS:
            link, article, joined = lower, "", False
        elif lower in _SILENT and not is_letter and word != "US":
            article = lower if lower in lexicon.ARTICLES else article
            joined = False
        else:
            key = key_of(word) if word.isalpha() or lower in HYPHENATED else lower.replace("-", "")
            yield Term(word, key, _kind(word, key, previous), link, article, joined)
            joined = True
        previous = lower


def _kind(word: str, key: str, previous: str) -> str:
    if any(map(str.isdigit, word)) or "@" in word:
        return _numeric_kind(word, previous)
    if key in CLASS_OF:
        return CLASS_OF[key]
    return NAME if word != word.lower() or previous == "named" else PLAIN


def _numeric_kind(word: str, previous: str) -> str:
    if ":" in word:
        return "clock"
    if word.endswith("th") and word[:-2].isdigit():
        return "ordinal"
    if _YEAR.fullmatch(word) and previous in {"in", "since", "a", "until", ",", *MONTHS}:
        return "year"
    is_quantity = word.replace(".", "").isdigit() and len(word) <= _LONGEST_QUANTITY
    return NUMBER if is_quantity and not re.match(r"0\d", word) else CODE
