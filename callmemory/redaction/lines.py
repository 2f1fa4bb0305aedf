"""One text as the finders read it, and which languages it is in."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from callmemory.language.calendar import MONTH_NUMBERS
from callmemory.language.markup import Plain, plain
from callmemory.redaction.folding import fold
from callmemory.redaction.languages import ENGLISH, LANGUAGES, OTHER, Language, phrases, words
from callmemory.redaction.markers import MARKER, Span
from callmemory.redaction.number_words import HOMOPHONES, LETTERS, NUMBER_WORDS, is_numeral

_WORD = re.compile(r"[^\W\d]+(?:'[a-z]+)?")
_NO_NAME = re.compile(r"(?:^[A-Z]|\b[a-zà-ÿ])[a-zà-ÿ]{2,}\b")
_OTHER_LETTER = re.compile(r"[^\W\d_a-zA-ZáàâãäçéèêëíîïñóôõöúùûüÿœßºªµÀ-ÿ０-ｚ]|[åøæðþýìò]|^è$")
_WITH_A_FILE = [language for language in LANGUAGES.values() if language not in (ENGLISH, OTHER)]
_FAMILIAR = NUMBER_WORDS.union(
    MONTH_NUMBERS, *map(words, ("fillers", "linking", "units", "formats"))
)
_MAY_BE_ENGLISH = ENGLISH.common.union(HOMOPHONES, LETTERS, NUMBER_WORDS)
_ONLY_OTHER = OTHER.common.difference(*(language.common for language in _WITH_A_FILE))
_TELLS_ENGLISH = ENGLISH.common | NUMBER_WORDS
_ONLY_ENGLISH = _TELLS_ENGLISH.difference(*(language.common for language in _WITH_A_FILE))
_TELLING_LENGTH = 5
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
    is_a_field: bool = False
    """It begins with words that stand for its key in a payload."""
    lists_allergies: bool = False
    """It follows the agent's question for them."""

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

    @property
    def codes(self) -> frozenset[str]:
        """Of every language that it is read in."""
        return frozenset(x.code for x in (ENGLISH, *self.languages) if x is not OTHER)

    @property
    def is_unpunctuated(self) -> bool:
        """Some recognisers mark neither a sentence nor a question."""
        return self.text[:1].islower() and self.text[-1] not in ".?!"

    @property
    def may_be_english(self) -> bool:
        """A few misheard words look like a language with no file."""
        return all(language is OTHER for language in self.languages)


class Finding(NamedTuple):
    """A secret's place in a call."""

    line: int
    span: Span


def with_languages(lines: Sequence[Line]) -> list[Line]:
    """A turn with too few words to tell, such as a bare number, is in the languages before it."""
    readings = [_Reading.of(line) for line in lines]
    callers = [reading for reading, x in zip(readings, lines, strict=True) if not x.by_agent]
    is_strange = {False: _is_strange(callers), True: _is_strange(readings)}
    placed: list[Line] = []
    first = next((r.languages for r in readings if r.common >= 2), ())
    recent: dict[bool, tuple[Language, ...]] = {True: first}
    for line, reading in zip(lines, readings, strict=True):
        own = reading.languages
        # Clipped English has few known words too, so a short turn counts only if all are like it.
        if reading.shows_another or (is_strange[line.by_agent] and _is_strange([reading])):
            own = (OTHER, *own)
        elif reading.common < 2 or not (own or reading.is_english):
            own = tuple(dict.fromkeys(own + recent.get(True, ()) + recent.get(False, ())))
        if reading.common >= 2 or own:
            recent[line.by_agent] = own
        if reading.length >= _TELLING_LENGTH and _is_strange([reading]):
            own = (OTHER, *own)
        placed.append(line._replace(languages=own))
    return placed


class _Reading(NamedTuple):
    """What one turn shows of its language."""

    languages: tuple[Language, ...]
    shows_another: bool
    """By its letters, or by the common words of a language with no file."""
    is_english: bool
    """By words that no other language has: "do" and "a" are Portuguese too."""
    common: int
    """How many of its words are common in the language that fits it best."""
    familiar: int
    length: int
    """In words that are not names."""

    @classmethod
    def of(cls, line: Line) -> "_Reading":
        said = _WORD.findall(line.folded)
        languages = _with_a_file(said)
        common = max(_count(said, language) for language in (ENGLISH, *languages))
        familiar = common + sum(w in _FAMILIAR or w.endswith(_ENGLISH_ENDINGS) for w in said)
        familiar += len(_KNOWN_THING.findall(line.folded))
        length = len(_NO_NAME.findall(line.text))
        is_english = not _ONLY_ENGLISH.isdisjoint(said)
        shows_another = _shows_another(line, said, common)
        return cls(languages, shows_another, is_english, common, familiar, length)


def _is_strange(readings: Sequence[_Reading]) -> bool:
    """Whether hardly a word is known."""
    return sum(r.length for r in readings) >= 2 + 6 * sum(r.familiar for r in readings)


def _with_a_file(said: Sequence[str]) -> tuple[Language, ...]:
    rest = [word for word in said if word not in _MAY_BE_ENGLISH]
    least = 1 if sum(word in _ONLY_ENGLISH for word in said) < 2 else 2
    counts = {language: _count(rest, language) for language in _WITH_A_FILE}
    found = (language for language, count in counts.items() if count >= least)
    return tuple(sorted(found, key=counts.__getitem__, reverse=True))


def _count(said: Sequence[str], language: Language) -> int:
    telling = _TELLS_ENGLISH if language is ENGLISH else language.telling
    if language.compounds:
        return sum(word in telling or is_numeral(word, language) for word in said)
    return sum(map(telling.__contains__, said))


def _shows_another(line: Line, line_words: Sequence[str], common: int) -> bool:
    said = [word for word in line_words if word not in _MAY_BE_ENGLISH and len(line_words) > 1]
    signs = sum(word in _ONLY_OTHER for word in said)
    if not line.text.isascii():
        unnamed = (word for word in _WORD.findall(line.text) if not (word.istitle() and common))
        signs += sum(len(_OTHER_LETTER.findall(word)) for word in unnamed)
    # Italian and Dutch share many of their common words with the languages that have files.
    against = max(_count(line_words, ENGLISH), common / 2, 1)
    return signs >= against or sum(word in OTHER.digits for word in said) > 2 + common
