"""The routes of a deletion: its preview, its start, its progress and its receipt."""

import asyncio

from fastapi.responses import PlainTextResponse

from callmemory.deletion.erasure import ALL_CLASSES
from callmemory.deletion.planning import DeletionRequest
from callmemory.profiles.finding import Clue
from gateway.api import deletion_bodies as bodies
from gateway.api.fields import IdempotencyKey, IdInPath
from gateway.api.routing import api_router
from gateway.auth import Asker, Compliance

router = api_router("/v1", "Compliance")


@router.post("/deletions", status_code=202)
async def start_deletion(
    asker: Compliance, body: bodies.DeletionRequest, key: IdempotencyKey = None
) -> bodies.DeletionStarted:
    """From this answer on, nothing in scope is recalled. The receipt follows the proof."""
    deletion = await asker.service.deletions.repeated(asker.actor, key, _as_sent(body))
    deletion = deletion or await asker.service.deletions.begin(
        asker.actor, await _deletion_request(asker, body), key
    )
    candidates = await asker.service.deletions.candidates(asker.actor, deletion)
    return bodies.DeletionStarted.offering(deletion, candidates)


@router.post("/deletions/preview")
async def preview_deletion(
    asker: Compliance, body: bodies.DeletionRequest
) -> bodies.DeletionPreview:
    """What the same request would delete. Nothing is changed."""
    preview = await asker.service.deletions.preview(
        asker.actor, await _deletion_request(asker, body)
    )
    return await asyncio.to_thread(bodies.DeletionPreview.of, preview, asker.actor.tenant.policy)


@router.get("/deletions/{deletion_id}")
async def get_deletion(asker: Compliance, deletion_id: IdInPath) -> bodies.DeletionState:
    return bodies.DeletionState.of(await asker.service.deletions.get(deletion_id, asker.actor))


@router.post("/deletions/{deletion_id}/cancel")
async def cancel_deletion(asker: Compliance, deletion_id: IdInPath) -> bodies.DeletionState:
    """Lift the fence. Possible until destruction begins: while it is held or waiting."""
    return bodies.DeletionState.of(await asker.service.deletions.cancel(asker.actor, deletion_id))


@router.get("/receipt-key", response_class=PlainTextResponse)
async def get_receipt_key(asker: Compliance) -> str:
    """The public key that checks receipts, in PEM form."""
    return asker.service.deletions.receipt_key


def _as_sent(body: bodies.DeletionRequest) -> str:
    return body.model_dump_json(exclude_none=True, exclude={"preview_id"})


async def _deletion_request(asker: Asker, body: bodies.DeletionRequest) -> DeletionRequest:
    return DeletionRequest(
        profile_id=await asker.service.finder.require(asker.actor.tenant, *_whose(body)),
        scope=body.scope,
        classes=frozenset(body.classes or ALL_CLASSES),
        call_ref=asker.call_ref(body.call_id) if body.call_id else None,
        memory_ids=tuple(body.memory_ids or ()),
        about=body.about,
        reference=body.reference,
        preview_id=body.preview_id,
        as_sent=_as_sent(body),
    )


def _whose(body: bodies.DeletionRequest) -> tuple[Clue, str]:
    clues: tuple[Clue, ...] = ("user_id", "guest_token", "phone", "call_id")
    return next((clue, value) for clue in clues if (value := getattr(body, clue)))
