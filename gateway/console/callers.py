"""A caller's page, and what is done from it: correct, try a recall, export, hold."""

from collections.abc import Mapping
from typing import Literal, get_args

from fastapi import Response

from callmemory.calls.consent import Answers
from callmemory.errors import ConflictError, InvalidError, StaleError
from callmemory.memories.memory import DataClass, Kind, Memory, Status
from callmemory.memories.notes import Note
from callmemory.profiles.situation import Situation
from callmemory.values import now
from gateway.api import fields
from gateway.api.export import export_of
from gateway.api.memory_bodies import MemoryKind
from gateway.api.requests import CallRecall
from gateway.console.forms import validated
from gateway.console.rendering import Slice, as_file, go_to
from gateway.console.routing import console_router
from gateway.console.visits import Anyone, Compliance, Data, OpaqueId, OwnCaller, Visit
from gateway.problems import status_of

router = console_router()


class _Correction(fields.Body):
    text: fields.MemoryText
    kind: MemoryKind
    value: fields.FieldValue | None = None
    version: str | None = None


class _StateChange(fields.Body):
    to: Literal["closed", "reopened", "pinned", "unpinned"]
    version: str | None = None


_STATES = {
    "closed": Note(status=Status.CLOSED),
    "reopened": Note(status=Status.OPEN),
    "pinned": Note(pinned=True),
    "unpinned": Note(pinned=False),
}


class _Answered(fields.Body):
    memory: bool | None = None
    transcript: bool | None = None
    audio: bool | None = None


@router.get("/callers/{profile_id}")
async def show_caller(visit: Anyone, profile_id: OwnCaller) -> Response:
    export = await visit.service.caller_data.export(visit.actor, profile_id, audited_as="user.read")
    at = now()
    situation = Situation.of(export.memories, at)
    facts = [memory for memory in export.memories if memory.is_current_fact]
    standing = (m for m in facts if not (m.is_open(at) or m.is_over(at)))
    lists = {
        "matters": situation.open_items,
        "current": sorted(standing, key=lambda memory: not memory.pinned),
        "over": [memory for memory in facts if memory.is_over(at)],
        "ended": [memory for memory in export.memories if memory.retired_by],
        "summaries": [memory for memory in export.memories if memory.kind is Kind.SUMMARY],
    }
    calls = sorted(export.calls, key=lambda view: view.call.started_at, reverse=True)
    return await visit.page(
        "caller",
        profile_id=profile_id,
        export=export,
        situation=situation,
        at=at,
        due=export.expiries,
        call_refs={v.call.details.call_id: v.call.ref for v in calls if v.call.details},
        latest_call=calls[0].call if calls else None,
        calls=Slice.of(visit.request, "calls", calls),
        **{name: Slice.of(visit.request, name, items) for name, items in lists.items()},
    )


@router.get("/callers/{profile_id}/memories/{memory_id}")
async def correction_form(visit: Anyone, profile_id: OwnCaller, memory_id: OpaqueId) -> Response:
    memory = await visit.service.caller_data.one(
        visit.actor, profile_id, DataClass.MEMORY, memory_id
    )
    typed = {"text": memory.text, "kind": memory.kind, "value": memory.value or ""}
    return await _correction_page(visit, profile_id, memory, typed)


@router.post("/callers/{profile_id}/memories/{memory_id}")
async def correct(visit: Anyone, profile_id: OwnCaller, memory_id: OpaqueId) -> Response:
    memory = await visit.service.caller_data.one(
        visit.actor, profile_id, DataClass.MEMORY, memory_id
    )
    try:
        given = validated(visit.form, _Correction)
        text = given.text.strip() if given.text.split() != memory.text.split() else ""
        value = given.value if given.value != memory.value else None
        # Words that stay as they were keep their source.
        source = "console" if text or value else None
        note = Note(text=text, value=value, kind=Kind(given.kind), source=source)
        await visit.service.editor.correct(
            visit.actor, profile_id, memory_id, note, versions={given.version or memory.version}
        )
    except StaleError:
        # Their words are kept for them to compare. The old value would undo the other change.
        typed = {**visit.form, "value": memory.value or ""}
        return await _correction_page(visit, profile_id, memory, typed, _changed_meanwhile())
    except (InvalidError, ConflictError) as error:
        return await _correction_page(visit, profile_id, memory, visit.form, error)
    return go_to(f"/callers/{profile_id}?done=corrected")


@router.post("/callers/{profile_id}/memories/{memory_id}/state")
async def change_state(visit: Anyone, profile_id: OwnCaller, memory_id: OpaqueId) -> Response:
    given = validated(visit.form, _StateChange)
    versions = {given.version} if given.version else None
    try:
        await visit.service.editor.correct(
            visit.actor, profile_id, memory_id, _STATES[given.to], versions=versions
        )
    except StaleError:
        raise _changed_meanwhile() from None
    return go_to(f"/callers/{profile_id}?done={given.to}")


@router.post("/callers/{profile_id}/recall")
async def ask_for_recall(visit: Data, profile_id: OwnCaller) -> Response:
    typed = [(name, value) for name, value in visit.form.items() if name != "form_token"]
    return visit.carry_to(f"/callers/{profile_id}/recall", typed)


@router.get("/callers/{profile_id}/recall")
async def try_recall(visit: Data, profile_id: OwnCaller) -> Response:
    typed, context, problem = {}, None, None
    if (form := visit.carried(f"/callers/{profile_id}/recall")) is not None:
        typed = dict(form)
        try:
            ask = validated(form, CallRecall).ask(visit.service.settings)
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
    return Response(
        export_of("", export, actor.tenant.policy).model_dump_json(indent=2),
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


def _changed_meanwhile() -> ConflictError:
    message = "This memory has changed since you opened the page. Check it, and then try again."
    return ConflictError("memory_changed", message)


async def _correction_page(
    visit: Visit,
    profile_id: str,
    memory: Memory,
    typed: Mapping[str, str],
    problem: InvalidError | ConflictError | None = None,
) -> Response:
    return await visit.page(
        "correct",
        status_of(problem) if problem else 200,
        profile_id=profile_id,
        memory=memory,
        typed=typed,
        kinds=get_args(MemoryKind),
        problem=problem,
    )
