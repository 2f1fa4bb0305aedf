"""What the files in `callmemory/language/data` give redaction. `en.toml` describes each entry.

A call may mix languages, so the cues of all are looked for at once. Numerals and everyday words are
read by the languages of their turn: "once" is a number only in Spanish, and a "doctor" is no "Tor".
"""

import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field

from callmemory.language.lexicon import read_languages
from callmemory.redaction.folding import without_accents
from callmemory.redaction.sounds import sounding_like
from callmemory.values import Value

_Series = Annotated[tuple[str, ...], BeforeValidator(lambda listing: listing.split())]
_PLACEHOLDER = re.compile(r"@([a-z_]+)")
_NEVER = "(?!)"


class _Digits(Value):
    model_config = ConfigDict(extra="forbid")

    numerals: _Series = ()
    """The words that text2num builds numbers from, as it spells them."""
    compounds: bool = False
    """A number is written as one word."""
    joiner: str = ""
    rows: tuple[_Series, ...] = ()
    """Digits that text2num does not read, from zero to nine, with "-" for a gap."""
    doubtful: dict[str, int | str] = Field(default_factory=dict)
    """Words that stand for a digit or a letter only among others."""
    alphabet: _Series = ()
    """The same, for words that stand for their first letter."""
    repeats: dict[str, int] = Field(default_factory=dict)
    irregular_ordinals: dict[str, int] = Field(default_factory=dict)
    """Those that are no numeral once `ordinal_ending` is taken off."""
    months: _Series = ()
    """In order, with a slash between two names of one."""
    phone: str = _NEVER
    """A pattern for the digits of a phone number in the language's countries."""


class _File(Value):
    model_config = ConfigDict(extra="forbid")

    digits: _Digits
    words: dict[str, str]
    phrases: dict[str, str]


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    common: frozenset[str]
    telling: frozenset[str]
    """The common words and the simple numerals."""
    numeral: re.Pattern[str]
    """A whole word that is a number, or a part of one."""
    compounds: bool
    spellings: Mapping[str, str]
    """The numerals that have accents, by their folded forms."""
    joiner: str
    digits: Mapping[str, int]
    doubtful: Mapping[str, int | str]
    repeats: Mapping[str, int]
    irregular_ordinals: Mapping[str, int]
    phone: re.Pattern[str]


def _language(code: str, file: _File) -> Language:
    given = file.digits
    folded = {without_accents(word): word for word in given.numerals}
    numeral = f"(?:{'|'.join(sorted(folded, key=len, reverse=True)) or _NEVER})"
    common = frozenset(without_accents(file.words["common"]).split())
    digits = {without_accents(w): n for row in given.rows for n, w in enumerate(row) if w != "-"}
    return Language(
        code,
        common,
        common.union(folded, digits).difference(given.doubtful),
        re.compile(
            f"{numeral}(?:(?:{given.joiner})?{numeral}){{0,9}}" if given.compounds else numeral
        ),
        given.compounds,
        {bare: word for bare, word in folded.items() if bare != word},
        given.joiner,
        digits,
        {word: word[0] for word in map(without_accents, given.alphabet)} | given.doubtful,
        given.repeats,
        given.irregular_ordinals,
        re.compile(given.phone),
    )


_FILES = {code: _File.model_validate(file["redaction"]) for code, file in read_languages().items()}
LANGUAGES = {code: _language(code, file) for code, file in _FILES.items()}
ENGLISH, OTHER = LANGUAGES["en"], LANGUAGES["other"]
MONTHS = {
    without_accents(name): number
    for file in _FILES.values()
    for number, names in enumerate(file.digits.months, 1)
    for name in names.split("/")
}
"""Other than the English ones."""


def words(name: str) -> frozenset[str]:
    """The words of this list in every language."""
    listings = _entries(name, (file.words for file in _FILES.values()))
    return frozenset(without_accents(" ".join(listings)).split())


def any_of(*names: str, among: Container[str] = _FILES) -> str:
    """A pattern for the phrases of these entries, in the languages with these codes."""
    for name in names:
        _entries(name, (file.phrases for file in _FILES.values()))
    files = [file for code, file in _FILES.items() if code in among]
    entries = ((name, file) for name in names for file in files if name in file.phrases)
    return _either(choice for entry in entries for choice in _choices(*entry))


def phrases(*names: str) -> re.Pattern[str]:
    """Matches the phrases of these entries as whole words of a folded text."""
    return re.compile(rf"\b(?=\w){any_of(*names)}\b")


@cache
def phrases_among(codes: frozenset[str], *names: str) -> re.Pattern[str]:
    """The same in some languages only."""
    return re.compile(rf"\b(?=\w){any_of(*names, among=codes)}\b")


def _entries(name: str, tables: Iterable[Mapping[str, str]]) -> list[str]:
    if entries := [table[name] for table in tables if name in table]:
        return entries
    raise KeyError(name)


def _choices(name: str, file: _File) -> list[str]:
    source = file.phrases.get(name) or ";".join(file.words[name].split())
    choices = filter(None, map(str.strip, re.split(r"[;\n]", without_accents(source))))
    patterns = (sounding_like(c[1:]) if c.startswith("~") else c for c in choices)
    return [_PLACEHOLDER.sub(lambda m: _either(_choices(m[1], file)), p) for p in patterns]


def _either(choices: Iterable[str]) -> str:
    return f"(?:{'|'.join(dict.fromkeys(choices))})"
