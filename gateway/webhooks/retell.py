"""Retell: the inbound webhook, call events and custom functions, all signed with its API key."""

import hmac
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import AliasPath, BaseModel, Field, JsonValue

from callmemory.tenants.policy import PlatformPolicy
from callmemory.values import new_id
from gateway.api import fields
from gateway.auth import service_of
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
from gateway.webhooks.transcript import Transcript

router = APIRouter(prefix="/retell/{tenant}")
_AUTHENTICATOR = Authenticator[PlatformPolicy](
    "retell", lambda platforms: platforms.retell, signatures.retell
)
FromRetell = Annotated[Delivery[PlatformPolicy], Depends(_AUTHENTICATOR)]

_JOIN = "callmemory_join"
"""The key in a call's metadata for the id that we made up, when Retell gave none at ring time."""
_TENANT_TOOL_TYPES = {
    "custom",
    "code",
    "mcp",
    "integration_app",
    "book_appointment_cal",
    "check_availability_cal",
}
"""These reach the tenant's systems. Any other type, a new one included, is Retell's own."""


class _Event(Payload):
    event: str


class _Inbound(Payload):
    call_id: MaybeId = Field(None, validation_alias=AliasPath("call_inbound", "call_id"))
    agent_id: MaybeId = Field(None, validation_alias=AliasPath("call_inbound", "agent_id"))
    number: MaybePhone = Field(None, validation_alias=AliasPath("call_inbound", "from_number"))


class _Call(Payload):
    call_id: fields.CallId
    agent_id: MaybeId = None
    direction: MaybeId = None
    from_number: MaybePhone = None
    to_number: MaybePhone = None
    start_timestamp: MaybeMoment = None
    join: MaybeId = Field(None, validation_alias=AliasPath("metadata", _JOIN))

    def call(self, delivery: FromRetell) -> PlatformCall:
        phones = {"inbound": self.from_number, "outbound": self.to_number}
        phone = phones.get(self.direction or "")
        return PlatformCall(
            id=self._our_id(delivery) or self.call_id,
            phone=phone,
            agent_id=self.agent_id,
            started_at=self.start_timestamp,
        )

    def _our_id(self, delivery: FromRetell) -> str | None:
        """Others can write metadata, so the id counts only if we made it, for this number."""
        if self.join is None or self.direction != "inbound":
            return None
        expected = _signed_id(delivery, self.join.partition(".")[0], self.from_number)
        return self.join if hmac.compare_digest(self.join.encode(), expected.encode()) else None


class _Entry(Payload):
    role: str | None = None
    content: str | None = None
    is_backchannel: bool | None = Field(
        None, validation_alias=AliasPath("metadata", "is_backchannel")
    )
    digit: str | None = None
    tool_call_id: str | None = None
    name: str | None = None
    arguments: JsonValue = None
    successful: bool | None = None
    type: str | None = None

    @property
    def is_builtin(self) -> bool:
        """The tools of a custom LLM have no type."""
        return self.type is not None and self.type not in _TENANT_TOOL_TYPES


class _EndedCall(_Call):
    transcript_with_tool_calls: Sequence[_Entry] | None = None
    scrubbed_transcript_with_tool_calls: Sequence[_Entry] | None = None
    transcript_object: Sequence[_Entry] | None = None

    def transcript(self) -> Transcript:
        transcript = Transcript()
        fullest = self.transcript_with_tool_calls or self.scrubbed_transcript_with_tool_calls
        for entry in fullest or self.transcript_object or ():
            match entry.role:
                case "user" if not entry.is_backchannel:
                    transcript.say("caller", entry.content)
                # Whoever takes a transfer may ask for a PIN, and redaction must see the question.
                case "agent" | "transfer_target" if not entry.is_backchannel:
                    transcript.say("agent", entry.content)
                case "dtmf":
                    transcript.press(entry.digit)
                case "tool_call_invocation":
                    transcript.call_tool(
                        entry.tool_call_id, entry.name, entry.arguments, builtin=entry.is_builtin
                    )
                case "tool_call_result":
                    flag = entry.successful
                    transcript.answer_tool(entry.tool_call_id, entry.content, succeeded=flag)
        return transcript


class _Ended(Payload):
    call: _EndedCall


class _Function(Payload):
    name: str
    call: _Call
    args: JsonValue = None


class RetellOverrides(BaseModel):
    dynamic_variables: dict[str, str]
    metadata: dict[str, str] | None


class RetellInbound(BaseModel):
    call_inbound: RetellOverrides


@router.post(
    "",
    response_model_exclude_none=True,
    openapi_extra=documented_body("An inbound request or a call event, as Retell sends it."),
)
async def retell_event(delivery: FromRetell) -> RetellInbound | Acknowledgement:
    """Takes `call_inbound`, `call_ended` and `call_analyzed`, and ignores the rest."""
    match read_as(_Event, delivery.document).event:
        case "call_inbound":
            return await _answer(delivery)
        case "call_ended" | "call_analyzed":
            ended = read_as(_Ended, delivery.document).call
            return await delivery.store(ended.call(delivery), ended.transcript())
    return delivery.ignore()


@router.post(
    "/tools",
    response_model_exclude_none=True,
    openapi_extra=documented_body("A custom function's `name`, `call` and `args`."),
)
async def retell_tool(delivery: FromRetell) -> ToolAnswer:
    """Recall, record consent, forget, or verify the caller by a one-time code."""
    function = read_as(_Function, delivery.document)
    return await use_tool(delivery, function.call.call(delivery), function.name, function.args)


async def _answer(delivery: FromRetell) -> RetellInbound:
    inbound = read_as(_Inbound, delivery.document)
    call_id = inbound.call_id or _signed_id(delivery, new_id(), inbound.number)
    call = PlatformCall(id=call_id, phone=inbound.number, agent_id=inbound.agent_id)
    overrides = RetellOverrides(
        dynamic_variables=await delivery.greet(call),
        metadata=None if inbound.call_id else {_JOIN: call_id},
    )
    return RetellInbound(call_inbound=overrides)


def _signed_id(delivery: FromRetell, nonce: str, number: str | None) -> str:
    access = service_of(delivery.request).access
    return f"{nonce}.{access.signature(delivery.actor.tenant, _JOIN, nonce, number or '')}"
