"""A past call, with its turns in the JSON form of the HTTP API."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    id: str
    started_at: datetime
    turns: list[Json]
