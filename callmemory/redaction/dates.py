"""Finds runs of the words and digits that dates are made of, in any order."""

import re
from collections.abc import Iterator, Sequence

from callmemory.language import calendar
from callmemory.language.numbers import ORDINALS, numerals
from callmemory.redaction.languages import LANGUAGES, MONTHS, Language, any_of, phrases, words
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
_LAST_CENTURY = re.compile(r"\b(?:19[.:]?[2-9]\d\b|nineteen \w+ty)|[a-z],? (?:\d\d?,? )?[4-9]\d\b")
_SHORT_YEAR = re.compile(r" (?:(?:in|en|em) )?'?[3-9]\d")
_IN_PAIRS = re.compile(r"\d\d\.\d\d\.\d\d\.?")
"""By itself, this is how a recogniser writes a code. It goes as one."""
_A_UNIT = re.compile(rf" (?:{'|'.join(sorted(words('units') | words('formats')))})\b(?! i\b)")
_ORDINAL = phrases("ordinal")
_IRREGULAR = {stem: day for x in LANGUAGES.values() for stem, day in x.irregular_ordinals.items()}
_ORDINAL_ENDING = re.compile(rf"{any_of('ordinal_ending')}$")
_MAY_BE_DATED = re.compile(
    rf"\b(?:(?:{'|'.join(MONTH_NUMBERS)}|of the \w+th|d[eo]l? \w+ del?|\w+te[nr] \w+te[nr])\b"
    r"|(?<![/.-])(?:[0-3]?\d[/.-]){2}(?:19\d|20[01]|[4-9])\d\b(?![/.-]\d))"
)
_NAME = re.compile(
    r"(?: [A-Z]\w+(?<!day)|\b[A-Z]\w+ (?:hier|here|speaking)), (?:(?:the|el|le|der|dia) )?"
)
_OF_AN_EVENT = re.compile(rf"\b{any_of('before_an_events_date')} (?:\w{{1,3}} )?$")
_TURNS_ABOUT_A_BIRTH = 2
_OLDEST, _LAST_CENTURY_ENDS, _TOO_YOUNG = 36, 2000, 2024
"""A year of two digits from the first on is of the last century. From the last on, it is recent."""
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
            is_short = cue["born"] and _SHORT_YEAR.fullmatch(said, cue.end(), date.end())
            has_year = _YEAR.search(date[0]) or numbers >= 3 or is_short
            is_near = date.start() - cue.end() <= _FURTHEST_FROM_CUE
            if (is_near and (is_a_day or has_year)) or (
                not needs_year and _LAST_CENTURY.search(date[0])
            ):
                parts += numbers
                yield date.span()
                if cue["born"] and has_year:
                    break
        if end and (also := _ANOTHERS.search(said, cue.end(), end.end() + _FURTHEST_FROM_CUE)):
            another = DATE.match(said, also.end())
            if another and len(_numbers(another[0], line.languages)) >= 3:
                yield another.span()
        # German puts the verb last: "am 3. Mai 1980 geboren".
        earliest = max(cue.start() - _LONGEST_CLAUSE // 2, 0)
        for date in DATE.finditer(said, earliest, cue.start()) if cue["born"] else ():
            has_year = _YEAR.search(date[0]) or len(_numbers(date[0], line.languages)) >= 3
            if has_year and _BEFORE_THE_VERB.fullmatch(said, date.end(), cue.start()):
                yield date.span()


def bare_birth_dates(lines: Sequence[Line]) -> Iterator[tuple[int, tuple[int, int]]]:
    """A whole date of long ago that is not said to be another event's: "It's Joe, 3 April 1961"."""
    spoken_of_at = -_TURNS_ABOUT_A_BIRTH - 1
    for index, line in enumerate(lines):
        said = line.folded
        spoken_of_at = index if _BORN.search(said) else spoken_of_at
        is_spoken_of = index - spoken_of_at <= _TURNS_ABOUT_A_BIRTH
        after_names = {name.end() for name in _NAME.finditer(line.text)}
        may_have_one = is_spoken_of or after_names or _MAY_BE_DATED.search(said)
        for date in DATE.finditer(said) if may_have_one else ():
            is_a_persons = is_spoken_of or date.start() in after_names
            year = _year_of_whole(date[0], line, needs_a_month=not is_a_persons)
            is_old = year and year < (_TOO_YOUNG if is_a_persons else _LAST_CENTURY_ENDS)
            is_old = is_old and (is_a_persons or not _IN_PAIRS.fullmatch(said))
            is_old = is_old and not _A_UNIT.match(said, date.end())
            if is_old and not _OF_AN_EVENT.search(said, max(date.start() - 30, 0), date.start()):
                yield index, date.span()


def _year_of_whole(date: str, line: Line, *, needs_a_month: bool) -> int | None:
    """The year, if this is a day, a month and a year."""
    numbers = _numbers(date, line.languages)
    if len(numbers) == 4 and numbers[2] in (19, 20):
        numbers[2:] = [numbers[2] * 100 + numbers[3]]
    if len(numbers) != 3 or not (0 < min(numbers[:2]) <= 12 and max(numbers[:2]) <= 31):
        return None
    if needs_a_month and not _MAY_BE_DATED.search(date):
        return None
    year = numbers[2]
    if year < 100:
        return year + (1900 if year >= _OLDEST else 2000)
    return year if year >= 1900 else None


def calendar_dates(line: Line) -> Iterator[tuple[re.Match[str], tuple[int, ...]]]:
    """Each whole date with its three numbers in rising order, which no way of saying it changes."""
    for match in DATE.finditer(line.folded):
        numbers = _numbers(match[0], line.languages)
        if len(numbers) == 4 and numbers[2] in (19, 20):
            numbers[2:] = [numbers[2] * 100 + numbers[3]]
        if len(numbers) >= 3:
            yield match, tuple(sorted(number % 100 for number in numbers[:3]))


def _numbers(date: str, languages: Sequence[Language]) -> list[int]:
    said = " ".join(_in_digits([_cardinal(word) for word in _TOKEN.findall(date)], languages))
    return [int(numeral.digits) for numeral in numerals(said)]


def _cardinal(word: str) -> str:
    """A day or a month in another language's ordinal, which text2num does not read."""
    if not _ORDINAL.fullmatch(word):
        return word
    return str(_IRREGULAR.get(stem := _ORDINAL_ENDING.sub("", word), stem))


def _in_digits(said: Sequence[str], languages: Sequence[Language]) -> Iterator[str]:
    """With the months, and the numbers that are not English, as digits."""
    at = 0
    while at < len(said):
        readings = (read_digits_in(language, said[at:]) for language in languages)
        digits, taken = max(readings, key=lambda reading: reading[1], default=("", 0))
        yield digits or str(MONTH_NUMBERS.get(said[at], said[at]))
        at += taken or 1
