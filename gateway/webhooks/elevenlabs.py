"""ElevenLabs Agents. Only its post-call webhook is signed; the rest carries a secret header."""

from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Header
from pydantic import AliasPath, BaseModel, Field, JsonValue

from callmemory.errors import InvalidError
from callmemory.tenants.policy import ElevenLabsPolicy
from gateway.api import fields
from gateway.webhooks import signatures
from gateway.webhooks.delivery import Authenticator, Delivery
from gateway.webhooks.payloads import (
    Acknowledgement,
    MaybeId,
    MaybeMoment,
    MaybePhone,
    Payload,
    PlatformCall,
    documented_body,
    read_as,
)
from gateway.webhooks.tools import ToolAnswer, use_tool
from gateway.webhooks.transcript import Transcript, decoded

router = APIRouter(prefix="/elevenlabs/{tenant}")
_SIGNED = Authenticator[ElevenLabsPolicy](
    "elevenlabs", lambda platforms: platforms.elevenlabs, signatures.elevenlabs
)
_BY_HEADER = Authenticator[ElevenLabsPolicy](
    "elevenlabs",
    lambda platforms: platforms.elevenlabs,
    signatures.bearer,
    lambda settings: settings.header_secret,
)
Signed = Annotated[Delivery[ElevenLabsPolicy], Depends(_SIGNED)]
ByHeader = Annotated[Delivery[ElevenLabsPolicy], Depends(_BY_HEADER)]

_BUILTIN_TOOL_TYPES = {"system", "workflow"}


class _Initiation(Payload):
    call_sid: MaybeId = None
    conversation_id: MaybeId = None
    caller_id: MaybePhone = None
    agent_id: MaybeId = None

    def call(self) -> PlatformCall | None:
        if call_id := self.call_sid or self.conversation_id:
            return PlatformCall(id=call_id, phone=self.caller_id, agent_id=self.agent_id)
        return None


class _Event(Payload):
    type: str


class _ToolCall(Payload):
    type: str | None = None
    request_id: str | None = None
    tool_name: str | None = None
    params_as_json: JsonValue = None

    def add_to(self, transcript: Transcript) -> None:
        builtin = self.type in _BUILTIN_TOOL_TYPES
        transcript.call_tool(self.request_id, self.tool_name, self.params_as_json, builtin=builtin)


class _ToolResult(Payload):
    type: str | None = None
    request_id: str | None = None
    result_value: JsonValue = None
    result: JsonValue = None
    is_error: bool | None = None
    is_blocked: bool | None = None
    tool_has_been_called: bool | None = None

    @property
    def succeeded(self) -> bool:
        """With `lite_payload`, a flag that is false is left out."""
        if self.is_error or self.is_blocked or self.tool_has_been_called is False:
            return False
        return bool(self.tool_has_been_called) or self.is_error is False

    def add_to(self, transcript: Transcript) -> None:
        is_workflow = self.type == "workflow"
        transcript.answer_tool(
            self.request_id,
            None if is_workflow else self.result_value,
            succeeded=self.succeeded,
            builtin=self.type in _BUILTIN_TOOL_TYPES,
        )
        for step in self._steps() if is_workflow else ():
            _add_tools(step.requests, step.results, transcript)

    def _steps(self) -> Sequence["_Step"]:
        """A Workflow's tool calls are inside its result. `lite_payload` has that only as text."""
        match self.result or decoded(self.result_value):
            case {"steps": list(steps)}:
                return [read_as(_Step, step) for step in steps]
        return ()


class _Step(Payload):
    requests: Sequence[_ToolCall] | None = None
    results: Sequence[_ToolResult] | None = None


def _add_tools(
    calls: Sequence[_ToolCall] | None, results: Sequence[_ToolResult] | None, transcript: Transcript
) -> None:
    for call in calls or ():
        call.add_to(transcript)
    for result in results or ():
        result.add_to(transcript)


class _Entry(Payload):
    role: str | None = None
    message: str | None = None
    """Of an interrupted turn, what was heard. The rest is in `original_message`."""
    source_medium: str | None = None
    ignored_as_backchannel: bool | None = None
    contextual_update_info: JsonValue = None
    platform_event: JsonValue = None
    """Such as a timeout, which is ElevenLabs' doing and not the caller's."""
    tool_calls: Sequence[_ToolCall] | None = None
    tool_results: Sequence[_ToolResult] | None = None

    def add_to(self, transcript: Transcript) -> None:
        # Neither a murmur nor injected context may pass for the caller's agreement.
        is_said = not self.ignored_as_backchannel and self.contextual_update_info is None
        if self.role == "user" and self.source_medium == "dtmf":
            transcript.press(self.message)
        elif is_said and self.role == "user" and self.platform_event is None:
            transcript.say("caller", self.message)
        elif is_said and self.role == "agent":
            transcript.say("agent", self.message)
        _add_tools(self.tool_calls, self.tool_results, transcript)


class _Conversation(Payload):
    conversation_id: fields.CallId
    agent_id: MaybeId = None
    call_sid: MaybeId = Field(
        None, validation_alias=AliasPath("metadata", "phone_call", "call_sid")
    )
    number: MaybePhone = Field(
        None, validation_alias=AliasPath("metadata", "phone_call", "external_number")
    )
    started_at: MaybeMoment = Field(
        None, validation_alias=AliasPath("metadata", "start_time_unix_secs")
    )
    entries: Sequence[_Entry] | None = Field(None, validation_alias="transcript")

    def call(self) -> PlatformCall:
        return PlatformCall(
            id=self.call_sid or self.conversation_id,
            phone=self.number,
            agent_id=self.agent_id,
            started_at=self.started_at,
        )

    def transcript(self) -> Transcript:
        transcript = Transcript()
        for entry in self.entries or ():
            entry.add_to(transcript)
        return transcript


class _Transcription(Payload):
    data: _Conversation


class ElevenLabsClientData(BaseModel):
    type: Literal["conversation_initiation_client_data"] = "conversation_initiation_client_data"
    dynamic_variables: dict[str, str | bool | int | float]


@router.post(
    "",
    response_model_exclude_none=True,
    openapi_extra=documented_body("A post-call event, as ElevenLabs sends it."),
)
async def elevenlabs_event(delivery: Signed) -> Acknowledgement:
    """Takes `post_call_transcription`, and ignores the rest."""
    if read_as(_Event, delivery.document).type != "post_call_transcription":
        return delivery.ignore()
    conversation = read_as(_Transcription, delivery.document).data
    return await delivery.store(conversation.call(), conversation.transcript())


@router.post("/initiation", openapi_extra=documented_body("`caller_id`, `call_sid`, `agent_id`."))
async def elevenlabs_initiation(delivery: ByHeader) -> ElevenLabsClientData:
    """Gives the caller's memory and the disclosure as dynamic variables."""
    variables = await delivery.greet(read_as(_Initiation, delivery.document).call())
    return ElevenLabsClientData(dynamic_variables={**delivery.settings.variables, **variables})


@router.post(
    "/tools/{name}",
    response_model_exclude_none=True,
    openapi_extra=documented_body("The tool's arguments."),
)
async def elevenlabs_tool(
    delivery: ByHeader,
    name: str,
    x_conversation_id: Annotated[fields.CallId, Header(description="`system__conversation_id`")],
    x_call_sid: Annotated[str, Header(description="`system__call_sid`, on a phone call.")] = "",
) -> ToolAnswer:
    """The call is named in headers, because the body is the model's to write."""
    # A variable without a value may be written out as one. Calls must not share that as their id.
    has_sid = x_call_sid.lower() not in {"", "none", "null", "undefined"}
    call_id = x_call_sid if has_sid else x_conversation_id
    if "system__" in call_id:
        message = "The header holds a variable's name. Set it as a dynamic variable."
        raise InvalidError(
            "no_call", message, field="x-call-sid" if has_sid else "x-conversation-id"
        )
    return await use_tool(delivery, PlatformCall(id=call_id), name, delivery.document)
