"""The routes of events: what their ids stand for, how their delivery went, and sending again."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import Query
from pydantic import BaseModel, Field

from callmemory.events.event import Event, EventStatus, EventType
from gateway.api.fields import IdInPath
from gateway.api.lists import CallItem, Paged
from gateway.api.responses import StoredItem
from gateway.api.routing import api_router
from gateway.auth import DataOrCompliance

router = api_router("/v1/events", "Events")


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


class ResolvedEvent(EventState):
    user_id: str | None = Field(description="Null for a guest, and for what has been erased.")
    call: CallItem | None
    memory: StoredItem | None = Field(description="As it is now. Null if it has gone.")


class EventPage(BaseModel):
    events: list[EventState]
    next: str | None = Field(description="The `cursor` of the next page.")


class EventsResent(BaseModel):
    resent: int


class EventQuery(Paged):
    status: list[EventStatus] = Field([], description="Repeat it for several.")


@router.get("")
async def list_events(asker: DataOrCompliance, query: Annotated[EventQuery, Query()]) -> EventPage:
    """Newest first, with how the delivery of each stands."""
    page = await asker.service.events.newest(asker.actor, query.status, query.paging())
    return EventPage(events=[EventState(**_state(event)) for event in page.items], next=page.next)


@router.get("/{event_id}")
async def resolve_event(asker: DataOrCompliance, event_id: IdInPath) -> ResolvedEvent:
    """The user, call or memory that the event's opaque ids stand for."""
    event, resolved = await asker.service.events.resolve(asker.actor, event_id)
    entry, memory = resolved.call, resolved.memory
    return ResolvedEvent(
        **_state(event),
        user_id=resolved.user_id,
        call=CallItem.of(entry, entry.call.details) if entry and entry.call.details else None,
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
