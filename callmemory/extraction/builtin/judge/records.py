"""Compares the notes of two tool calls, such as "Booked table: time 19:00, reference TX-88"."""

import re

from callmemory.extraction.builtin.judge.closing import STATUS_NEWS, references
from callmemory.extraction.builtin.judge.comparison import REPEATED, Finding
from callmemory.extraction.builtin.judge.reading import Reading
from callmemory.extraction.port import Action, Claim
from callmemory.memories.memory import Kind

_NOTE = re.compile(r"(?P<heading>(?!Agreed|Promised)[A-Z][\w -]{2,50}): (?P<values>.+)")
_AMENDS = re.compile(r"(?:Changed|Updated|Moved|Rescheduled|Rebooked|Modified|Amended|Extended)\b")
_SETS = re.compile(r"(?:Changed|Updated|Set|Switched|Upgraded|Downgraded) ")
_SELECTS = {"key", "field", "setting", "item", "type", "note"}
_WHEN = re.compile(r"\d{4}-\d\d-\d\d")


def is_record(claim: Claim) -> bool:
    return bool(_NOTE.fullmatch(claim.text))


def compare_records(new: Claim, old: Claim) -> Finding | None:
    now, before = _NOTE.fullmatch(new.text), _NOTE.fullmatch(old.text)
    shares_a_reference = references(new) & references(old)
    if now and shares_a_reference and not new.key and STATUS_NEWS.match(new.text):
        return REPEATED
    if (
        now
        and not before
        and _SETS.match(new.text)
        and (former := _by_label(now["values"]).get("from"))
    ):
        was = Reading(f"I have {former.removeprefix('from ')}").keys
        is_superseded = was and was <= Reading(old.text).keys and old.kind is not Kind.ISSUE
        return Finding(Action.REPLACE, "was changed") if is_superseded else None
    if not now or not before:
        return None
    changes, values = _by_label(now["values"]), _by_label(before["values"])
    if changes == values and now["heading"] == before["heading"]:
        return REPEATED
    if shares_a_reference and _AMENDS.match(new.text):
        # The change gives the new date, and only the old note says what it is the date of.
        is_redated = _WHEN.search(now["values"])
        kept = {k: v for k, v in values.items() if not (is_redated and _WHEN.search(v))}
        merged = ", ".join((kept | changes).values())
        return Finding(
            Action.REPLACE if not old.key else Action.UPDATE,
            "was changed",
            f"{before['heading']}: {merged}",
        )
    is_one_setting = now["heading"] == before["heading"] and changes.keys() == values.keys()
    differing = {label for label in changes if changes[label] != values.get(label)}
    if (
        _SETS.match(new.text)
        and is_one_setting
        and not references(new)
        and not differing & _SELECTS
    ):
        return Finding(Action.REPLACE, "was changed")
    return None


def _by_label(values: str) -> dict[str, str]:
    """A label may have several words, so it is taken to end where a number or a name begins."""
    return {re.split(r" (?=[\dA-Z])| (?=\S+$)", value)[0]: value for value in values.split(", ")}
