"""The markers that stand in for secrets, and why each was put there."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from callmemory.tenants.redaction import Kind

KINDS = tuple(kind for kind in Kind if kind is not Kind.NUMBER)
"""Those that say what a secret is. The tagger's weights depend on their order."""
OF_WORDS = (Kind.PASSWORD, Kind.VERIFICATION, Kind.HEALTH)
"""Every other kind is a number."""


class Rule(StrEnum):
    NAMED = "the words before it"
    ANSWER = "the question that it answers"
    SHAPE = "its shape"
    KEYPAD = "keypad digits that nothing explains"
    REPEAT = "a repeat of a secret"
    HEALTH = "a health term"
    FIELD = "the name of its field"
    OTHER_LANGUAGE = "digits in a language with no file"
    SUSPECT = "a number that is used like a secret"
    UNEXPLAINED = "a number that nothing explains"
    TAGGER = "the tagger, which reads the words around it"
    MODEL = "a model pointed it out"


class Span(NamedTuple):
    """The characters of one text that must go."""

    start: int
    end: int
    kind: str
    """A `Kind`, or the name of a tenant's own."""
    rule: Rule


def marker(kind: str) -> str:
    return f"[{kind}]"


def markers_of(kinds: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"\[(?:{'|'.join(kinds)})\]")


MARKER = markers_of(Kind)


def mask(text: str, spans: Iterable[Span]) -> str:
    """Put a marker in the place of each span."""
    pieces: list[str] = []
    done = 0
    for span in merged(spans):
        pieces += text[done : span.start], marker(span.kind)
        done = span.end
    return "".join(pieces) + text[done:]


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order. Spans that overlap become one, of the first one's kind, or a tenant's own."""
    result: list[Span] = []
    for span in sorted(
        spans, key=lambda span: (span.start, -span.end, isinstance(span.kind, Kind))
    ):
        if result and span.start < result[-1].end:
            result[-1] = result[-1]._replace(end=max(result[-1].end, span.end))
        else:
            result.append(span)
    return result
