"""The routes of a compliance team: holds, exports and the audit log."""

from dataclasses import asdict
from typing import Annotated

from fastapi import Query

from gateway.api import responses
from gateway.api.export import Export, export_of
from gateway.api.fields import IdInPath
from gateway.api.routing import api_router
from gateway.auth import Compliance

router = api_router("/v1", "Compliance")

_AUDIT_PAGE = 1_000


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


@router.get("/audit")
async def read_audit_log(
    asker: Compliance,
    after: Annotated[int, Query(ge=0, lt=2**31, description="The last entry already seen.")] = 0,
    limit: Annotated[int, Query(ge=1, le=_AUDIT_PAGE)] = _AUDIT_PAGE,
) -> responses.AuditPage:
    await asker.service.read_log.flush()
    entries = await asker.service.overview.audit_log(asker.actor.tenant, after, limit)
    return responses.AuditPage(
        entries=[
            responses.AuditEntry(number=e.number, hash=e.hash, **asdict(e.event)) for e in entries
        ]
    )
