"""The three platforms' side of the wire, behind one interface."""

import hmac
import json
import time
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from retell.lib.webhook_auth import symmetric

from tests.support.stack import unique

EXAMPLES = Path(__file__).parents[2] / "examples" / "webhooks"
POLICY = yaml.safe_load((EXAMPLES / "policy.yaml").read_text())
OUR_NUMBER = "+14155550100"


@dataclass
class PhoneCall:
    number: str = "+14155552671"
    direction: str = "inbound"
    id: str = field(default_factory=unique)
    started: int = field(default_factory=lambda: int(time.time()))


def hmac_hex(secret, message):
    return hmac.digest(secret.encode(), message, "sha256").hex()


def as_text(payload):
    return payload if isinstance(payload, str) else json.dumps(payload)


class Platform:
    """Turns are given as the native API has them; a keypad's and a tool's too."""

    name: str

    def __init__(self, api, http):
        self.api, self.http = api, http
        self.url = f"{api.url}/v1/webhooks/{self.name}/{api.tenant}"
        self.secret = POLICY["platforms"][self.name]["secret"]

    async def post(self, document, path="", headers=None):
        body = document if isinstance(document, bytes) else json.dumps(document).encode()
        headers = self.signed(body, path) | (headers or {})
        return await self.http.post(self.url + path, content=body, headers=headers)

    async def send(self, document, path="", headers=None):
        response = await self.post(document, path, headers)
        assert response.status_code == 200, response.text
        return response.json()

    def call_id(self, call):
        return f"{self.name}-{call.id}"

    async def hang_up(self, call, *turns):
        """Gives the call's state once it is consolidated."""
        stored = await self.send(self.report(call, *turns))
        return await self.api.settled(stored["call_id"])

    async def verify(self, call, user):
        identity = {"user_id": user, "method": "ivr_pin"}
        await self.api.post(f"/v1/calls/{self.call_id(call)}/verify", {"identity": identity})


class Vapi(Platform):
    name = "vapi"

    def signed(self, body, path="", age=0):
        stamp = str(int((time.time() - age) * 1000))
        signature = hmac_hex(self.secret, f"{stamp}.".encode() + body)
        return {"x-timestamp": stamp, "x-signature": signature}

    def message(self, kind, call, **more):
        about = {"id": call.id, "type": f"{call.direction}PhoneCall"}
        numbers = {"customer": {"number": call.number}, "phoneNumber": {"number": OUR_NUMBER}}
        return {"message": {"type": kind, "call": about, **numbers, **more}}

    def ringing(self, call):
        return self.message("assistant-request", call), ""

    async def ring(self, call):
        return (await self.send(*self.ringing(call)))["assistantOverrides"]["variableValues"]

    def tool_request(self, call, name, arguments):
        asked = {"id": "t1", "function": {"name": name, "arguments": json.dumps(arguments)}}
        return self.message("tool-calls", call, toolCallList=[asked]), ""

    async def use(self, call, name, **arguments):
        (answer,) = (await self.send(*self.tool_request(call, name, arguments)))["results"]
        assert answer["toolCallId"] == "t1"
        if "error" in answer:
            return {"ok": False, "message": answer["error"]}
        return json.loads(answer["result"])

    def entries(self, turn):
        if turn["role"] != "tool":
            text = f"User's Keypad Entry: {turn['text']}" if turn.get("keypad") else turn["text"]
            return [{"role": "user" if turn["role"] == "caller" else "bot", "message": text}]
        request, function = (
            unique(),
            {"name": turn["name"], "arguments": as_text(turn["arguments"])},
        )
        outcome = {"result" if turn["status"] == "ok" else "error": as_text(turn["result"])}
        return [
            {"role": "tool_calls", "toolCalls": [{"id": request, "function": function}]},
            {"role": "tool_call_result", "toolCallId": request, "name": turn["name"], **outcome},
        ]

    def report(self, call, *turns, extra=()):
        messages = [*(entry for turn in turns for entry in self.entries(turn)), *extra]
        started = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(call.started))
        artifact = {"messages": messages}
        return self.message("end-of-call-report", call, startedAt=started, artifact=artifact)


class Retell(Platform):
    name = "retell"

    def signed(self, body, path="", age=0):
        stamp = int((time.time() - age) * 1000)
        return {"x-retell-signature": symmetric["sign"](body.decode(), self.secret, stamp)}

    def about(self, call):
        numbers = [call.number, OUR_NUMBER][:: 1 if call.direction == "inbound" else -1]
        return {
            "call_id": call.id,
            "call_type": "phone_call",
            "direction": call.direction,
            "from_number": numbers[0],
            "to_number": numbers[1],
            "start_timestamp": call.started * 1000,
        }

    def ringing(self, call):
        inbound = {"call_id": call.id, "from_number": call.number, "to_number": OUR_NUMBER}
        return {"event": "call_inbound", "call_inbound": inbound}, ""

    async def ring(self, call):
        return (await self.send(*self.ringing(call)))["call_inbound"]["dynamic_variables"]

    def tool_request(self, call, name, arguments):
        return {"name": name, "call": self.about(call), "args": arguments}, "/tools"

    async def use(self, call, name, **arguments):
        return await self.send(*self.tool_request(call, name, arguments))

    def entries(self, turn):
        if turn.get("keypad"):
            return [{"role": "dtmf", "digit": digit} for digit in turn["text"]]
        if turn["role"] != "tool":
            role = "user" if turn["role"] == "caller" else "agent"
            return [{"role": role, "content": turn["text"], "words": []}]
        request = {"tool_call_id": unique()}
        asked = {"name": turn["name"], "arguments": as_text(turn["arguments"])}
        answer = {"content": as_text(turn["result"]), "successful": turn["status"] == "ok"}
        return [
            {"role": "tool_call_invocation", **request, **asked},
            {"role": "tool_call_result", **request, **answer},
        ]

    def report(self, call, *turns, extra=()):
        entries = [*(entry for turn in turns for entry in self.entries(turn)), *extra]
        ended = {**self.about(call), "transcript_with_tool_calls": entries}
        return {"event": "call_ended", "call": ended}


class ElevenLabs(Platform):
    name = "elevenlabs"

    def signed(self, body, path="", age=0):
        if path:
            return {"authorization": f"Bearer {POLICY['platforms'][self.name]['header_secret']}"}
        stamp = int(time.time() - age)
        digest = hmac_hex(self.secret, f"{stamp}.".encode() + body)
        return {"elevenlabs-signature": f"t={stamp},v0={digest}"}

    def ringing(self, call):
        ringing = {"caller_id": call.number, "called_number": OUR_NUMBER, "call_sid": call.id}
        return ringing, "/initiation"

    async def ring(self, call):
        return (await self.send(*self.ringing(call)))["dynamic_variables"]

    def tool_request(self, call, name, arguments):
        headers = {"x-conversation-id": f"conv_{call.id}", "x-call-sid": call.id}
        return arguments, f"/tools/{name}", headers

    async def use(self, call, name, **arguments):
        return await self.send(*self.tool_request(call, name, arguments))

    def entries(self, turn):
        if turn["role"] != "tool":
            role = "user" if turn["role"] == "caller" else "agent"
            medium = "dtmf" if turn.get("keypad") else "audio"
            return [{"role": role, "message": turn["text"], "source_medium": medium}]
        request = {"request_id": unique(), "tool_name": turn["name"], "tool_has_been_called": True}
        asked = {**request, "params_as_json": as_text(turn["arguments"])}
        answer = {"result_value": as_text(turn["result"]), "is_error": turn["status"] != "ok"}
        return [
            {"role": "agent", "message": None, "tool_calls": [asked]},
            {"role": "agent", "message": None, "tool_results": [request | answer]},
        ]

    def report(self, call, *turns, extra=()):
        phone = {
            "direction": call.direction,
            "external_number": call.number,
            "agent_number": OUR_NUMBER,
            "call_sid": call.id,
        }
        data = {
            "conversation_id": f"conv_{call.id}",
            "metadata": {"start_time_unix_secs": call.started, "phone_call": phone},
            "transcript": [*(entry for turn in turns for entry in self.entries(turn)), *extra],
        }
        return {"type": "post_call_transcription", "data": data}


PLATFORMS = (Vapi, Retell, ElevenLabs)
