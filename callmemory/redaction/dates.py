"""Finds runs of the words and digits that dates are made of, in any order."""

import re
from collections.abc import Iterator, Sequence

from callmemory.language import calendar
from callmemory.language.numbers import ORDINALS, numerals
from callmemory.redaction.languages import LANGUAGES, MONTHS, Language, any_of
from callmemory.redaction.lines import Line
from callmemory.redaction.number_words import HOMOPHONES, NUMBER_WORDS, read_digits_in

MONTH_NUMBERS = MONTHS | calendar.MONTH_NUMBERS

_WORDS = sorted({*MONTH_NUMBERS, *NUMBER_WORDS, *ORDINALS, "oh"}, key=len, reverse=True)
_NUMERALS = "|".join(language.numeral.pattern for language in LANGUAGES.values())
NUMERAL = f"(?:{'|'.join(sorted(NUMBER_WORDS))}|{_NUMERALS})"
"""One word of a number, in any language."""
_PART = (
    r"(?!once\b(?! de))"
    rf"(?:\d{{1,8}}(?:st|nd|rd|th|er|o)?|{'|'.join(_WORDS)}|{any_of('ordinal')}|{_NUMERALS})\b"
)
_BETWEEN = rf"[-/.,' ]{{1,3}}(?:{any_of('date_joiner')},? ){{0,2}}"
DATE = re.compile(rf"\b(?!(?:um|un)\b(?! de)){_PART}(?:{_BETWEEN}{_PART}){{0,11}}")
"""A date, or any part of one."""
_GARBLED_DATE = re.compile(rf"{DATE.pattern}(?: (?:{'|'.join(HOMOPHONES)})(?=[,.?!]|$))?")
_YEAR = re.compile(rf"\b(?:(?:19|20)\d\d|{any_of('year')})\b|\d[/.-]\d+[/.-]\d|\d[/.-]?\d{4}")

_TOKEN = re.compile(r"\d+|[a-z]+")
_BORN = re.compile(
    rf"\b(?:{any_of('birth_date')}|(?P<born>{any_of('born')})|(?P<birthday>{any_of('birthday')}))s?\b"
)
_I_WAS = re.compile(rf"\b{any_of('i_was')} $")
_CLAUSE_END = re.compile(
    rf"[\0!;]|\?(?! (?:{any_of('it_is')}|(?:\w{{2,3}} )?\d))|(?<! \d)(?<! \d\d)(?<!\.b)\. (?=[a-z])"
    rf"|, (?:\w+ ){{0,2}}(?:{any_of('thing')}|{any_of('cue_reference')})\b"
    r"|\b(?:and|but) (?:i|my|we|the)\b|$"
)
_ANOTHERS = re.compile(rf"\b{any_of('and_anothers')} ")
_BEFORE_THE_VERB = re.compile(r" (?:in [\w-]+ )?")
_IN_DIGITS = re.compile(r"(?<![\d/.-])(?:[0-3]?\d[/.-]){2}(?:19\d|[4-9])\d\b(?![/.-]\d)")
_LAST_CENTURY = re.compile(r"\b(?:19[.:]?[2-9]\d\b|nineteen \w+ty)|[a-z],? (?:\d\d?,? )?[4-9]\d\b")
_LONG_AGO = re.compile(rf"{_LAST_CENTURY.pattern}|{_IN_DIGITS.pattern}|\b20[01]\d\b")
_NAME = re.compile(r" [A-Z]\w+(?<!day), $")
_AFTER_A_PAUSE = re.compile(r"(?:^|[,.] )(?:the |el |le )?$")
_LONGEST_CLAUSE = 200
_FURTHEST_FROM_CUE = 30


def birth_dates(line: Line) -> Iterator[tuple[int, int]]:
    """A birthday without its year is kept: it is a thing to remember, and proves nothing."""
    said = line.folded
    for cue in _BORN.finditer(said):
        is_own = _I_WAS.search(said, max(cue.start() - 12, 0), cue.start())
        needs_year = cue["birthday"] or (cue["born"] and not is_own)
        end = _CLAUSE_END.search(said, cue.end(), cue.end() + _LONGEST_CLAUSE)
        parts = 0
        for date in _GARBLED_DATE.finditer(said, cue.end(), end.start() if end else cue.end()):
            numbers = len(_numbers(date[0], line.languages))
            is_a_day = not (needs_year or parts >= 3 or date[0].isalpha()) and len(date[0]) > 3
            has_year = _YEAR.search(date[0]) or numbers >= 3
            is_near = date.start() - cue.end() <= _FURTHEST_FROM_CUE
            if (is_near and (is_a_day or has_year)) or (
                not needs_year and _LAST_CENTURY.search(date[0])
            ):
                parts += numbers
                yield date.span()
        if end and (also := _ANOTHERS.search(said, cue.end(), end.end() + _FURTHEST_FROM_CUE)):
            another = DATE.match(said, also.end())
            if another and len(_numbers(another[0], line.languages)) >= 3:
                yield another.span()
        # German puts the verb last: "am 3. Mai 1980 geboren".
        earliest = max(cue.start() - _LONGEST_CLAUSE // 2, 0)
        if cue["born"] and _YEAR.search(said, earliest, cue.start()):
            for date in DATE.finditer(said, earliest, cue.start()):
                if _BEFORE_THE_VERB.fullmatch(said, date.end(), cue.start()):
                    yield date.span()


def bare_birth_dates(line: Line) -> Iterator[tuple[int, int]]:
    """A whole date of long ago with no verb before it: "It's Joe, 3 April 1961"."""
    said = line.folded
    for date in DATE.finditer(said) if _LONG_AGO.search(said) else ():
        since = max(date.start() - 20, 0)
        is_old = _LAST_CENTURY.search(date[0]) and _AFTER_A_PAUSE.search(said, since, date.start())
        is_bare = is_old or _NAME.search(line.text, since, date.start())
        if is_bare and _LONG_AGO.search(date[0]) and _has_a_day(date[0], line):
            yield date.span()


def _has_a_day(date: str, line: Line) -> bool:
    has_month = _IN_DIGITS.search(date) or not MONTH_NUMBERS.keys().isdisjoint(_TOKEN.findall(date))
    return bool(has_month) and len(_numbers(date, line.languages)) >= 3


def calendar_dates(line: Line) -> Iterator[tuple[re.Match[str], tuple[int, ...]]]:
    """Each whole date with its three numbers in rising order, which no way of saying it changes."""
    for match in DATE.finditer(line.folded):
        numbers = _numbers(match[0], line.languages)
        if len(numbers) == 4 and numbers[2] in (19, 20):
            numbers[2:] = [numbers[2] * 100 + numbers[3]]
        if len(numbers) >= 3:
            yield match, tuple(sorted(number % 100 for number in numbers[:3]))


def _numbers(date: str, languages: Sequence[Language]) -> list[int]:
    said = " ".join(_in_digits(_TOKEN.findall(date), languages))
    return [int(numeral.digits) for numeral in numerals(said)]


def _in_digits(said: Sequence[str], languages: Sequence[Language]) -> Iterator[str]:
    """With the months, and the numbers that are not English, as digits."""
    at = 0
    while at < len(said):
        readings = (read_digits_in(language, said[at:]) for language in languages)
        digits, taken = max(readings, key=lambda reading: reading[1], default=("", 0))
        yield digits or str(MONTH_NUMBERS.get(said[at], said[at]))
        at += taken or 1
