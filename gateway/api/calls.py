"""The routes of a call."""

from fastapi import Request
from fastapi.responses import StreamingResponse

from callmemory import limits
from callmemory.deletion.erasure import Scope
from callmemory.objects.audio import audio_too_large
from callmemory.values import new_id
from gateway.api import requests, responses
from gateway.api.deletion_bodies import DeletionStarted, Forget
from gateway.api.fields import IdempotencyKey, IdInPath
from gateway.api.routing import api_router
from gateway.auth import AnyRole, Compliance, Voice, VoiceOrCallToken
from gateway.bodies import declared_size
from workflows.names import call_workflow_id

router = api_router("/v1", "Calls")

_AUDIO = {"audio/*": {"schema": {"type": "string", "format": "binary"}}}
_UNKNOWN_AUDIO = "application/octet-stream"


@router.post("/calls")
async def start_call(
    asker: Voice, body: requests.StartCall, key: IdempotencyKey = None
) -> responses.Started:
    """Prepare: settle who is calling, and get the context to greet them with."""
    call_id = body.call_id or (
        asker.service.calls.derived_id(asker.actor.tenant, key) if key else new_id()
    )
    policy = asker.actor.tenant.policy
    greeting = await asker.service.greetings.start(
        asker.actor, body.opening(call_id, policy), body.deadline_ms, key
    )
    token = asker.service.access.call_token(
        greeting.call, body.token_grants or (), expired=not greeting.earns_token
    )
    return responses.Started.of(
        greeting.call, greeting.context, policy, call_id=call_id, call_token=token
    )


@router.post("/calls/{call_id}/turns")
async def add_turns(
    asker: VoiceOrCallToken, call_id: IdInPath, body: requests.AddTurns, key: IdempotencyKey = None
) -> responses.TurnsAdded:
    """Add turns to a live call. A call token will do."""
    turns = await requests.new_turns(body.turns, key)
    return responses.TurnsAdded(
        added=await asker.service.calls.add_turns(asker.call_ref(call_id), turns)
    )


@router.post("/calls/{call_id}/recall")
async def recall_in_call(
    asker: VoiceOrCallToken, call_id: IdInPath, body: requests.CallRecall | None = None
) -> responses.Context:
    """Search the caller's memory, by a query or by the last turns. A call token will do."""
    ask = (body or requests.CallRecall()).ask(asker.service.settings)
    return responses.Context.of(
        await asker.service.recall.in_call(asker.actor, asker.call_ref(call_id), ask)
    )


@router.post("/calls/{call_id}/end", status_code=202)
async def end_call(
    asker: VoiceOrCallToken, call_id: IdInPath, body: requests.EndCall | None = None
) -> responses.Accepted:
    """End the call, which starts its consolidation. A call token will do."""
    body = body or requests.EndCall()
    turns = await requests.new_turns(body.turns or [])
    call = await asker.service.calls.end(
        asker.actor.tenant, asker.call_ref(call_id), turns, body.resolved
    )
    return responses.Accepted(call_id=call_id, status=call.status)


@router.get("/calls/{call_id}")
async def get_call(asker: AnyRole, call_id: IdInPath) -> responses.CallState:
    """The call's status, and what became of each fact in it."""
    ref = asker.call_ref(call_id)
    view = await asker.service.caller_data.call(asker.actor, ref, audited_as=None)
    entry = await asker.service.lists.entry(asker.actor, view.call)
    return responses.CallState.of(call_id, view, entry, call_workflow_id(ref))


@router.post("/calls/{call_id}/verify")
async def verify_caller(
    asker: Voice, call_id: IdInPath, body: requests.Verify
) -> responses.Verified:
    """Verify the caller in mid-call. This call's facts then go to their account."""
    ref, credential = asker.call_ref(call_id), body.identity.credential()
    greeting = await asker.service.greetings.verify(
        asker.actor.tenant, ref, credential, body.deadline_ms
    )
    return responses.Verified.of(greeting.call, greeting.context, asker.actor.tenant.policy)


@router.post("/calls/{call_id}/code", status_code=202)
async def send_code(asker: Voice, call_id: IdInPath, body: requests.SendCode) -> responses.Accepted:
    """Have the tenant's webhook send a one-time code to the user whom the caller claims to be."""
    call = await asker.service.calls.get(asker.call_ref(call_id))
    await asker.service.codes.send(asker.actor.tenant, call, body.user_id)
    return responses.Accepted(call_id=call_id, status=call.status)


@router.post("/calls/{call_id}/consent")
async def change_consent(
    asker: Voice, call_id: IdInPath, body: requests.ChangeConsent
) -> responses.ConsentChanged:
    """Record consent, in or after a call. A withdrawal starts the deletion of that class."""
    ref, consents, scope = asker.call_ref(call_id), asker.service.consents, body.scope
    if scope == "speaker":
        call, deletion, is_holder = await consents.refuse_for_speaker(
            asker.actor, ref, body.consent
        )
        scope = "user" if is_holder else scope
    else:
        call, deletion = await consents.change(asker.actor, ref, body.consent, Scope(scope))
    return responses.ConsentChanged(
        caller=responses.Caller.of(call),
        consent=call.consent,
        deletion_id=deletion.id if deletion else None,
        scope=scope,
    )


@router.post("/calls/{call_id}/forget", status_code=202)
async def forget_in_call(
    asker: Voice, call_id: IdInPath, body: Forget | None = None, key: IdempotencyKey = None
) -> DeletionStarted:
    """Serve "forget that": start a topic deletion for this call's own caller."""
    body, ref, forgetting = body or Forget(), asker.call_ref(call_id), asker.service.forgetting
    deletion = await forgetting.forget(asker.actor, ref, body.about, key, body.memory_ids or ())
    return DeletionStarted.offering(
        deletion, await forgetting.candidates(asker.actor, ref, deletion)
    )


@router.post("/calls/{call_id}/retry", status_code=202)
async def retry_call(asker: Voice, call_id: IdInPath) -> responses.Accepted:
    """Try a failed consolidation again."""
    call = await asker.service.calls.retry(asker.actor.tenant, asker.call_ref(call_id))
    return responses.Accepted(call_id=call_id, status=call.status)


@router.put(
    "/calls/{call_id}/audio", openapi_extra={"requestBody": {"required": True, "content": _AUDIO}}
)
async def upload_audio(asker: Voice, call_id: IdInPath, request: Request) -> responses.AudioStored:
    """Store the recording, if the caller has consented. It is encrypted, and not redacted."""
    if declared_size(request) > limits.AUDIO_BYTES:
        raise audio_too_large()
    declared = request.headers.get("content-type", "").lower()[:100]
    # Only an audio type is given back, so that a browser never runs an upload as a page.
    content_type = (
        declared if declared.startswith("audio/") and "," not in declared else _UNKNOWN_AUDIO
    )
    recording = await asker.service.recordings.upload(
        asker.call_ref(call_id), request.stream(), content_type
    )
    return responses.AudioStored(size=recording.size, content_type=content_type)


@router.get(
    "/calls/{call_id}/audio", response_class=StreamingResponse, responses={200: {"content": _AUDIO}}
)
async def download_audio(asker: Compliance, call_id: IdInPath) -> StreamingResponse:
    recording, frames = await asker.service.recordings.download(
        asker.actor, asker.call_ref(call_id)
    )
    headers = {"Content-Length": str(recording.size), "X-Content-Type-Options": "nosniff"}
    return StreamingResponse(frames, headers=headers, media_type=recording.content_type)


@router.post("/imports", status_code=202)
async def import_call(asker: Voice, body: requests.WholeCall) -> responses.Imported:
    """Take a whole past call. Other turns under a known `call_id` replace what that taught."""
    turns = await requests.new_turns(body.turns)
    call_id = body.call_id or asker.service.calls.derived_id(
        asker.actor.tenant, body.model_dump_json(exclude_defaults=True)
    )
    opening = body.opening(call_id, asker.actor.tenant.policy)
    call, changed = await asker.service.imports.submit(
        asker.actor, opening, turns, body.resolved, same_caller=True
    )
    return responses.Imported(
        call_id=call_id,
        status=call.status,
        changed=changed,
        erased=call.details is None,
        caller=responses.Caller.of(call),
        consent=call.consent,
    )
