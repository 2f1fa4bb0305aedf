"""The bodies of responses."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from operator import not_
from typing import Literal, Self

from pydantic import BaseModel, Field, JsonValue

from callmemory.calls.call import Call, CallerStatus, CallStatus, Decision
from callmemory.calls.consent import Consent
from callmemory.extraction.port import Action, Usage
from callmemory.memories.cache import due_at
from callmemory.memories.memory import MATTERS, Evidence, Kind, Memory, Statement, Status
from callmemory.profiles.export import CallView
from callmemory.profiles.lists import CallEntry
from callmemory.profiles.situation import FieldValue, Situation
from callmemory.recall import retrieval as recall
from callmemory.search.port import Hit
from callmemory.tenants.policy import Policy
from callmemory.values import now


class _State(BaseModel):
    status: Literal["open", "closed", "passed"] | None = Field(
        description="Null for what is neither an issue nor a commitment, and is not over."
    )
    starts_at: datetime | None
    passes_at: datetime | None = Field(description="When it is over by itself, as a booking is.")
    due_at: datetime | None
    field: str | None
    value: str | None
    key: str | None
    about: str | None = Field(description="Whose fact it is. Null for the account holder.")


def _state_fields(statement: Statement) -> dict[str, object]:
    status = "open" if statement.kind in MATTERS else None
    if statement.is_over(now()):
        status = "closed" if statement.status is Status.CLOSED else "passed"
    return {name: getattr(statement, name) for name in _State.model_fields} | {"status": status}


class _Item(_State):
    id: str
    text: str
    kind: Kind
    source: str = Field(description="The channel on which it was last confirmed, or `api`.")
    confirmed_at: datetime
    metadata: dict[str, JsonValue]
    pinned: bool
    overdue: bool


def _item_fields(memory: Memory) -> dict[str, object]:
    shared = ("id", "text", "kind", "confirmed_at", "metadata", "pinned")
    return {
        **{name: getattr(memory, name) for name in shared},
        **_state_fields(memory),
        "source": memory.evidence[-1].source,
        "overdue": memory.is_overdue(now()),
    }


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
    passing: bool = Field(
        default=False,
        exclude_if=not_,
        description="Given if it seemed to be of that day only, and so fades from the brief.",
    )

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        return cls.model_validate(evidence, from_attributes=True)


class EarlierValue(_State):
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
    version: str = Field(description="Send it as If-Match to change the memory only as it is now.")

    @classmethod
    def of(cls, memory: Memory, policy: Policy) -> Self:
        history = {
            name: getattr(memory, name) for name in ("said_at", "evidence", "retired_by", "version")
        }
        history["revisions"] = [
            {**dict(old), **_state_fields(old), "said_at": old.said_at} for old in memory.revisions
        ]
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
    call_token: str = Field(description="Reaches only this call's turns, recall, end and MCP.")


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
    scope: Literal["call", "user", "speaker"] = Field(
        description="As asked, except that the account holder's `speaker` is `user`."
    )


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


class CallOutline(BaseModel):
    user_id: str | None = Field(description="Only for the roles data and compliance.")
    summary: str | None = Field(description="Only for the roles data and compliance.")
    resolved: bool | None = Field(description="As the backend said when it ended the call.")
    metadata: Mapping[str, JsonValue]

    @staticmethod
    def of_entry(entry: CallEntry) -> "CallOutline":
        return CallOutline(
            user_id=entry.user_id,
            summary=entry.summary,
            resolved=entry.call.resolved,
            metadata=entry.metadata,
        )


class CallState(CallOutline, Accepted):
    caller: Caller
    consent: Consent
    started_at: datetime
    ended_at: datetime | None
    failure: str | None = Field(description="Why consolidation failed. It can be retried.")
    waiting_until: datetime | None = Field(
        description="Set if the failure is the model's provider's. Until then the call waits,"
        " redacted, and goes on by itself."
    )
    erased: bool
    added: Sequence[Outcome]
    confirmed: Sequence[Outcome]
    updated: Sequence[Outcome] = Field(description="Updated, replaced, retired or closed.")
    discarded: Sequence[Outcome]
    usage: Usage
    workflow_id: str

    @classmethod
    def of(cls, call_id: str, view: CallView, entry: CallEntry, workflow_id: str) -> Self:
        call = view.call
        return cls(
            **dict(CallOutline.of_entry(entry)),
            call_id=call_id,
            status=call.status,
            caller=Caller.of(call),
            consent=call.consent,
            started_at=call.started_at,
            ended_at=call.ended_at,
            failure=call.failure if call.status is CallStatus.FAILED else None,
            waiting_until=call.waiting_until,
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


class Person(BaseModel):
    about: str
    fields: dict[str, str]


class Profile(BaseModel):
    fields: dict[str, str] = Field(description="The account holder's, as they are today.")
    people: Sequence[Person] = Field(description="The others on the account.")
    open_items: Sequence[StoredItem] = Field(description="Issues and commitments, overdue first.")
    upcoming: Sequence[StoredItem] = Field(description="What has yet to start, such as a move.")
    pinned: Sequence[StoredItem]

    @classmethod
    def of(cls, situation: Situation, policy: Policy) -> Self:
        def values(fields: Mapping[str, FieldValue]) -> dict[str, str]:
            return {name: held.value for name, held in sorted(fields.items())}

        return cls(
            fields=values(situation.fields),
            people=[Person(about=who, fields=values(f)) for who, f in situation.people.items()],
            open_items=[StoredItem.of(memory, policy) for memory in situation.open_items],
            upcoming=[StoredItem.of(memory, policy) for memory in situation.upcoming],
            pinned=[StoredItem.of(memory, policy) for memory in situation.pinned],
        )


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
