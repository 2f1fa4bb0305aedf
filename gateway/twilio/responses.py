"""What Twilio's clients are given."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, PlainSerializer
from pydantic.alias_generators import to_camel

from callmemory import limits
from callmemory.deletion.state import Deletion
from callmemory.memories.memory import Memory, Revision, Statement
from gateway.twilio import ids

_MOST_CONVERSATIONS = 10

# Given anything longer, the SDK leaves it unparsed and the agent kit may drop the whole item.
Timestamp = Annotated[
    datetime, PlainSerializer(lambda at: f"{at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}", str)
]
Score = Annotated[float | None, Field(exclude_if=lambda score: score is None)]
Token = Annotated[str | None, Field(exclude_if=lambda token: token is None)]


def created_at(memory: Memory) -> datetime:
    return memory.created_at or memory.stored_at


def conversations_of(statement: Statement) -> list[str]:
    """Oldest first."""
    cited = [source.call_id for source in statement.evidence if source.call_id]
    others = statement.other_call_ids if isinstance(statement, Memory) else []
    return list(dict.fromkeys([*cited, *others]))


class _Camel(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)


class Done(_Camel):
    message: str


class ProfileMade(Done):
    id: str


class DeletionBegun(Done):
    deletion_id: str = Field(description="For GET /v1/deletions/{deletion_id}, and its receipt.")

    @classmethod
    def of(cls, deletion: Deletion) -> Self:
        return cls(message="Deletion begun.", deletion_id=deletion.id)


class PageMeta(_Camel):
    key: str
    page_size: int
    next_token: Token = None
    previous_token: Token = None


class ProfileTraits(_Camel):
    id: str
    created_at: Timestamp
    traits: dict[str, dict[str, JsonValue]]


class LookupResult(_Camel):
    normalized_value: str
    profiles: Sequence[str]


class Trait(_Camel):
    name: str
    trait_group: str
    value: JsonValue
    timestamp: Timestamp


class TraitPage(_Camel):
    traits: Sequence[Trait]
    meta: PageMeta


class IdentifierValues(_Camel):
    id_type: str
    values: Sequence[str]


class IdentifierList(_Camel):
    identifiers: Sequence[IdentifierValues]


class _Remembered(_Camel):
    id: str
    content: str
    source: str
    occurred_at: Timestamp
    created_at: Timestamp
    updated_at: Timestamp
    score: Score = None

    @staticmethod
    def fields_of(memory: Memory, wording: Statement) -> dict[str, object]:
        return {
            "content": wording.text[: limits.MEMORY_CHARACTERS],
            "source": wording.evidence[-1].source,
            "occurred_at": wording.confirmed_at,
            "created_at": created_at(memory),
            "updated_at": memory.stored_at,
        }


class Observation(_Remembered):
    conversation_ids: Sequence[str]

    @classmethod
    def of(cls, memory: Memory, score: float | None = None, was: Revision | None = None) -> Self:
        return cls.model_validate(
            {
                **cls.fields_of(memory, was or memory),
                "id": ids.outer_id(ids.OBSERVATION, memory.id),
                "conversation_ids": conversations_of(was or memory)[-_MOST_CONVERSATIONS:],
                "score": score,
            }
        )


class ConversationSummary(_Remembered):
    conversation_id: str | None

    @classmethod
    def of(cls, memory: Memory, score: float | None = None) -> Self:
        return cls.model_validate(
            {
                **cls.fields_of(memory, memory),
                "id": ids.outer_id(ids.SUMMARY, memory.id),
                "conversation_id": memory.evidence[-1].call_id,
                "score": score,
            }
        )


class ObservationPage(_Camel):
    observations: Sequence[Observation]
    meta: PageMeta


class RevisionPage(_Camel):
    revisions: Sequence[Observation]
    meta: PageMeta


class SummaryPage(_Camel):
    summaries: Sequence[ConversationSummary]
    meta: PageMeta


class RecallMeta(_Camel):
    query_time: int = Field(description="In milliseconds.")
    degraded: bool = Field(description="A store was down or late, so something may be missing.")


class Recalled(_Camel):
    observations: Sequence[Observation]
    summaries: Sequence[ConversationSummary]
    communications: tuple[()] = ()
    meta: RecallMeta
