"""The lists of calls and of deletions, by day and by status."""

from datetime import date, datetime, time, timedelta
from typing import Generic, TypeVar
from urllib.parse import parse_qsl

from fastapi import Response
from pydantic import Field

from callmemory.calls.call import CallStatus
from callmemory.deletion.state import DeletionStatus
from callmemory.profiles.lists import Selection
from callmemory.profiles.paging import Paging
from gateway.api import fields
from gateway.console.forms import Form, validated
from gateway.console.rendering import PAGE_SIZE
from gateway.console.routing import console_router
from gateway.console.visits import Anyone, Compliance, Visit

router = console_router()

Status = TypeVar("Status", CallStatus, DeletionStatus)
_DAY = timedelta(days=1)


class _Filter(fields.Body, Generic[Status]):
    day: date | None = Field(None, ge=date(1900, 1, 2), lt=date(2200, 1, 1))
    status: Status | None = None
    cursor: fields.Cursor | None = None

    def selection(self, visit: Visit) -> Selection:
        if self.day is None:
            return Selection(status=self.status)
        since = datetime.combine(self.day, time(), visit.actor.tenant.policy.timezone)
        return Selection(status=self.status, since=since, until=since + _DAY)

    @property
    def paging(self) -> Paging:
        return Paging(PAGE_SIZE, self.cursor)

    @property
    def days_around(self) -> dict[str, date]:
        return {"Day before": self.day - _DAY, "Day after": self.day + _DAY} if self.day else {}


@router.get("/calls")
async def list_calls(visit: Anyone) -> Response:
    only = validated(_query(visit), _Filter[CallStatus])
    page = await visit.service.lists.calls(visit.actor, only.selection(visit), only.paging)
    return await visit.page("calls", page=page, only=only, statuses=list(CallStatus))


@router.get("/deletions")
async def list_deletions(visit: Compliance) -> Response:
    only = validated(_query(visit), _Filter[DeletionStatus])
    page = await visit.service.lists.deletions(visit.actor, only.selection(visit), only.paging)
    return await visit.page("deletions", page=page, only=only, statuses=list(DeletionStatus))


def _query(visit: Visit) -> Form:
    return Form(parse_qsl(visit.request.url.query))
