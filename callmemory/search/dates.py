"""Times that a query names, in English or as ISO dates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_WEEK = 7
_YEARS_BACK = 6
_MAX_PERIODS = 4 * _YEARS_BACK

_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_YEAR = r"(?:19|20)\d\d"
_CUE = r"(?:in|on|of|during|since|last|early|late|mid|around|from|before|after|between|and)[ -]"
_CALENDAR = re.compile(
    rf"\b(?P<iso>{_YEAR}-\d\d-\d\d)"
    rf"|\b(?P<cue>{_CUE})?(?:(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<month>{_MONTH})\b\.?"
    rf"(?: (?P<day_after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?(?P<year>{_YEAR})\b)?"
    rf"|\b(?:{_CUE}|summer |winter |spring |autumn |fall )(?P<only_year>{_YEAR})\b(?!-)"
)
_RELATIVE = re.compile(
    r"\b(?:(?P<today>earlier today|this morning)|yesterday|last night"
    rf"|last (?P<weekday>{'|'.join(_WEEKDAYS)})|last (?P<last>week|month|year)"
    rf"|(?P<count>\d\d?|{'|'.join(_COUNTS)}) (?P<unit>day|week|month|year)s? ago)\b"
)
_ASKS_WHEN = re.compile(
    r"(?:^|[.?!,] )when (?:did|do|does|is|was|are|were|will|has|have)\b|\bhow long\b"
    r"|\b(?:what|which) (?:year|month|week|day|date|time)\b"
)
_TELLS_WHEN = re.compile(
    r"\b(?:yesterday|today|tomorrow|tonight|ago|last|next|recently|weekend|(?:week|month|year)s?"
    rf"|{'|'.join(_WEEKDAYS)}|{_YEAR})\b"
)


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime

    def keywords(self) -> Iterator[str]:
        """Its months. If it is short, its days, and those after, when it would be spoken of."""
        length = (self.end - self.start).days
        if length <= _WEEK:
            return (day_keyword(self.start + timedelta(n)) for n in range(length + _WEEK // 2))
        return (month_keyword(self.start + timedelta(n)) for n in range(_WEEK, length, 4 * _WEEK))


def day_keyword(moment: datetime) -> str:
    return f"@{moment.astimezone(UTC):%Y-%m-%d}"


def month_keyword(moment: datetime) -> str:
    return f"@{moment.astimezone(UTC):%Y-%m}"


def asks_when(text: str) -> bool:
    return _ASKS_WHEN.search(text.lower()) is not None


def tells_when(text: str) -> bool:
    return _TELLS_WHEN.search(text.lower()) is not None


def periods_in(text: str, at: datetime) -> tuple[Period, ...]:
    """In the zone of `at`, which is now. A date with no year may be in any recent year."""
    text, today = " ".join(text.lower().split()), at.date()
    spans = [_relative_span(match, today) for match in _RELATIVE.finditer(text)]
    for match in _CALENDAR.finditer(text):
        spans += _calendar_spans(match, today)
    midnight = time(tzinfo=at.tzinfo)
    return tuple(
        Period(datetime.combine(start, midnight), datetime.combine(end, midnight))
        for start, end in spans[:_MAX_PERIODS]
    )


def _calendar_spans(match: re.Match[str], today: date) -> Iterator[tuple[date, date]]:
    if match["only_year"]:
        yield _span("year", date(int(match["only_year"]), 1, 1))
        return
    if match["iso"]:
        year, month, day = map(int, match["iso"].split("-"))
    else:
        year, day = int(match["year"] or 0), int(match["day"] or match["day_after"] or 0)
        month = _MONTHS.index(match["month"][:3]) + 1
        if not (year or day or match["cue"]):
            return  # "May I", or somebody called April
    for candidate in [year] if year else range(today.year, today.year - _YEARS_BACK, -1):
        try:
            yield _span("day" if day else "month", date(candidate, month, day or 1))
        except ValueError:
            continue  # no such day in that year


def _relative_span(match: re.Match[str], today: date) -> tuple[date, date]:
    if match["weekday"]:
        days = (today.weekday() - _WEEKDAYS.index(match["weekday"])) % 7 or 7
        return _span("day", today, back=days)
    if match["count"]:
        return _span(match["unit"], today, back=_COUNTS.get(match["count"]) or int(match["count"]))
    return _span(match["last"] or "day", today, back=0 if match["today"] else 1)


def _span(unit: str, day: date, back: int = 0) -> tuple[date, date]:
    """The calendar day, week, month or year that is `back` of them before this day's."""
    if unit == "year":
        return date(day.year - back, 1, 1), date(day.year - back + 1, 1, 1)
    if unit == "month":
        year, month = divmod(day.year * 12 + day.month - 1 - back, 12)
        start = date(year, month + 1, 1)
        return start, (start + timedelta(days=31)).replace(day=1)
    length = timedelta(days=7 if unit == "week" else 1)
    start = day - back * length - timedelta(days=day.weekday() if unit == "week" else 0)
    return start, start + length
