"""Dates as people and spreadsheets write them. One that could be two days is refused."""

import re
from datetime import datetime

from callmemory.language.timestamps import possible_moments
from gateway.importing.calls import Cell, DateOrder
from gateway.importing.source import InputError, quoted


def moment_in(cell: Cell, order: DateOrder | None) -> datetime:
    """Naive unless it is written with an offset."""
    written = quoted(cell.value)
    readings = possible_moments(cell.value, order)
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
    return bool(possible_moments(text))
