"""A call's page: why the agent said what it said, and what was learned."""

from fastapi import Response
from fastapi.responses import StreamingResponse

from callmemory.calls.call import TURNS_EXPIRED, CallStatus
from callmemory.identity.credentials import Refusal
from gateway.console.rendering import Slice, as_file, go_to
from gateway.console.routing import console_router
from gateway.console.visits import Anyone, Compliance, Data, OpaqueId
from workflows.names import call_workflow_id

router = console_router()


@router.get("/calls/{ref}")
async def show_call(visit: Anyone, ref: OpaqueId) -> Response:
    view = await visit.service.caller_data.call(visit.actor, ref)
    call = view.call
    refusal = call.details.refusal if call.details else None
    return await visit.page(
        "call",
        view=view,
        contexts=Slice.of(
            visit.request, "contexts", await visit.service.caller_data.contexts(visit.actor, call)
        ),
        refusal=Refusal(refusal).explanation if refusal else None,
        can_be_retried=call.status is CallStatus.FAILED and call.failure != TURNS_EXPIRED,
        workflow_id=call_workflow_id(ref),
        workflow_url=visit.workflow_url(call_workflow_id(ref)),
    )


@router.post("/calls/{ref}/retry")
async def retry(visit: Data, ref: OpaqueId) -> Response:
    await visit.service.calls.retry(visit.actor.tenant, ref)
    return go_to(f"/calls/{ref}?done=retried")


@router.get("/calls/{ref}/recording")
async def recording(visit: Compliance, ref: OpaqueId) -> Response:
    kept, frames = await visit.service.recordings.download(visit.actor, ref)
    headers = {"Content-Length": str(kept.size), **as_file(f"call-{ref}")}
    return StreamingResponse(frames, headers=headers, media_type=kept.content_type)
