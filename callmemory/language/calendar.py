"""Days, weeks, months and years, and their names."""

from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from callmemory.language.lexicon import ENGLISH

MONTHS, WEEKDAYS = ENGLISH.dates.months, ENGLISH.dates.weekdays
MONTH_NUMBERS = {
    name.lower(): number
    for number, month in enumerate(MONTHS, 1)
    for name in (month, *filter(month.startswith, ENGLISH.dates.short_months))
}
"""By full and short name, in lower case."""

_UNITS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}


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
    lacks_year: bool = False


def written(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]} {day.year}"


def shifted(day: date, count: int, unit: str) -> date:
    moved: date = day + _UNITS[unit.lower()] * count
    return moved


def period(day: date, unit: str) -> Reading:
    """The week, weekend, month or year that holds the day."""
    monday = day - timedelta(day.weekday())
    saturday, sunday = monday + timedelta(5), monday + timedelta(6)
    match unit.lower():
        case "week":
            return Reading(monday, sunday, f"the week of {written(monday)}", "in")
        case "weekend":
            return Reading(saturday, sunday, f"the weekend of {written(saturday)}")
        case "month":
            last = day + relativedelta(day=31)
            return Reading(day.replace(day=1), last, f"{MONTHS[day.month - 1]} {day.year}", "in")
        case _:
            return Reading(date(day.year, 1, 1), date(day.year, 12, 31), str(day.year), "in")
