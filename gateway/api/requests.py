"""The bodies of requests, and their meaning in the core's terms."""

from datetime import time
from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, StrictBool, TypeAdapter, model_validator

from callmemory import limits
from callmemory.background import in_thread_if
from callmemory.calls.call import Arrival, Budget, Credential, Opening
from callmemory.calls.consent import Answers
from callmemory.calls.conversation import MANY_TURNS, Speech, ToolUse, Turn
from callmemory.calls.turn_buffer import NewTurn
from callmemory.errors import InvalidError
from callmemory.memories.memory import Kind
from callmemory.recall.retrieval import RecallRequest, deadline_in
from callmemory.redaction import redact_text
from callmemory.search.port import Filter
from callmemory.settings import Settings
from callmemory.tenants.policy import Jurisdiction, Policy
from callmemory.tenants.tenant import Grant
from gateway.api import fields
from gateway.api.fields import Body


class Identity(Body):
    """`user_id` with `method`, or a JWT as `token`, or in mid-call a one-time `code`."""

    user_id: fields.Id | None = None
    method: fields.Id | None = None
    token: str | None = Field(None, min_length=1, max_length=16_384)
    code: str | None = Field(None, min_length=1, max_length=32)

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if set(self.model_dump(exclude_none=True)) not in (
            {"user_id", "method"},
            {"token"},
            {"code"},
        ):
            raise ValueError("give user_id with method, or token, or code")
        return self

    def credential(self) -> Credential:
        return Credential(**self.model_dump())


class SpeechTurn(Body):
    id: fields.Id | None = None
    role: Literal["caller", "agent"]
    text: fields.TurnText
    final: StrictBool = Field(True, description="A partial utterance is dropped.")
    keypad: StrictBool = Field(False, description="The text is keys that the caller pressed.")
    heard: fields.TurnText | None = Field(
        None,
        description="What was said before an interruption. It cuts an earlier turn of this id too.",
    )


class ToolTurn(Body):
    id: fields.Id | None = None
    role: Literal["tool"]
    name: fields.Id
    status: Literal["ok", "error"]
    arguments: fields.ToolPayload = None
    result: fields.ToolPayload = None
    builtin: StrictBool = Field(
        False, description="The voice platform's own tool, such as a hand-off. It is no evidence."
    )


Turns = Annotated[
    list[Annotated[SpeechTurn | ToolTurn, Field(discriminator="role")]],
    Field(max_length=limits.TURNS_PER_CALL),
]


async def new_turns(turns: Turns, idempotency_key: str | None = None) -> list[NewTurn]:
    return await in_thread_if(len(turns) > MANY_TURNS, lambda: _kept(turns, idempotency_key))


def turns_in(document: JsonValue) -> list[Turn]:
    """Those of a request's `turns` that would be stored."""
    return [new.turn for new in _kept(TypeAdapter(Turns).validate_python(document), None)]


def _kept(turns: Turns, idempotency_key: str | None) -> list[NewTurn]:
    kept = []
    for position, turn in enumerate(turns):
        turn_id = turn.id or (idempotency_key and f"{idempotency_key}\n{position}")
        by_key = turn_id != turn.id
        if isinstance(turn, ToolTurn):
            use = ToolUse(**turn.model_dump(exclude={"id"}))
            kept.append(NewTurn(use, turn_id, named_by_request=by_key))
        elif turn.final and turn.text.strip():
            text = turn.text if turn.heard is None else turn.heard
            speech = Speech(role=turn.role, text=text, keypad=turn.keypad)
            is_cut = turn.heard is not None
            kept.append(NewTurn(speech, turn_id, cuts_earlier=is_cut, named_by_request=by_key))
    return kept


class _Sized(Body):
    limit: fields.Limit | None = Field(
        None,
        description="Most items in the context: by default 10 in a greeting, and 6 in a recall.",
    )
    token_budget: fields.TokenBudget | None = Field(None, description="300 by default.")
    deadline_ms: fields.DeadlineMs | None = None

    def budget(self) -> Budget:
        return Budget(limit=self.limit, tokens=self.token_budget)


class StartCall(_Sized):
    call_id: fields.CallId | None = None
    channel: fields.Label | None = Field(None, description="`voice` by default; `chat`, `sms`...")
    agent_id: fields.Id | None = None
    phone: fields.Phone | None = Field(None, description="A hint. It verifies nobody.")
    guest_token: fields.Id | None = None
    identity: Identity | None = None
    consent: Answers | None = None
    jurisdiction: Jurisdiction | None = Field(None, description="Such as `DE` or `US-CA`.")
    intent: fields.QueryText | None = Field(None, description="Why they are calling, if known.")
    started_at: fields.LocalMoment | None = None
    timezone: fields.ZoneName | None = None
    speaker: fields.Person | None = Field(None, description="Who on the account is speaking.")
    token_grants: list[Grant] | None = Field(
        None, max_length=len(Grant), description="The call token's MCP tools, besides recall."
    )
    metadata: fields.Metadata | None = Field(
        None, description="Your own entries. They are redacted, and kept as memory is."
    )

    def opening(self, call_id: str, policy: Policy) -> Opening:
        zone, started_at = fields.zone_named(self.timezone), self.started_at
        if started_at and started_at.tzinfo is None:
            if zone is None and started_at.time() != time():
                message = "started_at needs an offset such as Z or -07:00, or a timezone beside it."
                raise InvalidError("invalid_request", message, field="started_at")
            started_at = started_at.replace(tzinfo=zone or policy.timezone)
        credential = self.identity.credential() if self.identity else None
        return Opening(
            call_id=call_id,
            arrival=Arrival(credential=credential, phone=self.phone, guest_token=self.guest_token),
            channel=(self.channel or "voice").lower(),
            agent_id=self.agent_id,
            answers=self.consent or Answers(),
            jurisdiction=self.jurisdiction,
            intent=self.intent,
            started_at=started_at,
            timezone=zone,
            budget=self.budget(),
            speaker=self.speaker and redact_text(self.speaker),
            metadata=self.metadata or {},
        )


class WholeCall(StartCall):
    turns: Turns
    resolved: StrictBool | None = None


class AddTurns(Body):
    turns: Turns


class EndCall(Body):
    turns: Turns | None = None
    resolved: StrictBool | None = Field(
        None, description="Whether the caller got what they rang for."
    )


class Verify(Body):
    identity: Identity
    deadline_ms: fields.DeadlineMs | None = None


class SendCode(Body):
    user_id: fields.Id


class ChangeConsent(Body):
    consent: Answers
    scope: Literal["call", "user", "speaker"] = Field(
        "call",
        description="How far a withdrawal reaches. `speaker` is `user` if the account holder is "
        "speaking, and otherwise this call and the memories about whoever is.",
    )


class CallRecall(_Sized):
    query: fields.QueryText | None = None
    since: fields.Moment | None = Field(None, description="Last confirmed at or after this.")
    until: fields.Moment | None = Field(None, description="Last confirmed before this.")
    agent_id: fields.Id | None = Field(None, description="Only what was said to this agent.")
    kinds: list[Kind] | None = Field(None, min_length=1, max_length=len(Kind))
    metadata: fields.Metadata | None = Field(None, description="Only items with these entries.")
    essentials: StrictBool | None = Field(
        None, description="Also give the name, pinned memories and constraints; 10 items in all."
    )

    @model_validator(mode="after")
    def _range_runs_forwards(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is after until")
        return self

    def ask(self, settings: Settings) -> RecallRequest:
        deadline = deadline_in((self.deadline_ms or settings.recall_deadline_ms) / 1000)
        kinds = frozenset(self.kinds or Kind)
        where = Filter(self.since, self.until, self.agent_id, kinds, self.metadata or {})
        return RecallRequest(deadline, self.query, where, self.budget(), bool(self.essentials))


class UserRecall(CallRecall):
    call_id: fields.CallId | None = Field(
        None, description="A call of this user, to infer the query from."
    )
