"""The routes of a compliance team: deletions, holds, exports and the audit log."""

from dataclasses import asdict
from typing import Annotated

from fastapi import Query
from fastapi.responses import PlainTextResponse

from callmemory.deletion.erasure import ALL_CLASSES
from callmemory.deletion.planning import DeletionRequest
from callmemory.memories.memory import Kind
from callmemory.profiles.finding import Clue
from gateway.api import requests, responses
from gateway.api.export import export_of
from gateway.api.fields import IdempotencyKey, IdInPath
from gateway.api.routing import api_router
from gateway.auth import Asker, Compliance

router = api_router("/v1", "Compliance")

_AUDIT_PAGE = 1_000


@router.post("/deletions", status_code=202)
async def start_deletion(
    asker: Compliance, body: requests.DeletionRequest, key: IdempotencyKey = None
) -> responses.DeletionState:
    """From this answer on, nothing in scope is recalled. The receipt follows the proof."""
    deletion = await asker.service.deletions.repeated(asker.actor, key, _as_sent(body))
    deletion = deletion or await asker.service.deletions.begin(
        asker.actor, await _deletion_request(asker, body), key
    )
    return responses.DeletionState.of(deletion)


@router.post("/deletions/preview")
async def preview_deletion(
    asker: Compliance, body: requests.DeletionRequest
) -> responses.DeletionPreview:
    """What the same request would delete. Nothing is changed."""
    preview = await asker.service.deletions.preview(
        asker.actor, await _deletion_request(asker, body)
    )
    items = [
        responses.StoredItem.of(memory, asker.actor.tenant.policy) for memory in preview.memories
    ]
    return responses.DeletionPreview(
        memories=[item for item in items if item.kind is not Kind.SUMMARY],
        summaries=[item for item in items if item.kind is Kind.SUMMARY],
        counts=preview.counts,
        held=preview.held,
    )


@router.get("/deletions/{deletion_id}")
async def get_deletion(asker: Compliance, deletion_id: IdInPath) -> responses.DeletionState:
    return responses.DeletionState.of(await asker.service.deletions.get(deletion_id, asker.actor))


@router.post("/deletions/{deletion_id}/cancel")
async def cancel_deletion(asker: Compliance, deletion_id: IdInPath) -> responses.DeletionState:
    """Lift the fence. Possible until destruction begins, so in practice while it is held."""
    return responses.DeletionState.of(
        await asker.service.deletions.cancel(asker.actor, deletion_id)
    )


@router.get("/receipt-key", response_class=PlainTextResponse)
async def get_receipt_key(asker: Compliance) -> str:
    """The public key that checks receipts, in PEM form."""
    return asker.service.deletions.receipt_key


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
async def export_user(asker: Compliance, user_id: IdInPath) -> responses.Export:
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


def _as_sent(body: requests.DeletionRequest) -> str:
    return body.model_dump_json(exclude_none=True)


async def _deletion_request(asker: Asker, body: requests.DeletionRequest) -> DeletionRequest:
    return DeletionRequest(
        profile_id=await asker.service.finder.require(asker.actor.tenant, *_whose(body)),
        scope=body.scope,
        classes=frozenset(body.classes or ALL_CLASSES),
        call_ref=asker.call_ref(body.call_id) if body.call_id else None,
        memory_ids=tuple(body.memory_ids or ()),
        about=body.about,
        as_sent=_as_sent(body),
    )


def _whose(body: requests.DeletionRequest) -> tuple[Clue, str]:
    clues: tuple[Clue, ...] = ("user_id", "guest_token", "phone", "call_id")
    return next((clue, value) for clue in clues if (value := getattr(body, clue)))
