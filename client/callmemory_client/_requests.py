"""What requests carry. They are plain dictionaries, which the service checks."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Literal, TypedDict

Frequency = Literal["once", "each_turn", "on_demand"]
Scope = Literal["user", "call", "memories", "topic"]


class _Asserted(TypedDict):
    user_id: str
    method: str


class _Signed(TypedDict):
    token: str


Identity = _Asserted | _Signed
"""A user whom your backend has verified, and how; or a JWT from the tenant's issuer."""


class Consent(TypedDict, total=False):
    """What the caller has said may be kept. Leave out what they were not asked."""

    memory: bool
    transcript: bool
    audio: bool


class Opening(TypedDict, total=False):
    call_id: str | None
    identity: Identity | None
    consent: Consent | None
    phone: str | None
    guest_token: str | None
    channel: str | None
    agent_id: str | None
    intent: str | None
    speaker: str | None
    metadata: Mapping[str, object] | None
    jurisdiction: str | None
    timezone: str | None
    token_grants: Sequence[Literal["forget", "consent"]] | None
    limit: int | None
    token_budget: int | None


class Search(TypedDict, total=False):
    since: date | None
    until: date | None
    agent_id: str | None
    kinds: Sequence[str] | None
    metadata: Mapping[str, object] | None
    limit: int | None
    token_budget: int | None


class Selection(TypedDict, total=False):
    """Which calls or deletions: from `since`, and before `until`. A date is its start in UTC."""

    user_id: str
    status: str | None
    since: date | None
    until: date | None


class MemoryChange(TypedDict, total=False):
    kind: Literal["preference", "constraint", "decision", "commitment", "issue", "fact"]
    status: Literal["open", "closed"]
    pinned: bool
    value: str
    starts_at: date
    passes_at: date
    due_at: date
    expires_at: date
    metadata: Mapping[str, object]


class NewMemory(MemoryChange, total=False):
    """It needs `text`, or `field` and `value`, or `key` and the status `closed`."""

    text: str
    field: str
    key: str
    about: str
    quote: str
    occurred_at: date
    agent_id: str


class DeletionTarget(TypedDict, total=False):
    user_id: str
    guest_token: str
    phone: str
    call_id: str
    memory_ids: Sequence[str]
    about: str
    classes: Sequence[Literal["audio", "transcript", "summary", "memory"]]
