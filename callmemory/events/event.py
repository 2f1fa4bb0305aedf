"""An event: what happened, by opaque ids alone, and how its delivery stands."""

import json
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum

RETRY_AFTER = (
    timedelta(seconds=5),
    *(timedelta(minutes=minutes) for minutes in (1, 5, 30)),
    *(timedelta(hours=hours) for hours in (2, 5, 10, 14, 20, 24)),
)
KEPT_FOR = timedelta(days=30)


class EventType(StrEnum):
    CALL_CONSOLIDATED = "call.consolidated"
    CALL_FAILED = "call.failed"
    MEMORY_CHANGED = "memory.changed"
    COMMITMENT_OVERDUE = "commitment.overdue"
    CONSENT_CHANGED = "consent.changed"
    DELETION_SPOKEN = "deletion.spoken"
    DELETION_FINISHED = "deletion.finished"


class EventStatus(StrEnum):
    PENDING = "pending"
    RETRYING = "retrying"
    DELIVERED = "delivered"
    FAILED = "failed"


UNDELIVERED = (EventStatus.RETRYING, EventStatus.FAILED)
"""Those that the receiver was offered, and has not taken."""


@dataclass(frozen=True)
class Event:
    id: str
    tenant_id: str
    type: EventType
    created_at: datetime
    send_at: datetime | None
    profile_id: str | None
    call_ref: str | None = None
    memory_id: str | None = None
    deletion_id: str | None = None
    status: EventStatus = EventStatus.PENDING
    attempts: int = 0
    failure: str | None = None
    """Why the last attempt failed, as a code."""

    @property
    def ids(self) -> dict[str, str | None]:
        names = ("profile_id", "call_ref", "memory_id", "deletion_id")
        return {name: getattr(self, name) for name in names}

    @property
    def body(self) -> str:
        """What the receiver is sent."""
        data = {"event_id": self.id, **self.ids}
        timestamp = self.created_at.isoformat()
        return json.dumps({"type": self.type, "timestamp": timestamp, "data": data})

    def attempted(self, failure: str | None, at: datetime) -> "Event":
        tried = replace(self, attempts=self.attempts + 1, failure=failure, send_at=None)
        if failure is None:
            return replace(tried, status=EventStatus.DELIVERED)
        if self.attempts >= len(RETRY_AFTER):
            return replace(tried, status=EventStatus.FAILED)
        return replace(tried, status=EventStatus.RETRYING, send_at=at + RETRY_AFTER[self.attempts])
