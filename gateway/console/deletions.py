"""Deletions: the preview, its confirmation, the saga's steps and the receipt."""

import json
from collections.abc import Sequence
from typing import Annotated, Self

from fastapi import Response
from fastapi.responses import PlainTextResponse
from pydantic import Field, model_validator

from callmemory.deletion.erasure import ALL_CLASSES, Scope
from callmemory.deletion.planning import DeletionRequest
from callmemory.deletion.state import Deletion, DeletionStatus
from callmemory.errors import ConflictError, NotFoundError
from callmemory.memories.memory import DataClass, Memory
from callmemory.profiles.finding import OPAQUE_ID
from callmemory.values import new_id
from gateway.api import fields
from gateway.console.forms import Form, validated
from gateway.console.rendering import as_file, go_to
from gateway.console.routing import console_router
from gateway.console.visits import Compliance, OpaqueId, OwnCaller, Visit
from workflows.names import deletion_workflow_id

router = console_router()

_PREVIEWED = 200
_REFRESH_SECONDS = 2


class _Asked(fields.Body):
    scope: Scope
    classes: Sequence[DataClass]
    call_ref: str | None = Field(None, pattern=OPAQUE_ID)
    memory_id: str | None = Field(None, pattern=OPAQUE_ID)
    about: fields.QueryText | None = None
    also: Sequence[Annotated[str, Field(pattern=OPAQUE_ID)]]
    """The candidates that were ticked."""

    @model_validator(mode="after")
    def _says_exactly_what(self) -> Self:
        # Above all, no box ticked must not pass for every class.
        needs = (
            (self.classes, {Scope.USER, Scope.CALL}),
            (self.call_ref, {Scope.CALL}),
            (self.memory_id, {Scope.MEMORIES}),
            (self.about, {Scope.TOPIC}),
        )
        if self.also and self.scope is not Scope.TOPIC:
            raise ValueError("candidates go only with a topic")
        if any(bool(given) != (self.scope in scopes) for given, scopes in needs):
            raise ValueError("choose what is to be forgotten")
        return self


class _Confirmed(fields.Body):
    once: str = Field(pattern=OPAQUE_ID)
    """New with each preview, so that a confirmation sent twice makes one deletion."""
    preview_id: str = Field(pattern=OPAQUE_ID)


@router.post("/callers/{profile_id}/preview")
async def ask_for_preview(visit: Compliance, profile_id: OwnCaller) -> Response:
    _deletion_request(visit.form, profile_id)
    return _go_to_preview(visit, profile_id)


@router.get("/callers/{profile_id}/preview")
async def preview(visit: Compliance, profile_id: OwnCaller) -> Response:
    if (form := visit.carried(f"/callers/{profile_id}/preview")) is None:
        return go_to(f"/callers/{profile_id}")
    request, deletions = _deletion_request(form, profile_id), visit.service.deletions
    if deletion := await deletions.begun_under(visit.actor, form["once"]):
        return await visit.page("confirmed", deletion=deletion)
    return await visit.page(
        "preview",
        outdated="outdated" in form,
        asked_for=request,
        is_everything=request.scope is Scope.USER and request.classes == ALL_CLASSES,
        preview=await deletions.preview(visit.actor, request),
        user_id=await _user_id(visit, profile_id),
        fields=_asked_fields(form),
        once=form["once"],
        most=_PREVIEWED,
    )


@router.post("/callers/{profile_id}/forget")
async def forget(visit: Compliance, profile_id: OwnCaller) -> Response:
    confirmed = validated(visit.form, _Confirmed)
    request = _deletion_request(visit.form, profile_id)
    bound = request.model_copy(update={"preview_id": confirmed.preview_id})
    try:
        deletion = await visit.service.deletions.begin(visit.actor, bound, confirmed.once)
    except ConflictError as refusal:
        if refusal.field != "preview_id":
            raise
        return _go_to_preview(visit, profile_id, ("outdated", "true"))
    return go_to(f"/deletions/{deletion.id}")


@router.get("/deletions/{deletion_id}")
async def show_deletion(visit: Compliance, deletion_id: OpaqueId, paused: bool = False) -> Response:
    deletion = await visit.service.deletions.get(deletion_id, visit.actor)
    workflow_id = deletion.plan.workflow_id or deletion_workflow_id(deletion_id)
    refreshes = deletion.status is DeletionStatus.RUNNING and not paused
    return await visit.page(
        "deletion",
        deletion=deletion,
        candidates=[] if refreshes else await _unasked_candidates(visit, deletion),
        refresh_seconds=_REFRESH_SECONDS if refreshes else None,
        workflow_id=workflow_id,
        workflow_url=visit.workflow_url(workflow_id),
    )


@router.post("/deletions/{deletion_id}/cancel")
async def cancel(visit: Compliance, deletion_id: OpaqueId) -> Response:
    await visit.service.deletions.cancel(visit.actor, deletion_id)
    return go_to(f"/deletions/{deletion_id}")


@router.get("/deletions/{deletion_id}/receipt")
async def receipt(visit: Compliance, deletion_id: OpaqueId) -> Response:
    deletion = await visit.service.deletions.get(deletion_id, visit.actor)
    if deletion.receipt is None:
        raise NotFoundError("no_receipt", "Only a deletion that is done has a receipt.")
    return Response(
        json.dumps(deletion.receipt, indent=2),
        headers=as_file(f"receipt-{deletion_id}.json"),
        media_type="application/json",
    )


@router.get("/receipt-key")
async def receipt_key(visit: Compliance) -> Response:
    return PlainTextResponse(
        visit.service.deletions.receipt_key, headers=as_file("receipt-key.pem")
    )


def _go_to_preview(visit: Visit, profile_id: str, *more: tuple[str, str]) -> Response:
    carried = [*_asked_fields(visit.form), ("once", new_id()), *more]
    return visit.carry_to(f"/callers/{profile_id}/preview", carried)


def _asked_fields(form: Form) -> list[tuple[str, str]]:
    return [(name, value) for name, value in form.multi_items() if name in _Asked.model_fields]


def _deletion_request(form: Form, profile_id: str) -> DeletionRequest:
    asked = validated(form, _Asked, classes=form.getlist("classes"), also=form.getlist("also"))
    return DeletionRequest(
        profile_id=profile_id,
        scope=asked.scope,
        classes=frozenset(asked.classes) or ALL_CLASSES,
        call_ref=asked.call_ref,
        memory_ids=(asked.memory_id,) if asked.memory_id else tuple(asked.also),
        about=asked.about,
    )


async def _unasked_candidates(visit: Visit, deletion: Deletion) -> list[Memory]:
    """Nobody was there to be offered those of a spoken request."""
    ids = deletion.plan.candidate_ids
    if not ids or not deletion.plan.spoken or deletion.status is DeletionStatus.CANCELLED:
        return []
    stored = await visit.service.caller_data.memories(visit.actor, deletion.profile_id)
    return sorted((m for m in stored if m.id in ids), key=lambda m: ids.index(m.id))


async def _user_id(visit: Visit, profile_id: str) -> str | None:
    snapshot = await visit.service.cache.get(visit.actor.tenant, profile_id)
    return snapshot.profile.details.user_id if snapshot else None
