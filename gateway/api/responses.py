"""The bodies of responses."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field, JsonValue

from callmemory.calls.call import Call, CallerStatus, CallStatus, Decision
from callmemory.calls.consent import Consent
from callmemory.extraction.port import Action, Usage
from callmemory.memories.cache import due_at
from callmemory.memories.memory import Evidence, Kind, Memory
from callmemory.profiles.export import CallView
from callmemory.recall import retrieval as recall
from callmemory.search.port import Hit
from callmemory.tenants.policy import Policy


class _Item(BaseModel):
    id: str
    text: str
    kind: Kind
    source: str = Field(description="The channel on which it was last confirmed, or `api`.")
    confirmed_at: datetime
    metadata: dict[str, JsonValue]


def _item_fields(memory: Memory) -> dict[str, object]:
    shared = {
        name: getattr(memory, name) for name in ("id", "text", "kind", "confirmed_at", "metadata")
    }
    return {**shared, "source": memory.evidence[-1].source}


class RecalledItem(_Item):
    score: float | None = Field(description="Comparable within one answer. Null without a query.")

    @classmethod
    def of(cls, hit: Hit) -> Self:
        return cls.model_validate({**_item_fields(hit.memory), "score": hit.score})


class Source(BaseModel):
    said_at: datetime
    source: str
    confirmed_by: Literal["caller", "system"]
    quote: str
    call_id: str | None
    turns: Sequence[int]
    agent_id: str | None

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        return cls.model_validate(evidence, from_attributes=True)


class EarlierValue(BaseModel):
    text: str
    said_at: datetime
    ended_at: datetime
    reason: Literal["updated", "replaced", "corrected"]
    evidence: Sequence[Source]


class StoredItem(_Item):
    said_at: datetime
    expires_at: datetime = Field(description="Its own expiry or the end of its retention.")
    evidence: Sequence[Source]
    revisions: Sequence[EarlierValue]
    retired_by: Source | None

    @classmethod
    def of(cls, memory: Memory, policy: Policy) -> Self:
        history = {
            name: getattr(memory, name)
            for name in ("said_at", "evidence", "revisions", "retired_by")
        }
        due = due_at(memory, policy.retention_days)
        return cls.model_validate(
            {**_item_fields(memory), **history, "expires_at": due}, from_attributes=True
        )


class Context(BaseModel):
    text: str = Field(description="The block for the agent's prompt. Empty if there is nothing.")
    tokens: int
    degraded: bool = Field(description="A dependency was down or late, so there may be more.")
    memories: Sequence[RecalledItem]
    summaries: Sequence[RecalledItem]

    @classmethod
    def of(cls, context: recall.Context) -> Self:
        return cls(
            text=context.block.text,
            tokens=context.block.tokens,
            degraded=context.degraded,
            memories=[RecalledItem.of(hit) for hit in context.memories],
            summaries=[RecalledItem.of(hit) for hit in context.summaries],
        )


class Caller(BaseModel):
    status: CallerStatus
    guest_token: str | None = None
    refusal: str | None = Field(None, description="Why the identity was not accepted.")

    @classmethod
    def of(cls, call: Call) -> Self:
        if call.details is None:
            return cls(status=call.caller)
        return cls(
            status=call.caller, guest_token=call.details.guest_token, refusal=call.details.refusal
        )


def disclosure(call: Call, policy: Policy) -> str:
    rule = policy.consent.rule_for(call.details.jurisdiction if call.details else None)
    return rule.disclosure or (call.consent if call.profile_id else Consent()).disclosure


class Verified(BaseModel):
    caller: Caller
    context: Context
    consent: Consent
    disclosure: str = Field(description="What the agent should tell the caller.")

    @classmethod
    def of(cls, call: Call, context: recall.Context, policy: Policy, **more: str) -> Self:
        told = disclosure(call, policy)
        return cls(
            caller=Caller.of(call),
            context=Context.of(context),
            consent=call.consent,
            disclosure=told,
            **more,
        )


class Started(Verified):
    call_id: str
    call_token: str = Field(description="Reaches only this call's turns, recall and end.")


class TurnsAdded(BaseModel):
    added: int = Field(description="Repeats, partial utterances and empty turns are not counted.")


class Accepted(BaseModel):
    call_id: str
    status: CallStatus


class Imported(Accepted):
    changed: bool = Field(description="False if this very call had been taken before.")
    erased: bool = Field(description="A deletion covers the call, so nothing of it is kept.")
    caller: Caller
    consent: Consent


class ConsentChanged(BaseModel):
    caller: Caller
    consent: Consent
    deletion_id: str | None


class AudioStored(BaseModel):
    size: int
    content_type: str


class Outcome(BaseModel):
    action: Action
    text: str
    reason: str
    memory_id: str | None


def outcomes(decisions: Sequence[Decision], *actions: Action) -> list[Outcome]:
    return [
        Outcome.model_validate(d, from_attributes=True) for d in decisions if d.action in actions
    ]


class CallState(Accepted):
    caller: Caller
    consent: Consent
    started_at: datetime
    ended_at: datetime | None
    failure: str | None = Field(description="Why consolidation failed. It can be retried.")
    erased: bool
    added: Sequence[Outcome]
    confirmed: Sequence[Outcome]
    updated: Sequence[Outcome] = Field(description="Updated, replaced or retired.")
    discarded: Sequence[Outcome]
    usage: Usage
    workflow_id: str

    @classmethod
    def of(cls, call_id: str, view: CallView, workflow_id: str) -> Self:
        call = view.call
        return cls(
            call_id=call_id,
            status=call.status,
            caller=Caller.of(call),
            consent=call.consent,
            started_at=call.started_at,
            ended_at=call.ended_at,
            failure=call.failure if call.status is CallStatus.FAILED else None,
            erased=call.details is None,
            added=outcomes(view.decisions, Action.ADD),
            confirmed=outcomes(view.decisions, Action.CONFIRM),
            updated=outcomes(
                view.decisions, Action.UPDATE, Action.REPLACE, Action.RETIRE, Action.CLOSE
            ),
            discarded=outcomes(view.decisions, Action.DISCARD),
            usage=view.usage,
            workflow_id=workflow_id,
        )


class MemoryPage(BaseModel):
    memories: Sequence[StoredItem]
    next: str | None = Field(None, description="Pass it as `cursor` for the next page.")


class MemoriesAdded(BaseModel):
    memories: Sequence[StoredItem] = Field(description="Those that now hold what was sent.")
    discarded: Sequence[Outcome]


class Hold(BaseModel):
    held: bool


class AuditEntry(BaseModel):
    number: int
    at: datetime
    actor: str
    action: str
    subject: str | None = Field(description="A profile_id.")
    target: str | None
    hash: str


class AuditPage(BaseModel):
    entries: Sequence[AuditEntry]
