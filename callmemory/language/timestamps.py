"""A date and time that stands alone, as in a spreadsheet's cell."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time

from callmemory.language.calendar import MONTH_NUMBERS, WEEKDAYS

_LONGEST = 64
_CLOCK = re.compile(
    r"(?:T|\s|\bat )(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<utc>Z|UTC|GMT)? ?(?P<offset>[+-]\d\d(?::?\d\d)?)?$",
    re.IGNORECASE,
)
_WEEKDAY_OR_SUFFIX = re.compile(
    rf"^(?:{'|'.join(day[:3] for day in WEEKDAYS)})[a-z]*|(?<=\d)(?:st|nd|rd|th)\b", re.IGNORECASE
)
# A month's name is first replaced by "@" and its number, since `%B` follows the process's locale.
_PLAIN = ("%Y %m %d", "%d @%m %Y", "@%m %d %Y", "%Y @%m %d", "%d @%m %y")
_BY_ORDER = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y")}
_ANY_ORDER = (*_BY_ORDER["dmy"], *_BY_ORDER["mdy"], "%y %m %d")


def possible_moments(text: str, order: str | None = None) -> set[datetime]:
    """Every moment that the text may mean. An `order` of "dmy" or "mdy" settles "01/02/2026"."""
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


def _days(text: str, order: str | None) -> set[date]:
    parts = re.findall(r"[^\s,./-]+", _WEEKDAY_OR_SUFFIX.sub("", text).lower())
    words = " ".join(f"@{MONTH_NUMBERS[part]}" if part in MONTH_NUMBERS else part for part in parts)
    days = set()
    for layout in (*_PLAIN, *(_BY_ORDER[order] if order else _ANY_ORDER)):
        with suppress(ValueError):
            days.add(datetime.strptime(words, layout).date())  # noqa: DTZ007 - only the day
    return days
