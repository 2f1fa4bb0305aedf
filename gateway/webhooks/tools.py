"""The tools of a platform's agent. The platform names the call; the model gives only arguments."""

import logging
from abc import abstractmethod
from collections.abc import Awaitable
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, JsonValue

from callmemory import limits
from callmemory.calls.call import Call, CallerStatus, Credential, call_ended
from callmemory.calls.consent import Answers
from callmemory.errors import CallMemoryError, InvalidError, RetryableError
from callmemory.recall.retrieval import Context
from gateway.api import fields
from gateway.api.requests import CallRecall
from gateway.api.responses import disclosure
from gateway.auth import Asker, service_of
from gateway.problems import faults_of
from gateway.webhooks.delivery import Delivery
from gateway.webhooks.payloads import Payload, PlatformCall, read_as
from gateway.webhooks.transcript import TOOL_PREFIX

logger = logging.getLogger(__name__)


_BEING_DELETED = "It is being deleted. Do not use it again in this call."
_NOT_FOUND = "Nothing stored matched, so do not say that anything was deleted. Do not bring it up."
_OWN_PART = "The speaker is not the account holder, so the rest of the account stays."
_ASK_WHICH = (
    "The candidates are still remembered. If the caller may have meant one, ask them, and on a yes "
    "use this tool again with its id in memory_ids."
)


class Candidate(BaseModel):
    id: str
    text: str


class ToolAnswer(BaseModel):
    """A refusal is an answer too, so that the agent can tell the caller why."""

    ok: bool
    message: str = Field(description="For the model to read.")
    caller_memory: str | None = None
    matched: bool | None = None
    candidates: list[Candidate] | None = None


class Tool(Payload):
    """Its fields are its arguments."""

    @abstractmethod
    async def run(self, asker: Asker, call: Call) -> ToolAnswer: ...


class Recall(Tool):
    query: fields.QueryText | None = None

    async def run(self, asker: Asker, call: Call) -> ToolAnswer:
        if call.details is None:
            raise call_ended()
        ask = CallRecall(query=self.query).ask(asker.service.settings)
        return _with_memory(call, await asker.service.recall.in_call(asker.actor, call.ref, ask))


class RecordConsent(Tool):
    memory: bool | None = None
    transcript: bool | None = None

    async def run(self, asker: Asker, call: Call) -> ToolAnswer:
        answers = Answers(**self.model_dump())
        if not answers.given:
            raise InvalidError("no_answer", "Give memory or transcript, as true or false.")
        call, _ = await asker.service.consents.change(asker.actor, call.ref, answers)
        if call.profile_id is None:
            return ToolAnswer(ok=True, message="Noted. Nothing is kept until they are verified.")
        return ToolAnswer(ok=True, message=f"Noted. {call.consent.disclosure}")


class Forget(Tool):
    about: fields.QueryText | None = None
    memory_ids: list[fields.Id] | None = Field(None, max_length=limits.RECALL_ITEMS)
    everything: bool | None = None
    other_speaker: str | None = Field(None, max_length=200)
    """A platform sends no turns until the end, so only its agent has heard who is speaking."""

    async def run(self, asker: Asker, call: Call) -> ToolAnswer:
        if bool(self.about or self.memory_ids) == bool(self.everything):
            raise InvalidError(
                "vague_topic", "Give either about or memory_ids, or everything as true."
            )
        matched, candidates, is_holder = True, [], True
        if not self.everything:
            forgetting = asker.service.forgetting
            deletion = await forgetting.forget(
                asker.actor, call.ref, self.about or None, memory_ids=self.memory_ids or ()
            )
            matched = deletion.matched
            candidates = await forgetting.candidates(asker.actor, call.ref, deletion)
        else:
            call.require_live(or_idle=True)
            nothing = Answers(memory=False, transcript=False, audio=False)
            *_, is_holder = await asker.service.consents.refuse_for_speaker(
                asker.actor, call.ref, nothing, self.other_speaker
            )
        message = _BEING_DELETED if matched else _NOT_FOUND
        if not is_holder:
            message += f" {_OWN_PART}"
        if candidates:
            message += f" {_ASK_WHICH}"
        if call.caller is not CallerStatus.VERIFIED:
            message += " What an account holds is untouched, since the caller is not verified."
        offered = [Candidate(id=memory.id, text=memory.text) for memory in candidates]
        return ToolAnswer(ok=True, message=message, matched=matched, candidates=offered or None)


class SendCode(Tool):
    user_id: fields.Id
    """Only a claim. The code goes to the number on file, not to the one that is calling."""

    async def run(self, asker: Asker, call: Call) -> ToolAnswer:
        await asker.service.codes.send(asker.actor.tenant, call, self.user_id.strip())
        message = "If there is such an account, a code is on its way. Ask the caller for it."
        return ToolAnswer(ok=True, message=message)


class CheckCode(Tool):
    code: str = Field(min_length=1, max_length=32)

    async def run(self, asker: Asker, call: Call) -> ToolAnswer:
        greeting = await asker.service.greetings.verify(
            asker.actor.tenant, call.ref, Credential(code=self.code)
        )
        told = disclosure(greeting.call, asker.actor.tenant.policy)
        return _with_memory(greeting.call, greeting.context, f"Their disclosure is: {told}")


TOOLS: dict[str, type[Tool]] = {
    f"{TOOL_PREFIX}recall": Recall,
    f"{TOOL_PREFIX}record_consent": RecordConsent,
    f"{TOOL_PREFIX}forget": Forget,
    f"{TOOL_PREFIX}send_code": SendCode,
    f"{TOOL_PREFIX}check_code": CheckCode,
}


async def use_tool(
    delivery: Delivery[Any], call: PlatformCall, name: str | None, arguments: JsonValue
) -> ToolAnswer:
    if name not in TOOLS:
        return ToolAnswer(ok=False, message=f"No such tool. There are {', '.join(TOOLS)}.")

    async def use() -> ToolAnswer:
        tool = read_as(TOOLS[name], arguments or {})
        found = await delivery.find(call)
        return await tool.run(Asker(delivery.actor, service_of(delivery.request)), found)

    return await answer_of(use())


async def answer_of(use: Awaitable[ToolAnswer]) -> ToolAnswer:
    try:
        return await use
    except RequestValidationError as error:
        faults = "; ".join(f"{fault.field}: {fault.detail}" for fault in faults_of(error))
        return ToolAnswer(ok=False, message=faults)
    except CallMemoryError as error:
        if isinstance(error, RetryableError):
            logger.warning("A platform's tool failed", exc_info=error)
        return ToolAnswer(ok=False, message=str(error))


def _with_memory(call: Call, context: Context, *more: str) -> ToolAnswer:
    said = [f"The caller is {'' if call.caller is CallerStatus.VERIFIED else 'not '}verified."]
    if context.degraded:
        said.append("Memory was slow to answer, so there may be more.")
    elif not context.block.text:
        said.append("Nothing was found in memory.")
    return ToolAnswer(ok=True, message=" ".join([*said, *more]), caller_memory=context.block.text)
