"""The routes of events: what their ids stand for, how their delivery went, and sending again."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from fastapi import Query
from pydantic import BaseModel, Field

from callmemory.calls.call import CallStatus
from callmemory.events.event import Event, EventStatus, EventType
from gateway.api import fields
from gateway.api.fields import IdInPath
from gateway.api.responses import StoredItem
from gateway.api.routing import api_router
from gateway.auth import DataOrCompliance

router = api_router("/v1/events", "Events")

_TICK = timedelta(microseconds=1)
_ORIGIN = datetime(1970, 1, 1, tzinfo=UTC)


class EventState(BaseModel):
    event_id: str
    type: EventType
    timestamp: datetime
    profile_id: str | None
    call_ref: str | None
    memory_id: str | None
    deletion_id: str | None
    status: EventStatus = Field(description="Of its delivery.")
    attempts: int
    failure: str | None = Field(description="Why the last attempt failed.")
    next_attempt_at: datetime | None


class EventCall(BaseModel):
    call_id: str
    status: CallStatus
    failure: str | None


class ResolvedEvent(EventState):
    user_id: str | None = Field(description="Null for a guest, and for what has been erased.")
    call: EventCall | None
    memory: StoredItem | None = Field(description="As it is now. Null if it has gone.")


class EventPage(BaseModel):
    events: list[EventState]
    next: str | None = Field(description="The `cursor` of the next page.")


class EventsResent(BaseModel):
    resent: int


class EventQuery(fields.Body):
    status: list[EventStatus] = Field([], description="Repeat it for several.")
    limit: int = Field(100, ge=1, le=1_000)
    cursor: str | None = Field(None, pattern=r"^[0-9a-f]{46}$")


@router.get("")
async def list_events(asker: DataOrCompliance, query: Annotated[EventQuery, Query()]) -> EventPage:
    """Newest first, with how the delivery of each stands."""
    before = _place(query.cursor) if query.cursor else None
    found = await asker.service.events.newest(asker.actor, query.status, before, query.limit + 1)
    page = found[: query.limit]
    return EventPage(
        events=[EventState(**_state(event)) for event in page],
        next=_cursor(page[-1]) if len(found) > query.limit else None,
    )


@router.get("/{event_id}")
async def resolve_event(asker: DataOrCompliance, event_id: IdInPath) -> ResolvedEvent:
    """The user, call or memory that the event's opaque ids stand for."""
    event, resolved = await asker.service.events.resolve(asker.actor, event_id)
    call, memory, told = resolved.call, resolved.memory, None
    if call and call.details:
        failure = call.failure if call.status is CallStatus.FAILED else None
        told = EventCall(call_id=call.details.call_id, status=call.status, failure=failure)
    return ResolvedEvent(
        **_state(event),
        user_id=resolved.user_id,
        call=told,
        memory=StoredItem.of(memory, asker.actor.tenant.policy) if memory else None,
    )


@router.post("/resend", status_code=202)
async def resend_events(asker: DataOrCompliance) -> EventsResent:
    """Send again, now, every event that is `retrying` or `failed`."""
    return EventsResent(resent=await asker.service.events.resend(asker.actor))


@router.post("/{event_id}/resend", status_code=202)
async def resend_event(asker: DataOrCompliance, event_id: IdInPath) -> EventsResent:
    """Send one event again, even if it was delivered."""
    return EventsResent(resent=await asker.service.events.resend(asker.actor, event_id))


def _state(event: Event) -> dict[str, Any]:
    return {
        "event_id": event.id,
        "timestamp": event.created_at,
        "next_attempt_at": event.send_at,
        **event.ids,
        **{name: getattr(event, name) for name in ("type", "status", "attempts", "failure")},
    }


def _cursor(event: Event) -> str:
    return f"{(event.created_at - _ORIGIN) // _TICK:014x}{event.id}"


def _place(cursor: str) -> tuple[datetime, str]:
    return _ORIGIN + int(cursor[:14], 16) * _TICK, cursor[14:]
