"""What the service answers. A newer service may add fields and values, and they do no harm."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, TypeVar

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

Item = TypeVar("Item")


class Answer(BaseModel):
    model_config = ConfigDict(extra="ignore", frozen=True, hide_input_in_errors=True)


class Memory(Answer):
    id: str
    text: str
    kind: str
    source: str
    """The channel on which it was last confirmed, or `api`."""
    confirmed_at: datetime
    metadata: dict[str, Any]
    score: float | None = None
    """Set by a search, and comparable only within it."""
    status: str | None = None
    """`open`, `closed` or `passed`. None for what is not an issue or a commitment, nor over."""
    overdue: bool = False
    pinned: bool = False
    starts_at: datetime | None = None
    passes_at: datetime | None = None
    due_at: datetime | None = None
    field: str | None = None
    value: str | None = None
    key: str | None = None
    about: str | None = None
    """Whose fact it is. None for the account holder."""


class Evidence(Answer):
    said_at: datetime
    source: str
    confirmed_by: str
    quote: str
    call_id: str | None


class EarlierValue(Answer):
    text: str
    said_at: datetime
    ended_at: datetime
    reason: str


class StoredMemory(Memory):
    said_at: datetime
    expires_at: datetime
    evidence: tuple[Evidence, ...]
    revisions: tuple[EarlierValue, ...]
    version: str = ""
    """For `correct_memory`'s `if_version`."""


class Person(Answer):
    about: str
    fields: dict[str, str]


class Profile(Answer):
    fields: dict[str, str]
    """The account holder's."""
    people: tuple[Person, ...]
    open_items: tuple[StoredMemory, ...]
    """Overdue first."""
    upcoming: tuple[StoredMemory, ...]
    pinned: tuple[StoredMemory, ...]


class Context(Answer):
    """What to tell the model about the caller. As a string it is its `text`."""

    text: str = ""
    """One `<caller_memory>` block, or empty if there is nothing to tell."""
    tokens: int = 0
    degraded: bool = False
    """Something was down or late, so there may be more to know."""
    memories: tuple[Memory, ...] = ()
    summaries: tuple[Memory, ...] = ()

    def __str__(self) -> str:
        return self.text


class Caller(Answer):
    status: str
    """`verified`, `guest` or `anonymous`."""
    guest_token: str | None = None
    refusal: str | None = None
    """Why the identity was not accepted."""


class Greeting(Answer):
    caller: Caller
    context: Context
    disclosure: str
    call_token: str | None = Field(None, repr=False)


class Decision(Answer):
    action: str
    text: str
    reason: str
    memory_id: str | None


class _Call(Answer):
    call_id: str
    status: str
    """`live`, `consolidating`, `done` or `failed`."""
    failure: str | None
    user_id: str | None = None
    """Like `summary`, only for a key with the role data or compliance."""
    summary: str | None = None
    resolved: bool | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)


class ListedCall(_Call):
    caller: str
    """`verified`, `guest` or `anonymous`."""
    channel: str
    agent_id: str | None
    started_at: datetime
    ended_at: datetime | None


class User(Answer):
    user_id: str
    profile_id: str
    """Their pseudonym in receipts and the audit log."""
    on_record_since: datetime


class CallState(_Call):
    caller: Caller
    waiting_until: datetime | None = None
    """Set if it failed for want of the model. Until then it waits, and goes on by itself."""
    added: tuple[Decision, ...]
    confirmed: tuple[Decision, ...]
    updated: tuple[Decision, ...]
    discarded: tuple[Decision, ...]


class MemoryPage(Answer):
    memories: tuple[StoredMemory, ...]
    next: str | None = None


class Page(Answer, Generic[Item]):
    items: tuple[Item, ...] = Field(validation_alias=AliasChoices("users", "calls", "deletions"))
    next: str | None


class MemoriesAdded(Answer):
    memories: tuple[StoredMemory, ...]
    discarded: tuple[Decision, ...]


class Deletion(Answer):
    deletion_id: str
    status: str
    """`running`, `waiting`, `held`, `cancelled` or `done`."""
    scope: str
    requested_at: datetime
    memory_ids: tuple[str, ...]
    receipt: dict[str, Any] | None


class Merge(Answer):
    merge_id: str
    status: str
    """`running`, or `done` once the two users' memories have been reconciled."""
    requested_at: datetime
    finished_at: datetime | None
    deletion_ids: tuple[str, ...]
    """Of what one user had, and the other had refused or asked to have forgotten."""


class StandingConsent(Answer):
    """What a user has said for all of their calls. None leaves it to each call and the policy."""

    memory: bool | None
    transcript: bool | None
    audio: bool | None
    since: dict[str, datetime]
    heard_in_speech: tuple[str, ...]
    deletion_id: str | None = None
    """After `set_consent`, the deletion of what was refused."""


class ConsentChanged(Answer):
    scope: str | None = None


class Forgotten(Answer):
    memory_ids: tuple[str, ...]
    candidates: tuple[Memory, ...] = ()


class DeletionPreview(Answer):
    memories: tuple[StoredMemory, ...]
    summaries: tuple[StoredMemory, ...]
    counts: dict[str, int]
    held: bool


@dataclass(frozen=True)
class Outcome:
    """How a request made in a live call went. It is true if the service has accepted it."""

    reason: str | None = None
    """Why not: the service's error code, `unavailable`, or `pending` if it is still on its way."""
    memory_ids: tuple[str, ...] = field(default=(), compare=False)
    """After `forget`, the memories that are being deleted. Empty if none matched."""
    candidates: tuple[Memory, ...] = field(default=(), compare=False)
    """After `forget`, those that may have been meant. They are kept unless they are named."""
    scope: str | None = field(default=None, compare=False)
    """After `set_consent`, how far it reached. The account holder's `speaker` is `user`."""

    def __bool__(self) -> bool:
        return self.reason is None
