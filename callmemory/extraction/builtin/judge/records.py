"""Compares the notes of two tool calls, such as "Booked table: time 19:00, reference TX-88"."""

import re

from callmemory.extraction.builtin.judge.closing import STATUS_NEWS, references
from callmemory.extraction.builtin.judge.comparison import CHANGED, REPEATED, Finding
from callmemory.extraction.builtin.judge.reading import Reading
from callmemory.extraction.port import Action, Claim
from callmemory.memories.memory import Kind

_NOTE = re.compile(r"(?!Agreed|Promised)[A-Z][\w -]{2,50}: .+")
_AMENDS = re.compile(r"(?:Changed|Updated|Moved|Rescheduled|Rebooked|Modified|Amended|Extended)\b")
_SETS = re.compile(r"(?:Changed|Updated|Set|Switched|Upgraded|Downgraded) ")
_SELECTS = {"key", "field", "setting", "item", "type", "note"}
_WHEN = re.compile(r"\d{4}-\d\d-\d\d")


def is_record(claim: Claim) -> bool:
    return bool(_NOTE.fullmatch(claim.text))


def compare_records(new: Claim, old: Claim) -> Finding | None:
    is_the_same_matter = references(new) & references(old)
    if is_the_same_matter and not new.key and STATUS_NEWS.match(new.text):
        return REPEATED
    (heading, changes), (old_heading, values) = _parts(new.text), _parts(old.text)
    if not is_record(old):
        was = Reading(f"I have {changes.get('from', '').removeprefix('from ')}").keys
        is_former = was and was <= Reading(old.text).keys and old.kind is not Kind.ISSUE
        return CHANGED if _SETS.match(heading) and is_former else None
    if (heading, changes) == (old_heading, values):
        return REPEATED
    if is_the_same_matter and _AMENDS.match(heading):
        # The change gives the new date, and only the old note says what it is the date of.
        kept = {k: v for k, v in values.items() if not (_WHEN.search(new.text) and _WHEN.search(v))}
        merged = f"{old_heading}: {', '.join((kept | changes).values())}"
        return Finding(Action.UPDATE, "was changed", merged) if old.key else CHANGED
    is_alike = heading == old_heading and changes.keys() == values.keys()
    is_one_setting = is_alike and _SETS.match(heading)
    is_of_another = any(changes.get(label) != values.get(label) for label in _SELECTS)
    return CHANGED if is_one_setting and not is_of_another and not references(new) else None


def _parts(note: str) -> tuple[str, dict[str, str]]:
    """Its heading, and its values by label. A label ends where a number or a name begins."""
    heading, _, values = note.partition(": ")
    return heading, {re.split(r" (?=[\dA-Z]|\S+$)", v)[0]: v for v in values.split(", ")}
