"""Allergies and other needs. They sound like health details, but a business must remember them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from callmemory.redaction.languages import any_of, phrases
from callmemory.redaction.lines import Line
from callmemory.redaction.surroundings import NEARBY

SERVICE_NEED = phrases("service_need")
_ALLERGY, _JOINER = any_of("allergy"), any_of("joins_a_list")
_LEAD = rf"(?:{any_of('article', 'before_an_allergen')} ){{0,2}}(?:l')?"
_OTHERS = rf"(?:{_LEAD}\w+(?:,|,? {_JOINER}) ){{0,4}}{_LEAD}"
"""What a list may have before one of its allergens."""
_STATED = re.compile(
    rf"\b(?:{any_of('states_an_allergy')} {_OTHERS}|{any_of('before_no_health')} )$"
)
_ANSWERED = re.compile(rf"(?:{any_of('affirms')}\W+){{0,2}}{_OTHERS}")
_AFTER_NO_HEALTH = re.compile(rf"[- ]{any_of('after_no_health')}")
_QUESTION = re.compile(rf"\b{_ALLERGY}[^.?!]*\??$")
_ASKS_FOR_MORE = re.compile(
    rf"(?:,| {_JOINER}) (?:{any_of('some')} ){{0,2}}{_ALLERGY}|{_ALLERGY}.*(?:,| {_JOINER}) "
)


def asks_only_for_allergies(said: str) -> bool:
    """Unlike "Any allergies or conditions?", whose answer may be either."""
    question = re.split(r"[.?!] ", said[-NEARBY:])[-1]
    return bool(_QUESTION.search(question)) and not _ASKS_FOR_MORE.search(question)


def with_allergy_answers(lines: Sequence[Line]) -> list[Line]:
    later = (
        line._replace(lists_allergies=before.by_agent and asks_only_for_allergies(before.folded))
        for before, line in pairwise(lines)
    )
    return [*lines[:1], *later]


def is_a_need(line: Line, start: int, end: int) -> bool:
    said = line.folded
    return bool(
        _STATED.search(said, max(start - NEARBY, 0), start)
        or (line.lists_allergies and _ANSWERED.fullmatch(said, 0, start))
        or _AFTER_NO_HEALTH.match(said, end)
        or SERVICE_NEED.search(said, start, end)
    )
