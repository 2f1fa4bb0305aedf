"""A call as it is read from a file, and as it is sent to the service."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, time
from enum import StrEnum
from typing import Any

from gateway.importing.source import Place


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


@dataclass(frozen=True)
class Cell:
    value: str
    place: Place


Details = Mapping[str, Cell]
"""A call's user, date, consent and so on, still as text, by column name."""


@dataclass(frozen=True)
class Options:
    defaults: Mapping[str, str] = field(default_factory=dict)
    """Details for the calls that have none of their own."""
    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None


@dataclass(frozen=True)
class Utterance:
    speaker: str
    text: str
    place: Place


@dataclass(frozen=True)
class Transcript:
    place: Place
    utterances: Sequence[Utterance]
    details: Details = field(default_factory=dict)
    in_fragments: bool = True
    """Captions and speech recognisers cut a turn wherever the speaker pauses."""
    first_timestamp: Cell | None = None


@dataclass(frozen=True)
class PastCall:
    place: Place
    body: Mapping[str, Any]
    """The body of POST /v1/imports, always with a `call_id`."""
    owner: str | None
    started_at: datetime | None
    """Naive if it is a bare date, whose zone is the tenant's."""
    has_own_id: bool

    @property
    def id(self) -> str:
        return str(self.body["call_id"])

    @property
    def instant(self) -> datetime | None:
        start = self.started_at
        return start and start.replace(tzinfo=start.tzinfo or UTC).astimezone(UTC)


def is_bare_date(moment: datetime) -> bool:
    return moment.time() == time()


def derived_id(*parts: object) -> str:
    """Calls already imported are found again by this, so it must never change."""
    canonical = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return f"import-{hashlib.sha256(canonical.encode()).hexdigest()[:24]}"
