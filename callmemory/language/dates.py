"""Dates as people say them, pinned to the calendar."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from callmemory.language.calendar import (
    MONTH_NUMBERS,
    MONTHS,
    WEEKDAYS,
    Reading,
    period,
    shifted,
    written,
)
from callmemory.language.lexicon import ENGLISH
from callmemory.language.numbers import CARDINALS, ORDINALS, numerals
from callmemory.language.patterns import pattern
from callmemory.language.sentences import sentence_ends

_CUES = ENGLISH.dates
_MONTH = rf"(?:{'|'.join(MONTHS)}|(?:{'|'.join(_CUES.short_months)})\b\.?)"
WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
_ORDINAL = rf"(?:\d\d?(?:st|nd|rd|th)|(?:(?:twenty|thirty)[ -])?(?:{'|'.join(ORDINALS)}))"
_DAY = rf"(?:{_ORDINAL}|\d\d?)"
_COUNT = rf"(?:\d{{1,3}}|an?|a couple of|(?:(?:twenty|thirty)[ -])?(?:{'|'.join(CARDINALS)}))"
_UNIT = r"(?P<unit>day|week|fortnight|month|year)s?"
_YEAR = r"(?:(?:, ?| )(?P<year>(?:19|20)\d\d))?"
_PART = r"(?:morning|afternoon|evening|night)"
_ON_WEEKDAY = rf"(?:{WEEKDAY},? )?"

_DURATION = pattern(rf"\b(?P<count>{_COUNT}) (?:more )?(?:{_UNIT}|nights?)\b")
# Every form has one of these. Most texts have none, and are spared the search for each form.
_CALENDAR_WORD = re.compile(
    "|".join([r"\d|day|tomorrow|night|week|month|year", _PART, *ORDINALS])
    + "".join(f"|{month[:3].lower()}" for month in MONTHS)
)
_OF_THE_DIARY = pattern(r"""(?:(?:can't|cannot|can|could) (?:only )?(?:do|make|manage)|
    \b(?:away|around|free|available|busy|working)) $""")
_CONTEXT = 80


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    reading: Reading


def resolve(text: str, today: date) -> str:
    """Rewrite "I'm away tomorrow" as "I'm away on 11 March 2026"."""
    pieces: list[str] = []
    done = 0
    for mention in mentions(text, today):
        reading = mention.reading
        if not reading.wording:
            continue
        before = text[max(0, mention.start - _CONTEXT) : mention.start]
        needs_none = _CUES.preposition.search(before) or text.startswith("'s", mention.end)
        lead = "" if needs_none else f"{reading.preposition} "
        pieces += [text[done : mention.start], lead, reading.wording]
        done = mention.end
    return "".join([*pieces, text[done:]])


def mentions(text: str, today: date, *, months_and_years: bool = False) -> list[Mention]:
    """The dates in a text, in order. "Every Friday" and "30 February" are not dates.

    "In February" and "during 2025" count only with `months_and_years`.
    """
    if not _CALENDAR_WORD.search(text.lower()):
        return []
    found: list[Mention] = []
    taken = bytearray(len(text))
    for form, read in _FORMS + _MONTHS_AND_YEARS if months_and_years else _FORMS:
        for match in form.finditer(text):
            start, end = match.span()
            if any(taken[start:end]):
                continue
            taken[start:end] = b"\1" * (end - start)
            try:
                reading = read(match, today)
            except (KeyError, ValueError, OverflowError):
                continue
            if reading:
                found.append(Mention(start, end, reading))
    return sorted(found, key=lambda mention: mention.start)


def possible_days(text: str, today: date) -> set[date]:
    """Every day that the text may refer to, including the end of "two weeks from Monday"."""
    readings = [mention.reading for mention in mentions(text, today)]
    days = {day for reading in readings for day in reading.others}
    for reading in readings:
        length = (reading.last - reading.first).days
        days.update(reading.first + timedelta(offset) for offset in range(length + 1))
    starts = [today, *(r.first for r in readings[:4] if abs(r.first.year - today.year) < 100)]
    for duration in _DURATION.finditer(text):
        count, unit = _number(duration["count"]), duration["unit"] or "day"
        ends = [shifted(start, count, unit) for start in starts]
        days.update(ends, (end - timedelta(1) for end in ends))
        days.add(shifted(today, -count, unit))
    return days


def _around(match: re.Match[str]) -> str:
    """The part of the sentence that leads up to the date, or follows it if it comes first."""
    before = match.string[max(0, match.start() - _CONTEXT) : match.start()]
    before = before[max(sentence_ends(before), default=0) :].lstrip()
    return before if len(before) > 3 else match.string[match.end() : match.end() + _CONTEXT]


def _is_past(match: re.Match[str]) -> bool:
    context = _around(match)
    if context.lower().endswith(("since ", "last ")):
        return True
    past = [verb.end() for verb in _CUES.past.finditer(context)]
    ahead = _CUES.still_ahead.search(context)
    return bool(past) and not ahead and not _CUES.future.search(context, past[-1])


def _number(said: str) -> int:
    implied = 2 if "couple" in said.lower() else 1
    return next((int(numeral.digits) for numeral in numerals(said)), implied)


def _month(match: re.Match[str]) -> int:
    return MONTH_NUMBERS[match["month"].lower().rstrip(".")]


def _step(word: str | None) -> int:
    return {"next": 1, "last": -1}.get((word or "").lower(), 0)


def _iso(match: re.Match[str], _today: date) -> Reading:
    day = date.fromisoformat(match[0])
    return Reading(day, day)


def _day_and_month(match: re.Match[str], today: date) -> Reading:
    month, number = _month(match), _number(match["day"])
    if match["year"]:
        day = date(int(match["year"]), month, number)
        return Reading(day, day)
    years = 4 if (month, number) == (2, 29) else 1
    day = date(today.year - today.year % years, month, number)
    others = (shifted(day, -years, "year"), day, shifted(day, years, "year"))
    if _is_past(match):
        day = others[0] if day > today else day
    elif day < today - timedelta(30):
        day = others[2]
    # The year is left unsaid: a birthday has none, and a guess would read as a fact.
    return Reading(day, day, others=others, lacks_year=True)


def _day_of_month(match: re.Match[str], today: date) -> Reading | None:
    context = _around(match)
    # In words and with nothing to mark it, "the first" is more often a choice than a date.
    is_marked = _CUES.preposition.search(context) or _OF_THE_DIARY.search(context)
    is_dated = match["day"][0].isdigit() or match["which"] or is_marked
    if _CUES.habit.search(context) or not is_dated:
        return None
    number, step = _number(match["day"]), _step(match["which"])
    months = [shifted(today.replace(day=1), offset, "month") for offset in range(-2, 3)]
    days = [m.replace(day=number) for m in months if number <= period(m, "month").last.day]
    if match["which"]:
        day = months[2 + step].replace(day=number)
    elif _is_past(match):
        day = max(day for day in days if day <= today)
    else:
        day = min(day for day in days if day >= today)
    return Reading(day, day, written(day), others=() if match["which"] else tuple(days))


def _weekday(match: re.Match[str], today: date) -> Reading | None:
    which, week = (match["which"] or "").lower(), match["week"] or match["week_first"]
    if not which and not week and _CUES.habit.search(_around(match)):
        return None
    weekday = WEEKDAYS.index(match["weekday"].title())
    coming = today + timedelta((weekday - today.weekday() - 1) % 7 + 1)
    gone = today - timedelta((today.weekday() - weekday - 1) % 7 + 1)
    others: tuple[date, ...]
    if week:
        day, others = today + timedelta(weekday - today.weekday() + 7 * _step(week)), ()
    elif which in ("last", "this past"):
        day, others = gone, (gone - timedelta(7),)
    elif which == "next":
        day, others = coming, (coming + timedelta(7),)
    else:
        others = (gone, coming, today) if weekday == today.weekday() else (gone, coming)
        day = gone if _is_past(match) else others[-1] if which == "this" else coming
    part = f"the {match['part'].lower()} of " if match["part"] else ""
    return Reading(day, day, f"{part}{WEEKDAYS[weekday]} {written(day)}", others=others)


def _named_day(match: re.Match[str], today: date) -> Reading:
    said = match[0].lower()
    distance = 2 if "day after" in said or "day before" in said else 1
    direction = 1 if "tomorrow" in said else -1 if re.search("yesterday|last", said) else 0
    day = today + timedelta(direction * distance)
    part = re.search(_PART, said)
    return Reading(day, day, f"the {part[0]} of {written(day)}" if part else written(day))


def _distance(match: re.Match[str], today: date) -> Reading | None:
    if match[0].lower().startswith("in ") and _CUES.length_of_time.search(_around(match)):
        return None  # "I haven't flown in two years" is a length of time.
    sign = -1 if match[0].lower().endswith("ago") else 1
    day = shifted(today, sign * _number(match["count"]), match["unit"])
    if match["unit"].lower() in ("month", "year"):
        return period(day, match["unit"])
    return Reading(day, day, written(day))


def _named_period(match: re.Match[str], today: date) -> Reading:
    unit = match["unit"].lower()
    step = _step(match["which"])
    if unit == "weekend" and not step and _is_past(match) and today.weekday() < 5:
        step = -1
    return period(shifted(today, step, unit.removesuffix("end")), unit)


def _named_month(match: re.Match[str], today: date) -> Reading:
    month = _month(match)
    step = _step(match["which"])
    beyond = (month - today.month) * step <= 0
    return period(date(today.year + (step if beyond else 0), month, 1), "month")


def _whole_month(match: re.Match[str], today: date) -> Reading | None:
    if not (match["cue"] or match["year"]):
        return None  # "May I", or somebody called April
    month = period(date(int(match["year"] or today.year), _month(match), 1), "month")
    return replace(month, wording="", lacks_year=not match["year"])


def _whole_year(match: re.Match[str], _today: date) -> Reading:
    return replace(period(date(int(match["year"]), 1, 1), "year"), wording="")


def _forms() -> Iterator[tuple[str, Callable[[re.Match[str], date], Reading | None]]]:
    """The most specific first: no two mentions overlap."""
    which = r"(?<!\bthe )(?<!\bmy )(?P<which>this|next|last)"
    yield r"\d{4}-\d\d-\d\d(?=T|\b)", _iso
    yield (
        rf"{_ON_WEEKDAY}(?:the )?(?P<day>{_DAY}) (?:of )?(?P<month>{_MONTH}){_YEAR}\b",
        _day_and_month,
    )
    yield (
        rf"{_ON_WEEKDAY}(?P<month>{_MONTH}) (?:the )?(?P<day>{_DAY}){_YEAR}\b(?!:)",
        _day_and_month,
    )
    yield (
        rf"""(?:{_ON_WEEKDAY}the |(?=\w+ of (?:this|next|last) month))(?P<day>{_ORDINAL})
        (?: of {which} month\b|(?=\s?(?:$|[,.;?!)])| (?:at|and|to|until|for|in|so|but|or|from|
        please|is|instead|with|because|I)\b))""",
        _day_of_month,
    )
    yield (
        rf"""(?:(?P<week_first>this|next|last) week,? (?:on )?)?
        (?:(?P<which>this coming|this past|this|next|last) )?(?P<weekday>{WEEKDAY})\b
        (?: (?:of )?(?P<week>this|next|last) week\b)?(?: (?P<part>{_PART})\b)?""",
        _weekday,
    )
    yield (
        rf"""(?:(?:the )?day (?:after tomorrow|before yesterday)|(?:tomorrow|yesterday)
        (?: {_PART})?|(?:later |earlier )?today|tonight|this {_PART}|last night)\b""",
        _named_day,
    )
    yield rf"(?P<count>{_COUNT}) {_UNIT} (?:ago|from now)\b", _distance
    yield rf"in (?P<count>{_COUNT}) {_UNIT}\b(?:'s? time)?", _distance
    yield rf"{which} (?:coming )?(?P<unit>weekend|week|month|year)\b", _named_period
    yield rf"{which} (?P<month>{'|'.join(m for m in MONTHS if m != 'May')})\b", _named_month


_FORMS = [(pattern(rf"\b{source}"), read) for source, read in _forms()]
_DURING = r"(?:in|on|of|during|since|last|early|late|mid|around|from|before|after|between|and)[ -]"
_SEASON = r"(?:summer|winter|spring|autumn|fall) "
_MONTHS_AND_YEARS = [
    (pattern(rf"\b(?P<cue>{_DURING})?(?P<month>{_MONTH}){_YEAR}(?!\w)"), _whole_month),
    (pattern(rf"\b(?:{_DURING}|{_SEASON})(?P<year>(?:19|20)\d\d)\b(?!-)"), _whole_year),
]
