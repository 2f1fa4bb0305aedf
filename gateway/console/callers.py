"""A caller's page, and what is done from it: correct, try a recall, export, hold."""

from typing import get_args

from fastapi import Response

from callmemory.calls.consent import Answers
from callmemory.errors import ConflictError, InvalidError
from callmemory.memories.editing import Note
from callmemory.memories.memory import DataClass, Kind, Memory
from gateway.api import fields
from gateway.api.export import export_of
from gateway.api.requests import CallRecall, MemoryKind
from gateway.console.forms import validated
from gateway.console.rendering import Slice, as_file, go_to
from gateway.console.routing import console_router
from gateway.console.visits import Anyone, Compliance, Data, OpaqueId, OwnCaller, Visit
from gateway.problems import status_of

router = console_router()


class _Correction(fields.Body):
    text: fields.MemoryText
    kind: MemoryKind


class _Answered(fields.Body):
    memory: bool | None = None
    transcript: bool | None = None
    audio: bool | None = None


@router.get("/callers/{profile_id}")
async def show_caller(visit: Anyone, profile_id: OwnCaller) -> Response:
    export = await visit.service.caller_data.export(visit.actor, profile_id, audited_as="user.read")
    lists = {
        "current": [memory for memory in export.memories if memory.is_current_fact],
        "ended": [memory for memory in export.memories if memory.retired_by],
        "summaries": [memory for memory in export.memories if memory.kind is Kind.SUMMARY],
    }
    calls = sorted(export.calls, key=lambda view: view.call.started_at, reverse=True)
    return await visit.page(
        "caller",
        profile_id=profile_id,
        export=export,
        due=export.expiries,
        latest_call=calls[0].call if calls else None,
        calls=Slice.of(visit.request, "calls", calls),
        **{name: Slice.of(visit.request, name, items) for name, items in lists.items()},
    )


@router.get("/callers/{profile_id}/memories/{memory_id}")
async def correction_form(visit: Anyone, profile_id: OwnCaller, memory_id: OpaqueId) -> Response:
    memory = await visit.service.caller_data.one(
        visit.actor, profile_id, DataClass.MEMORY, memory_id
    )
    return await _correction_page(visit, profile_id, memory, memory.text, memory.kind)


@router.post("/callers/{profile_id}/memories/{memory_id}")
async def correct(visit: Anyone, profile_id: OwnCaller, memory_id: OpaqueId) -> Response:
    memory = await visit.service.caller_data.one(
        visit.actor, profile_id, DataClass.MEMORY, memory_id
    )
    try:
        given = validated(visit.form, _Correction)
        note = Note(text="", kind=Kind(given.kind))
        # Words that stay as they were keep their source.
        if given.text.split() != memory.text.split():
            note = Note(text=given.text.strip(), kind=note.kind, source="console")
        await visit.service.editor.correct(visit.actor, profile_id, memory_id, note)
    except (InvalidError, ConflictError) as error:
        text, kind = visit.form.get("text", ""), visit.form.get("kind", "")
        return await _correction_page(visit, profile_id, memory, text, kind, error)
    return go_to(f"/callers/{profile_id}?done=corrected")


@router.api_route("/callers/{profile_id}/recall", methods=["GET", "POST"])
async def try_recall(visit: Data, profile_id: OwnCaller) -> Response:
    typed, context, problem = {}, None, None
    if visit.request.method == "POST":
        typed = dict(visit.form)
        try:
            ask = validated(visit.form, CallRecall).ask(visit.service.settings)
        except InvalidError as error:
            problem = error
        else:
            context = await visit.service.recall.for_user(visit.actor, profile_id, ask)
    return await visit.page(
        "recall",
        status_of(problem) if problem else 200,
        profile_id=profile_id,
        typed=typed,
        context=context,
        problem=problem,
    )


@router.post("/callers/{profile_id}/export")
async def export(visit: Compliance, profile_id: OwnCaller) -> Response:
    actor = visit.actor
    export = await visit.service.caller_data.export(actor, profile_id, audited_as="user.exported")
    user_id = export.profile.details.user_id if export.profile else None
    return Response(
        export_of(user_id or "", export, actor.tenant.policy).model_dump_json(indent=2),
        headers=as_file(f"caller-{profile_id}.json"),
        media_type="application/json",
    )


@router.post("/callers/{profile_id}/consent")
async def set_consent(visit: Compliance, profile_id: OwnCaller) -> Response:
    answers = Answers(**validated(visit.form, _Answered).model_dump())
    await visit.service.consents.set_standing(visit.actor, profile_id, answers)
    return go_to(f"/callers/{profile_id}?done=consent")


@router.post("/callers/{profile_id}/hold")
async def place_hold(visit: Compliance, profile_id: OwnCaller) -> Response:
    await visit.service.holds.place(visit.actor, profile_id)
    return go_to(f"/callers/{profile_id}?done=held")


@router.post("/callers/{profile_id}/release")
async def release_hold(visit: Compliance, profile_id: OwnCaller) -> Response:
    await visit.service.holds.release(visit.actor, profile_id)
    # The hold may have been all that there was of this caller.
    remains = await visit.service.finder.is_known(visit.actor.tenant, profile_id)
    return go_to(f"/callers/{profile_id}?done=released" if remains else "/callers?done=released")


async def _correction_page(
    visit: Visit,
    profile_id: str,
    memory: Memory,
    text: str,
    kind: str,
    problem: InvalidError | ConflictError | None = None,
) -> Response:
    return await visit.page(
        "correct",
        status_of(problem) if problem else 200,
        profile_id=profile_id,
        memory=memory,
        text=text,
        kind=kind,
        kinds=get_args(MemoryKind),
        problem=problem,
    )
