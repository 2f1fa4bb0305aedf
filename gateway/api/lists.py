"""The routes that list a tenant's users, calls and deletions."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Self

from fastapi import Depends, Query, Request
from pydantic import BaseModel, Field, model_validator

from callmemory import limits
from callmemory.calls.call import CallDetails, CallerStatus, CallStatus
from callmemory.deletion.state import DeletionStatus
from callmemory.errors import InvalidError
from callmemory.profiles.lists import CallEntry, Selection
from callmemory.profiles.paging import Paging
from gateway.api import fields
from gateway.api.deletion_bodies import DeletionState
from gateway.api.responses import CallOutline
from gateway.api.routing import api_router
from gateway.auth import Asker, Compliance, DataOrCompliance


async def _refuse_repeats(request: Request) -> None:
    """Only the last value would count, and the list would pass for that of both."""
    for name in request.query_params:
        if len(request.query_params.getlist(name)) > 1:
            message = f"{name}: give one value, and ask again for each other"
            raise InvalidError("invalid_request", message, field=name)


router = api_router("/v1", "Lists")
router.dependencies.append(Depends(_refuse_repeats))


class Paged(fields.Body):
    limit: int = Field(50, ge=1, le=limits.LIST_PAGE)
    cursor: fields.Cursor | None = Field(None, description="The last page's `next`.")

    @model_validator(mode="before")
    @classmethod
    def _without_empty(cls, given: dict[str, object]) -> dict[str, object]:
        """A form or a template sends `cursor=` for none. An empty `user_id` must not mean all."""
        return {name: value for name, value in given.items() if value != "" or name == "user_id"}

    def paging(self) -> Paging:
        return Paging(self.limit, self.cursor)


class UserQuery(Paged):
    q: fields.Id | None = Field(None, description="The start of a user id, in any letter case.")


class _Dated(Paged):
    user_id: fields.Id | None = None
    since: fields.Moment | None = Field(None, description="At or after this.")
    until: fields.Moment | None = Field(None, description="Before this.")

    @model_validator(mode="after")
    def _range_runs_forwards(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is after until")
        return self


class CallQuery(_Dated):
    status: CallStatus | None = None


class DeletionQuery(_Dated):
    status: DeletionStatus | None = None


class UserItem(BaseModel):
    user_id: str
    profile_id: str = Field(description="Their pseudonym in receipts and the audit log.")
    on_record_since: datetime


class CallItem(CallOutline):
    call_id: str
    call_ref: str = Field(description="Its opaque id in the audit log and the console.")
    profile_id: str | None
    caller: CallerStatus
    status: CallStatus
    channel: str
    agent_id: str | None
    started_at: datetime
    ended_at: datetime | None
    failure: str | None = Field(description="Why consolidation failed.")

    @classmethod
    def of(cls, entry: CallEntry, details: CallDetails) -> Self:
        call = entry.call
        return cls(
            **dict(CallOutline.of_entry(entry)),
            call_id=details.call_id,
            call_ref=call.ref,
            profile_id=call.profile_id,
            caller=call.caller,
            status=call.status,
            channel=details.channel,
            agent_id=details.agent_id,
            started_at=call.started_at,
            ended_at=call.ended_at,
            failure=call.failure if call.status is CallStatus.FAILED else None,
        )


class _Page(BaseModel):
    next: str | None = Field(description="Pass it as `cursor`. Only null means the end.")


class UserPage(_Page):
    users: Sequence[UserItem]


class CallPage(_Page):
    calls: Sequence[CallItem]


class DeletionPage(_Page):
    deletions: Sequence[DeletionState]


@router.get("/users")
async def list_users(asker: DataOrCompliance, query: Annotated[UserQuery, Query()]) -> UserPage:
    """The newest first. With `q`, an exact match comes first, and the rest in a fixed order."""
    page = await asker.service.lists.users(asker.actor, query.q, query.paging())
    users = [
        UserItem(user_id=u.user_id, profile_id=u.profile.id, on_record_since=u.profile.created_at)
        for u in page.items
    ]
    return UserPage(users=users, next=page.next)


@router.get("/calls")
async def list_calls(asker: DataOrCompliance, query: Annotated[CallQuery, Query()]) -> CallPage:
    """By `started_at`, the latest first. A call that is erased, or about to be, is left out."""
    page = await asker.service.lists.calls(asker.actor, _selection(asker, query), query.paging())
    calls = [CallItem.of(one, one.call.details) for one in page.items if one.call.details]
    return CallPage(calls=calls, next=page.next)


@router.get("/deletions")
async def list_deletions(
    asker: Compliance, query: Annotated[DeletionQuery, Query()]
) -> DeletionPage:
    """By `requested_at`, the latest first."""
    only = _selection(asker, query)
    page = await asker.service.lists.deletions(asker.actor, only, query.paging())
    return DeletionPage(deletions=[DeletionState.of(one) for one in page.items], next=page.next)


def _selection(asker: Asker, query: CallQuery | DeletionQuery) -> Selection:
    profile_id = asker.profile_id(query.user_id) if query.user_id else None
    return Selection(profile_id, query.status, query.since, query.until)
