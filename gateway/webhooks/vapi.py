"""Vapi, which sends every kind of message to one server URL."""

import re
from collections.abc import Collection, Iterator, Sequence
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
_BUILTIN_TOOL_TYPES = {"transferCall", "handoff", "endCall", "dtmf", "sms", "voicemail", "query"}
_DEFAULT_BUILTIN_NAME = re.compile("|".join([*_BUILTIN_TOOL_TYPES, "handoff_to_.+"]))


def _at(*paths: str) -> AliasChoices:
    """The first of these places in the envelope's `message` that is there."""
    return AliasChoices(*(AliasPath("message", *path.split(".")) for path in paths))


class _Event(Payload):
    type: str = Field(validation_alias=_at("type"))


class _Call(Payload):
    id: MaybeId = Field(None, validation_alias=_at("call.id"))
    type: MaybeId = Field(None, validation_alias=_at("call.type"))
    assistant_id: MaybeId = Field(None, validation_alias=_at("call.assistantId", "assistant.id"))
    squad_id: MaybeId = Field(None, validation_alias=_at("call.squadId"))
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
        agent_id = self.squad_id or self.assistant_id
        return PlatformCall(id=self.id, phone=phone, agent_id=agent_id, started_at=self.started_at)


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

    def transcript(self, builtin_names: Collection[str]) -> Transcript:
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
                name = tool.name or ""
                builtin = name in builtin_names or bool(_DEFAULT_BUILTIN_NAME.fullmatch(name))
                transcript.call_tool(tool.id, name, tool.arguments, builtin=builtin)
        return transcript


def _builtin_tool_names(part: JsonValue) -> Iterator[str]:
    """Every tool call has the type `function`. Only the assistants' settings give the real one."""
    match part:
        case {"type": str(kind), "function": {"name": str(name)}} if kind in _BUILTIN_TOOL_TYPES:
            yield name
        case dict() | list():
            for inner in part.values() if isinstance(part, dict) else part:
                yield from _builtin_tool_names(inner)


class VapiOverrides(BaseModel):
    variable_values: dict[str, str] = Field(serialization_alias="variableValues")


class VapiAssistant(BaseModel):
    assistant_id: str = Field(serialization_alias="assistantId")
    overrides: VapiOverrides = Field(serialization_alias="assistantOverrides")


class VapiSquadOverrides(VapiOverrides):
    artifact_plan: dict[str, bool] = Field(
        {"fullMessageHistoryEnabled": True}, serialization_alias="artifactPlan"
    )
    """Without it, the report lacks the turns that a hand-off left out of the model's context."""


class VapiSquad(BaseModel):
    squad_id: str = Field(serialization_alias="squadId")
    overrides: VapiSquadOverrides = Field(serialization_alias="squadOverrides")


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
    squad_id: Annotated[fields.Id | None, Query(description="In place of the policy's.")] = None,
) -> VapiAssistant | VapiSquad | VapiResults | Acknowledgement:
    """Takes `assistant-request`, `tool-calls` and `end-of-call-report`, and ignores the rest."""
    match read_as(_Event, delivery.document).type:
        case "assistant-request":
            if not (assistant_id or squad_id):
                assistant_id, squad_id = delivery.settings.assistant_id, delivery.settings.squad_id
            return await _answer(delivery, assistant_id, squad_id)
        case "tool-calls":
            return await _results(delivery)
        case "end-of-call-report":
            report = read_as(_Report, delivery.document)
            transcript = report.transcript(set(_builtin_tool_names(delivery.document)))
            return await delivery.store(report.call(), transcript)
    return delivery.ignore()


async def _answer(
    delivery: Delivery[VapiPolicy], assistant_id: str | None, squad_id: str | None
) -> VapiAssistant | VapiSquad:
    if squad_id and not assistant_id:
        overrides = VapiSquadOverrides(variable_values=await _greet(delivery, squad_id))
        return VapiSquad(squad_id=squad_id, overrides=overrides)
    if assistant_id and not squad_id:
        variables = VapiOverrides(variable_values=await _greet(delivery, assistant_id))
        return VapiAssistant(assistant_id=assistant_id, overrides=variables)
    message = "Set either assistant_id or squad_id, in the policy's platforms.vapi or in the URL."
    raise InvalidError("no_assistant", message, field="assistant_id")


async def _greet(delivery: Delivery[VapiPolicy], agent_id: str) -> dict[str, str]:
    ringing = read_as(_Call, delivery.document).model_copy(update={"assistant_id": agent_id})
    return await delivery.greet(ringing.call() if ringing.id else None)


async def _results(delivery: Delivery[VapiPolicy]) -> VapiResults:
    asked = read_as(_ToolCalls, delivery.document)
    results = []
    for tool in asked.tool_calls:
        answer = await use_tool(delivery, asked.call(), tool.name, decoded(tool.arguments))
        results.append(VapiResult.of(tool, answer))
    return VapiResults(results=results)
