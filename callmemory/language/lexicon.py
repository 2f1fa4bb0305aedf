"""The words of a language, from its file in `data/`."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Annotated, Any

from pydantic import BeforeValidator

from callmemory.language.patterns import pattern
from callmemory.values import Value

_Series = Annotated[tuple[str, ...], BeforeValidator(lambda listing: listing.split())]
_Set = Annotated[frozenset[str], BeforeValidator(lambda listing: listing.split())]
_Pattern = Annotated[re.Pattern[str], BeforeValidator(pattern)]


class Words(Value):
    stop: _Set
    irregular: _Series
    """Forms that no stemmer can reduce, as "base/form/form". None may also be another word."""
    contraction: _Pattern
    vague: _Set
    """Too general to be a topic, though search matches on them."""


class Sentences(Value):
    """The words before a full stop that may not end the sentence."""

    titles: _Set
    """Never end it."""
    titles_or_nouns: _Set
    """End it only before one of the `openers`, as an initial does: "Dr. Lee", "Elm Dr. It is"."""
    abbreviations: _Set
    """End it only before a capital."""
    openers: _Set


class Numbers(Value):
    cardinals: _Series
    """From 0 to 19, then the tens. So are the ordinals."""
    ordinals: _Series
    scales: _Set
    joiner: str
    multiples: dict[str, int]
    repeats: dict[str, int]
    variants: dict[str, str]
    """Other ways to say or spell a cardinal or a scale."""
    implied: dict[int, _Set]


class Dates(Value):
    """The patterns are searched for in the words that lead up to a date."""

    months: _Series
    short_months: _Series
    weekdays: _Series
    past: _Pattern
    future: _Pattern
    still_ahead: _Pattern
    """Puts a date in the future even after a verb in the past."""
    habit: _Pattern
    preposition: _Pattern
    length_of_time: _Pattern


class Lexicon(Value):
    code: str
    """As text2num names the language."""
    stemmer: str
    words: Words
    sentences: Sentences
    numbers: Numbers
    dates: Dates


@cache
def read_languages() -> dict[str, dict[str, Any]]:
    """Every file, by its name. Each has the part that redaction reads, and English has the rest."""
    sources = sorted((files("callmemory.language") / "data").iterdir(), key=lambda file: file.name)
    return {
        source.name.removesuffix(".toml"): tomllib.loads(source.read_text(encoding="utf-8"))
        for source in sources
        if source.name.endswith(".toml")
    }


ENGLISH = Lexicon.model_validate(read_languages()["en"])
