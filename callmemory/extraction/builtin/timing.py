"""When what was said begins, passes or falls due."""

import re
from datetime import date, datetime, time, timedelta

from callmemory.language import dates
from callmemory.language.calendar import MONTHS, Reading, period, shifted
from callmemory.language.numbers import numerals
from callmemory.language.patterns import pattern

HABITUAL = pattern(r"""\b(?:always|never|usually|normally|every|each|from now on|going forward|
    in (?:the )?future|any ?more|no longer|by default|as a rule|whenever|any time|ever|(?:morning|
    afternoon|evening|night|weekend|\w{3,6}day)s|(?:once|twice) a|daily|weekly|monthly)\b""")

_RECURS = pattern(r"\b(?:birthday|anniversary|born|renew\w*|ago|since|(?:be|turns?|turning) \d)")
_HAS_HAPPENED = pattern(r"""\b(?:I|we|he|she|my \w+)(?:'ve| have| has)? (?:just |finally )?(?:got|
    had|bought|sold|lost|left|took|made|quit|became|(?!need)\w{2,}ed)\b(?! (?:to|no|an? )\b)""")
_BEGINS = pattern(r"""\b(?:(?:mov|relocat|retir|switch|chang)(?:e|es|ing)|start(?:s|ing)?|
    begin(?:s|ning)?|as (?:of|from)|onwards?)\b""")
_BRIEFLY = pattern(r"\b(?:right now|just now|for now|this once)\b")
_BOUNDED = pattern(r"\b(?:until|till|through|for (?:the next )?\w+ (?:day|week|month)s?)\b")
_UP_TO_A_MONTH = pattern(rf"\b(?:until|till|by|to|through|for)(?= (?:{'|'.join(MONTHS)})\b(?! \d))")
_SPAN = pattern(r"""\b(?:for|within|in) (?:the next |another |about |up to )?(?P<count>[\w-]+)
    (?: (?:to|or) (?P<most>\w+))? (?P<working>working |business )?
    (?P<unit>hour|day|week|fortnight|month)s?\b""")
_END_OF = pattern(r"\b(?:(?:end|rest) of|within) the (?P<unit>day|week|month|year)\b")
_HOUR = pattern(r"""\b(?:by|at|before) (?:(?P<noon>noon|midday|lunchtime)|(?P<hour>\d\d?|one|two|
    three|four|five|six|seven|eight|nine|ten|eleven|twelve)(?::(?P<minute>[0-5]\d))?
    (?: ?(?P<half>[ap])\.?m\b)?)\b(?! (?:\w+ )?(?:days|weeks|\w+uary|March|April|May|June|July|
    August|\w+ber)\b)""")
_ISO = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d))?")
END_OF_DAY = time(23, 59)
_EARLIEST_OFFICE_HOUR = 8


def lifetime(text: str, today: date) -> dict[str, date]:
    """A fact's `starts_on` or `expires_on`, if its words give one."""
    if _RECURS.search(text):
        return {}
    ahead = _days_ahead(text, today)
    lasts = HABITUAL.search(text) or _BEGINS.search(text)
    if lasts and not _BOUNDED.search(text):
        first = min((reading.first for reading in ahead), default=today)
        begins = _BEGINS.search(text) or " from " in f" {text.lower()}"
        return {"starts_on": first} if begins and first > today else {}
    if not ahead:
        return {"expires_on": today} if _BRIEFLY.search(text) else {}
    last = max(reading.last for reading in ahead)
    is_news = _HAS_HAPPENED.search(text) and min(reading.first for reading in ahead) <= today
    return {} if is_news and not _BOUNDED.search(text) else {"expires_on": last}


def last_day(text: str, today: date) -> date | None:
    return max((reading.last for reading in _days_ahead(text, today)), default=None)


def deadline(text: str, now: datetime) -> datetime | None:
    """When a promise in these words is due, in the call's own time."""
    day, hour = last_day(text, now.date()), _time_of_day(text)
    if day is None and hour is None:
        return None
    due = datetime.combine(day or now.date(), hour or END_OF_DAY)
    return due if day or due > now.replace(tzinfo=None) else due + timedelta(1)


def moment(value: str) -> datetime | None:
    """A date or time as a tool gives it. A bare date lasts until its end."""
    if not (found := _ISO.match(value)):
        return None
    try:
        stated = datetime.fromisoformat(value if found[2] else f"{found[1]}T{END_OF_DAY}")
    except ValueError:
        return None
    return stated if 1900 < stated.year < 9000 else None


def _days_ahead(text: str, today: date) -> list[Reading]:
    found = []
    for mention in dates.mentions(_UP_TO_A_MONTH.sub("in", text), today, months_and_years=True):
        reading = mention.reading
        is_month = reading.lacks_year and reading.first != reading.last
        if is_month and reading.last < today and not _HAS_HAPPENED.search(text):
            reading = period(shifted(reading.first, 1, "year"), "month")
        if reading.last >= today and reading.last.year < today.year + 100:
            found.append(reading)
    if end := _END_OF.search(text):
        found.append(Reading(today, today) if end["unit"] == "day" else period(today, end["unit"]))
    if (span := _SPAN.search(text)) and not re.search(r"(?i)(?:'ve|have|has|been|had)\b", text):
        start = min((reading.first for reading in found), default=today)
        said, unit = span["most"] or span["count"], span["unit"].lower()
        counts = [1] if said.lower() in ("a", "an") else [float(n.digits) for n in numerals(said)]
        if counts and counts[0] <= 365:
            count = counts[0] * (7 / 5 if span["working"] else 1)
            length = (int(counts[0] // 24), "day") if unit == "hour" else (round(count), unit)
            found.append(Reading(start, shifted(start, *length)))
    return found


def _time_of_day(text: str) -> time | None:
    if not (said := _HOUR.search(text)):
        return None
    hour = 12 if said["noon"] else int(next(numerals(said["hour"])).digits)
    if said["half"]:
        hour = hour % 12 + 12 * (said["half"].lower() == "p")
    elif hour < _EARLIEST_OFFICE_HOUR or re.search(r"(?i)evening|night", text):
        hour = hour % 12 + 12
    return time(hour, int(said["minute"] or 0)) if hour < 24 else None
