"""Dates as people and spreadsheets write them. One that could be two days is refused."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time

from gateway.importing.calls import Cell, DateOrder
from gateway.importing.source import InputError, quoted

_LONGEST = 64
_CLOCK = re.compile(
    r"(?:T|\s|\bat )(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<utc>Z|UTC|GMT)? ?(?P<offset>[+-]\d\d(?::?\d\d)?)?$",
    re.IGNORECASE,
)
_WEEKDAY_OR_ORDINAL = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|(?<=\bsep)t\b", re.IGNORECASE
)
_PLAIN = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d", "%d %b %y")
_BY_ORDER: Mapping[DateOrder | None, tuple[str, ...]] = {
    DateOrder.DMY: ("%d %m %Y", "%d %m %y"),
    DateOrder.MDY: ("%m %d %Y", "%m %d %y"),
}
_ANY_ORDER = (*_BY_ORDER[DateOrder.DMY], *_BY_ORDER[DateOrder.MDY], "%y %m %d")


def moment_in(cell: Cell, order: DateOrder | None) -> datetime:
    """Naive unless it is written with an offset."""
    written = quoted(cell.value)
    readings = _readings(cell.value, order)
    if len(readings) > 1:
        days = " or ".join(f"{day:%d %B %Y}" for day in sorted(readings))
        reason = f"The date {written} is ambiguous: {days}. Give --date-order dmy or mdy."
        raise InputError(cell.place, reason)
    if not readings:
        fault = f"is not a date in the order {order}" if order else "is not a date"
        if re.fullmatch(r"\d{5}([.,]\d+)?", cell.value):
            fault = "is a spreadsheet's day number, which may count from 1900 or from 1904"
        reason = f"{written} {fault}. Write it as 2026-03-10 or 2026-03-10 14:05."
        raise InputError(cell.place, reason)
    return readings.pop()


def is_date(text: str) -> bool:
    return bool(_readings(text, None))


def _readings(text: str, order: DateOrder | None) -> set[datetime]:
    if len(text) > _LONGEST:
        return set()
    if re.fullmatch(r"\d{10}(\d{3}|\.\d+)?", text):
        return {datetime.fromtimestamp(int(text[:10]), UTC)}
    try:
        if clock := _CLOCK.search(text):
            at = _time_of(clock)
            return {datetime.combine(day, at) for day in _days(text[: clock.start()], order)}
        days = _days(text, order)
        return {datetime.combine(day, time()) for day in days} or {_compact(text)}
    except ValueError:
        return set()


def _compact(text: str) -> datetime:
    if not re.match(r"(19|20)\d{6}(T|$)", text):
        raise ValueError
    return datetime.fromisoformat(text)


def _time_of(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    offset = clock["offset"] or ("Z" if clock["utc"] else "")
    return time.fromisoformat(f"{hour:02}{clock['rest']}{offset}")


def _days(text: str, order: DateOrder | None) -> set[date]:
    words = " ".join(re.findall(r"[^\s,./-]+", _WEEKDAY_OR_ORDINAL.sub("", text)))
    days = set()
    for layout in (*_PLAIN, *_BY_ORDER.get(order, _ANY_ORDER)):
        with suppress(ValueError):
            days.add(datetime.strptime(words, layout).date())  # noqa: DTZ007 - only the day
    return days
