"""The routes of a compliance team: standing consent, holds, exports and the audit log."""

from dataclasses import asdict
from typing import Annotated, Self

from fastapi import Query
from pydantic import Field, model_validator

from callmemory.calls.consent import Answers
from callmemory.profiles.finding import OPAQUE_ID
from gateway.api import fields, responses
from gateway.api.consent_bodies import UserConsent, UserConsentChanged
from gateway.api.export import Export, export_of
from gateway.api.fields import IdInPath
from gateway.api.routing import api_router
from gateway.auth import AnyRole, Compliance, VoiceOrCompliance

router = api_router("/v1", "Compliance")

_AUDIT_PAGE = 1_000


@router.get("/users/{user_id:path}/consent")
async def get_user_consent(asker: AnyRole, user_id: IdInPath) -> UserConsent:
    """What the user has said for all of their calls."""
    return UserConsent.of(
        await asker.service.consents.standing(asker.actor, asker.profile_id(user_id))
    )


@router.put("/users/{user_id:path}/consent")
async def set_user_consent(
    asker: VoiceOrCompliance, user_id: IdInPath, body: Answers
) -> UserConsentChanged:
    """Answer for all of the user's calls. A refusal deletes what is kept of that class."""
    consent, deletion = await asker.service.consents.set_standing(
        asker.actor, asker.profile_id(user_id), body
    )
    return UserConsentChanged.of(consent, deletion_id=deletion.id if deletion else None)


@router.put("/users/{user_id:path}/hold")
async def place_hold(asker: Compliance, user_id: IdInPath) -> responses.Hold:
    """Suspend this user's deletions and retention."""
    await asker.service.holds.place(asker.actor, asker.profile_id(user_id))
    return responses.Hold(held=True)


@router.delete("/users/{user_id:path}/hold")
async def release_hold(asker: Compliance, user_id: IdInPath) -> responses.Hold:
    """Release the hold. Deletions that it parked go on."""
    await asker.service.holds.release(asker.actor, asker.profile_id(user_id))
    return responses.Hold(held=False)


@router.get("/users/{user_id:path}/export")
async def export_user(asker: Compliance, user_id: IdInPath) -> Export:
    """Everything held on the user. Recordings are listed, and fetched one by one."""
    export = await asker.service.caller_data.export(
        asker.actor, asker.profile_id(user_id), audited_as="user.exported"
    )
    return export_of(user_id, export, asker.actor.tenant.policy)


class AuditQuery(fields.Body):
    after: int = Field(0, ge=0, lt=2**31, description="The last entry already seen.")
    limit: int = Field(_AUDIT_PAGE, ge=1, le=_AUDIT_PAGE)
    subject: str | None = Field(None, pattern=OPAQUE_ID, description="A profile_id.")
    user_id: fields.Id | None = Field(None, description="The subject, by their user id.")
    since: fields.Moment | None = Field(None, description="At or after this.")
    until: fields.Moment | None = Field(None, description="Before this.")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.subject and self.user_id:
            raise ValueError("give subject or user_id, not both")
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is after until")
        return self


@router.get("/audit")
async def read_audit_log(
    asker: Compliance, query: Annotated[AuditQuery, Query()]
) -> responses.AuditPage:
    """Oldest first. Pass the last entry's `number` as `after` for the next page."""
    entries = await asker.service.overview.audit_log(
        asker.actor.tenant,
        query.after,
        query.limit,
        subject=asker.profile_id(query.user_id) if query.user_id else query.subject,
        since=query.since,
        until=query.until,
    )
    return responses.AuditPage(
        entries=[
            responses.AuditEntry(number=e.number, hash=e.hash, **asdict(e.event)) for e in entries
        ]
    )
