"""One text as the finders read it, and which languages it is in."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from callmemory.language.markup import Plain, plain
from callmemory.redaction.folding import fold
from callmemory.redaction.languages import ENGLISH, LANGUAGES, OTHER, Language, phrases, words
from callmemory.redaction.markers import MARKER, Span
from callmemory.redaction.number_words import NUMBER_WORDS, is_numeral

_WORD = re.compile(r"[^\W\d]+(?:'[a-z]+)?")
_LOWER_CASE_WORD = re.compile(r"\b[a-zà-ÿ]{3,}\b")
_OTHER_LETTER = re.compile(r"[^\W\d_a-zA-ZáàâãäçéèêëíîïñóôõöúùûüÿœßºªµÀ-ÿ０-ｚ]|[åøæðþýìò]")
_WITH_A_FILE = [language for language in LANGUAGES.values() if language not in (ENGLISH, OTHER)]
_KNOWN = words("fillers") | words("linking") | words("units") | words("formats") | NUMBER_WORDS
_ENGLISH_ENDINGS = ("ed", "ing", "ly", "tion", "ment", "ght", "th", "ty")
_KNOWN_THING = phrases("cue_thing", "cue_reference")


class Line(NamedTuple):
    """One turn of speech, or one string of a payload."""

    original: str
    plain: Plain
    folded: str
    """Of the plain text, with the same length."""
    by_agent: bool = False
    keypad: bool = False
    languages: tuple[Language, ...] = ()
    """Besides English, which is always read."""

    @classmethod
    def of(cls, text: str, markers: re.Pattern[str] = MARKER) -> "Line":
        """A text that stands alone."""
        normal = plain(text, keep_lines=True)
        folded = fold(normal.text, markers)
        return cls(text, normal, folded, languages=_with_a_file(_WORD.findall(folded)))

    @classmethod
    def spoken(cls, text: str, markers: re.Pattern[str], *, by_agent: bool, keypad: bool) -> "Line":
        normal = plain(text)
        return cls(text, normal, fold(normal.text, markers), by_agent, keypad)

    @property
    def text(self) -> str:
        return self.plain.text


class Finding(NamedTuple):
    """A secret's place in a call."""

    line: int
    span: Span


def with_languages(lines: Sequence[Line]) -> list[Line]:
    """A turn with too few words to tell, such as a bare number, is in the languages before it."""
    placed: list[Line] = []
    recent: dict[bool, tuple[Language, ...]] = {}
    for line in lines:
        said = _WORD.findall(line.folded)
        own = _with_a_file(said)
        known = max(_count(said, language) for language in (ENGLISH, *own))
        if _is_in_another(line, said, known):
            own = (OTHER, *own)
        elif known < 2:
            own = tuple(dict.fromkeys(own + recent.get(True, ()) + recent.get(False, ())))
        if known >= 2 or own:
            recent[line.by_agent] = own
        placed.append(line._replace(languages=own))
    return placed


def _with_a_file(said: Sequence[str]) -> tuple[Language, ...]:
    rest = [word for word in said if word not in ENGLISH.common]
    least = 1 if len(said) - len(rest) < 2 else 2
    counts = {language: _count(rest, language) for language in _WITH_A_FILE}
    found = (language for language, count in counts.items() if count >= least)
    return tuple(sorted(found, key=counts.__getitem__, reverse=True))


def _count(said: Sequence[str], language: Language) -> int:
    if language is ENGLISH:
        return sum(word in language.common or word in NUMBER_WORDS for word in said)
    certain = (word for word in said if word not in language.doubtful)
    return sum(word in language.common or is_numeral(word, language) for word in certain)


def _is_in_another(line: Line, said: Sequence[str], known: int) -> bool:
    """By its letters or its common words, or because hardly a word of it is known."""
    unnamed = [word for word in _WORD.findall(line.text) if not word.istitle()]
    signs = sum(len(_OTHER_LETTER.findall(word)) for word in unnamed if not word.isascii())
    if signs := signs + sum(word in OTHER.common for word in said) * (len(said) > 1):
        return signs >= known
    if sum(word in OTHER.digits for word in said) > 2 + known:
        return True
    if not known and _OTHER_LETTER.search(line.text):
        return len(said) == 1
    length = len(_LOWER_CASE_WORD.findall(line.text))
    known += sum(word in _KNOWN or word.endswith(_ENGLISH_ENDINGS) for word in said)
    is_strange = length >= 2 + 6 * known
    return is_strange and not _KNOWN_THING.search(line.folded)
