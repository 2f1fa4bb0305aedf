"""Dates as people say them, pinned to the calendar."""

import calendar
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from callmemory.extraction.numerals import CARDINALS, ORDINALS, numerals
from callmemory.extraction.wording import pattern

# Spelt out, since the calendar module's names follow the process's locale.
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_MONTH = rf"(?:{'|'.join(MONTHS)}|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b\.?)"
WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
_ORDINAL = rf"(?:\d\d?(?:st|nd|rd|th)|(?:(?:twenty|thirty)[ -])?(?:{'|'.join(ORDINALS)}))"
_DAY = rf"(?:{_ORDINAL}|\d\d?)"
_COUNT = rf"(?:\d{{1,3}}|an?|a couple of|(?:(?:twenty|thirty)[ -])?(?:{'|'.join(CARDINALS)}))"
_UNIT = r"(?P<unit>day|week|fortnight|month|year)s?"
_YEAR = r"(?:,? (?P<year>(?:19|20)\d\d))?"
_PART = r"(?:morning|afternoon|evening|night)"
_ON_WEEKDAY = rf"(?:{WEEKDAY},? )?"

_PAST = pattern(r"""\b(?:was|were|had|did|didn't|went|got|came|left|lost|sold|bought|paid|sent|
    broke|took|made|met|saw|spoke|began|fell|quit|flew|drove|rang|told|gave|wrote|found|
    (?<!\bbe )(?<!'m )(?<!\bis )(?<!\bam )(?<!\bare )\w{2,20}[^e\W]ed)\b""")
_FUTURE = pattern(r"""\b(?:will|won't|shall|going to|until|till|due|for|am|is|are)\b|
    '(?:ll|m|re)\b""")
_STILL_AHEAD = pattern(r"""\b(?:need|want|would like)\b|'d like\b|
    \b(?:moved|changed|scheduled|postponed)\b.* to $""")
_HABIT = pattern(r"""\b(?:every|each|usually|always|never|normally|weekly|monthly|any|most|prefer|
    favou?rite|days? (?:off )?(?:is|are)|are \w+ed on)\b""")
_LEADS_A_DATE = pattern(r"""\b(?:on|in|by|until|till|from|since|before|after|for|of|to|through|
    than|all|at|over|during|between|starting|and|or|not)\s$|[:(]\s?$""")
_DURATION = pattern(rf"\b(?P<count>{_COUNT}) (?:more )?(?:{_UNIT}|nights?)\b")
_SPELL = pattern(r"\b(?:ha(?:ve|s|d)(?:n't| not)|times?|once|twice)\b")
# Every form has one of these. Most texts have none, and are spared the search for each form.
_CALENDAR_WORD = re.compile(
    "|".join([r"\d|day|tomorrow|night|week|month|year", _PART, *ORDINALS])
    + "".join(f"|{month[:3].lower()}" for month in MONTHS)
)
_CONTEXT = 80


@dataclass(frozen=True)
class Reading:
    """The days that some words stand for."""

    first: date
    last: date
    wording: str = ""
    """How to write them down; empty if the words already do."""
    preposition: str = "on"
    others: tuple[date, ...] = ()
    """What the speaker may have meant instead."""


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    reading: Reading


def written(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]} {day.year}"


def resolve(text: str, today: date) -> str:
    """Rewrite "I'm away tomorrow" as "I'm away on 11 March 2026"."""
    pieces: list[str] = []
    done = 0
    for mention in mentions(text, today):
        reading = mention.reading
        if not reading.wording:
            continue
        before = text[max(0, mention.start - _CONTEXT) : mention.start]
        needs_none = _LEADS_A_DATE.search(before) or text.startswith("'s", mention.end)
        lead = "" if needs_none else f"{reading.preposition} "
        pieces += [text[done : mention.start], lead, reading.wording]
        done = mention.end
    return "".join([*pieces, text[done:]])


def mentions(text: str, today: date) -> list[Mention]:
    """The dates in a text, in order. "Every Friday" and "30 February" are not dates."""
    if not _CALENDAR_WORD.search(text.lower()):
        return []
    found: list[Mention] = []
    taken = bytearray(len(text))
    for form, read in _FORMS:
        for match in form.finditer(text):
            start, end = match.span()
            if any(taken[start:end]):
                continue
            taken[start:end] = b"\1" * (end - start)
            try:
                reading = read(match, today)
            except (ValueError, OverflowError):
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
        ends = [_shifted(start, count, unit) for start in starts]
        days.update(ends, (end - timedelta(1) for end in ends))
        days.add(_shifted(today, -count, unit))
    return days


def _around(match: re.Match[str]) -> str:
    """The part of the sentence that leads up to the date, or follows it if it comes first."""
    before = match.string[max(0, match.start() - _CONTEXT) : match.start()]
    before = re.split(r"[.?!;] ", before)[-1]
    return before if len(before) > 3 else match.string[match.end() : match.end() + _CONTEXT]


def _is_past(match: re.Match[str]) -> bool:
    context = _around(match)
    if context.lower().endswith(("since ", "last ")):
        return True
    past = [verb.end() for verb in _PAST.finditer(context)]
    ahead = _STILL_AHEAD.search(context)
    return bool(past) and not ahead and not _FUTURE.search(context, past[-1])


def _number(said: str) -> int:
    implied = 2 if "couple" in said.lower() else 1
    return next((int(numeral.digits) for numeral in numerals(said)), implied)


def _position(name: str, names: tuple[str, ...]) -> int:
    return [known[:3].lower() for known in names].index(name[:3].lower())


def _shifted(day: date, count: int, unit: str) -> date:
    unit = unit.lower()
    if unit not in ("month", "year"):
        return day + timedelta(count * {"day": 1, "week": 7, "fortnight": 14}[unit])
    year, month = divmod(day.year * 12 + day.month - 1 + count * (12 if unit == "year" else 1), 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _step(word: str | None) -> int:
    return {"next": 1, "last": -1}.get((word or "").lower(), 0)


def _period(day: date, unit: str) -> Reading:
    """The week, weekend, month or year that holds the day."""
    monday = day - timedelta(day.weekday())
    saturday, sunday = monday + timedelta(5), monday + timedelta(6)
    match unit.lower():
        case "week":
            return Reading(monday, sunday, f"the week of {written(monday)}", "in")
        case "weekend":
            return Reading(saturday, sunday, f"the weekend of {written(saturday)}")
        case "month":
            last = day.replace(day=calendar.monthrange(day.year, day.month)[1])
            return Reading(day.replace(day=1), last, f"{MONTHS[day.month - 1]} {day.year}", "in")
        case _:
            return Reading(date(day.year, 1, 1), date(day.year, 12, 31), str(day.year), "in")


def _iso(match: re.Match[str], _today: date) -> Reading:
    day = date.fromisoformat(match[0])
    return Reading(day, day)


def _day_and_month(match: re.Match[str], today: date) -> Reading:
    month, number = _position(match["month"], MONTHS) + 1, _number(match["day"])
    day = date(int(match["year"] or today.year), month, number)
    if match["year"]:
        return Reading(day, day)
    others = (_shifted(day, -1, "year"), day, _shifted(day, 1, "year"))
    if _is_past(match):
        day = others[0] if day > today else day
    elif day < today - timedelta(30):
        day = others[2]
    # The year is left unsaid: a birthday has none, and a guess would read as a fact.
    return Reading(day, day, others=others)


def _day_of_month(match: re.Match[str], today: date) -> Reading | None:
    context = _around(match)
    # In words and with no preposition, "the first" is more often a choice than a date.
    is_dated = match["day"][0].isdigit() or match["which"] or _LEADS_A_DATE.search(context)
    if _HABIT.search(context) or not is_dated:
        return None
    number, step = _number(match["day"]), _step(match["which"])
    months = [_shifted(today.replace(day=1), offset, "month") for offset in range(-2, 3)]
    days = [m.replace(day=number) for m in months if number <= _period(m, "month").last.day]
    if match["which"]:
        day = months[2 + step].replace(day=number)
    elif _is_past(match):
        day = max(day for day in days if day <= today)
    else:
        day = min(day for day in days if day >= today)
    return Reading(day, day, written(day), others=() if match["which"] else tuple(days))


def _weekday(match: re.Match[str], today: date) -> Reading | None:
    which, week = (match["which"] or "").lower(), match["week"] or match["week_first"]
    if not which and not week and _HABIT.search(_around(match)):
        return None
    weekday = _position(match["weekday"], WEEKDAYS)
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
    if match[0].lower().startswith("in ") and _SPELL.search(_around(match)):
        return None  # "I haven't flown in two years" is a length of time.
    sign = -1 if match[0].lower().endswith("ago") else 1
    day = _shifted(today, sign * _number(match["count"]), match["unit"])
    if match["unit"].lower() in ("month", "year"):
        return _period(day, match["unit"])
    return Reading(day, day, written(day))


def _named_period(match: re.Match[str], today: date) -> Reading:
    unit = match["unit"].lower()
    step = _step(match["which"])
    if unit == "weekend" and not step and _is_past(match) and today.weekday() < 5:
        step = -1
    return _period(_shifted(today, step, unit.removesuffix("end")), unit)


def _named_month(match: re.Match[str], today: date) -> Reading:
    month = _position(match["month"], MONTHS) + 1
    step = _step(match["which"])
    beyond = (month - today.month) * step <= 0
    return _period(date(today.year + (step if beyond else 0), month, 1), "month")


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
