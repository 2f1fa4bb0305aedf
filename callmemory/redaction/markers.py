"""The markers that stand in for secrets, and how they are put into a text."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    CARD = "CARD"
    SECURITY_CODE = "SECURITY_CODE"
    EXPIRY = "EXPIRY"
    BANK_ACCOUNT = "BANK_ACCOUNT"
    NATIONAL_ID = "NATIONAL_ID"
    PIN = "PIN"
    PASSWORD = "PASSWORD"
    ONE_TIME_CODE = "ONE_TIME_CODE"
    VERIFICATION = "VERIFICATION"
    HEALTH = "HEALTH"

    @property
    def marker(self) -> str:
        return f"[{self}]"


MARKER = re.compile(rf"\[(?:{'|'.join(Kind)})\]")


class Span(NamedTuple):
    """The characters of one text that must go."""

    start: int
    end: int
    kind: Kind


def has_marker(text: str) -> bool:
    """Whether something was redacted from this text."""
    return MARKER.search(text) is not None


def mask(text: str, spans: Iterable[Span]) -> str:
    """Put a marker in the place of each span. Spans that overlap share the first one's."""
    pieces: list[str] = []
    position = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.start >= position:
            pieces += text[position : span.start], span.kind.marker
        position = max(position, span.end)
    return "".join(pieces) + text[position:]
