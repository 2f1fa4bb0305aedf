"""Vapi, which sends every kind of message to one server URL."""

from collections.abc import Sequence
from typing import Annotated, Self

from fastapi import APIRouter, Depends, Query
from pydantic import AliasChoices, AliasPath, BaseModel, Field, JsonValue

from callmemory.errors import InvalidError
from callmemory.tenants.policy import VapiPolicy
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

router = APIRouter(prefix="/vapi/{tenant}")
_AUTHENTICATOR = Authenticator[VapiPolicy](
    "vapi", lambda platforms: platforms.vapi, signatures.vapi
)

_PHONE_CALLS = {"inboundPhoneCall", "outboundPhoneCall", None}
_KEYPAD = "User's Keypad Entry:"
_MOST_TOOL_CALLS = 20


def _at(*paths: str) -> AliasChoices:
    """The first of these places in the envelope's `message` that is there."""
    return AliasChoices(*(AliasPath("message", *path.split(".")) for path in paths))


class _Event(Payload):
    type: str = Field(validation_alias=_at("type"))


class _Call(Payload):
    id: MaybeId = Field(None, validation_alias=_at("call.id"))
    type: MaybeId = Field(None, validation_alias=_at("call.type"))
    assistant_id: MaybeId = Field(None, validation_alias=_at("call.assistantId", "assistant.id"))
    number: MaybePhone = Field(
        None, validation_alias=_at("call.customer.number", "customer.number")
    )
    sip_uri: MaybePhone = Field(
        None, validation_alias=_at("call.customer.sipUri", "customer.sipUri")
    )
    started_at: MaybeMoment = Field(None, validation_alias=_at("startedAt", "call.startedAt"))

    def call(self) -> PlatformCall:
        if self.id is None:
            raise InvalidError("no_call", "The message names no call.", field="message.call.id")
        # A browser can say what it likes about the customer of a web call.
        phone = (self.number or self.sip_uri) if self.type in _PHONE_CALLS else None
        return PlatformCall(
            id=self.id, phone=phone, agent_id=self.assistant_id, started_at=self.started_at
        )


class _ToolCall(Payload):
    """Vapi's specification nests these under `function`, and its guides do not."""

    id: str | None = None
    name: str | None = Field(
        None, validation_alias=AliasChoices(AliasPath("function", "name"), "name")
    )
    arguments: JsonValue = Field(
        None,
        validation_alias=AliasChoices(
            AliasPath("function", "arguments"), "arguments", "parameters"
        ),
    )


class _ToolCalls(_Call):
    tool_calls: Sequence[_ToolCall] = Field(
        validation_alias=_at("toolCallList"), max_length=_MOST_TOOL_CALLS
    )


class _Entry(Payload):
    role: str | None = None
    message: str | None = None
    tool_calls: Sequence[_ToolCall] | None = Field(None, validation_alias="toolCalls")
    tool_call_id: str | None = Field(None, validation_alias="toolCallId")
    result: JsonValue = None
    error: JsonValue = None


class _Report(_Call):
    entries: Sequence[_Entry] | None = Field(
        None, validation_alias=_at("artifact.messages", "messages")
    )

    def transcript(self) -> Transcript:
        transcript = Transcript()
        for entry in self.entries or ():
            if entry.tool_call_id:
                flag = False if entry.error else None
                outcome = entry.error or entry.result
                transcript.answer_tool(entry.tool_call_id, outcome, succeeded=flag)
            elif entry.role == "user" and entry.message and entry.message.startswith(_KEYPAD):
                transcript.press(entry.message.removeprefix(_KEYPAD).strip())
            elif entry.role == "user":
                transcript.say("caller", entry.message)
            elif entry.role in {"bot", "assistant"}:
                transcript.say("agent", entry.message)
            for tool in entry.tool_calls or ():
                transcript.call_tool(tool.id, tool.name, tool.arguments)
        return transcript


class VapiOverrides(BaseModel):
    variable_values: dict[str, str] = Field(serialization_alias="variableValues")


class VapiAssistant(BaseModel):
    assistant_id: str = Field(serialization_alias="assistantId")
    overrides: VapiOverrides = Field(serialization_alias="assistantOverrides")


class VapiResult(BaseModel):
    name: str | None
    tool_call_id: str | None = Field(serialization_alias="toolCallId")
    result: str | None = None
    error: str | None = None

    @classmethod
    def of(cls, tool: _ToolCall, answer: ToolAnswer) -> Self:
        if not answer.ok:
            return cls(name=tool.name, tool_call_id=tool.id, error=answer.message)
        # Vapi takes a string of one line.
        result = answer.model_dump_json(exclude_none=True)
        return cls(name=tool.name, tool_call_id=tool.id, result=result)


class VapiResults(BaseModel):
    results: list[VapiResult]


@router.post(
    "",
    response_model_exclude_none=True,
    openapi_extra=documented_body("A server message, as Vapi sends it."),
)
async def vapi_message(
    delivery: Annotated[Delivery[VapiPolicy], Depends(_AUTHENTICATOR)],
    assistant_id: Annotated[
        fields.Id | None, Query(description="In place of the policy's.")
    ] = None,
) -> VapiAssistant | VapiResults | Acknowledgement:
    """Takes `assistant-request`, `tool-calls` and `end-of-call-report`, and ignores the rest."""
    match read_as(_Event, delivery.document).type:
        case "assistant-request":
            return await _assistant(delivery, assistant_id or delivery.settings.assistant_id)
        case "tool-calls":
            return await _results(delivery)
        case "end-of-call-report":
            report = read_as(_Report, delivery.document)
            return await delivery.store(report.call(), report.transcript())
    return delivery.ignore()


async def _assistant(delivery: Delivery[VapiPolicy], assistant_id: str | None) -> VapiAssistant:
    if assistant_id is None:
        message = "Set platforms.vapi.assistant_id in the policy, or assistant_id in the URL."
        raise InvalidError("no_assistant", message, field="assistant_id")
    ringing = read_as(_Call, delivery.document).model_copy(update={"assistant_id": assistant_id})
    variables = await delivery.greet(ringing.call() if ringing.id else None)
    return VapiAssistant(
        assistant_id=assistant_id, overrides=VapiOverrides(variable_values=variables)
    )


async def _results(delivery: Delivery[VapiPolicy]) -> VapiResults:
    asked = read_as(_ToolCalls, delivery.document)
    results = []
    for tool in asked.tool_calls:
        answer = await use_tool(delivery, asked.call(), tool.name, decoded(tool.arguments))
        results.append(VapiResult.of(tool, answer))
    return VapiResults(results=results)
