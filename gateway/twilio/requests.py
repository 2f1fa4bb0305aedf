"""What Twilio's clients send. A null field counts as absent."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, JsonValue, model_validator
from pydantic.alias_generators import to_camel

from callmemory import limits
from gateway.api.fields import Body, Id, Limit, MemoryText, Moment

_BATCH = 10


def _flat(value: JsonValue) -> JsonValue:
    members = value if isinstance(value, list) else [value]
    if any(isinstance(member, dict | list) for member in members):
        raise ValueError("must be a string, a number, a boolean or a flat array of them")
    return value


Source = Annotated[str, Field(pattern=r"^[A-Za-z0-9 _./-]{1,100}$")]
IdType = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{2,30}$")]
IdValue = Annotated[str, Field(max_length=limits.ID_CHARACTERS)]
ConversationIds = Annotated[tuple[Id, ...], Field(max_length=_BATCH)]
PageToken = Annotated[str, Field(pattern=r"^[np](?:[0-9a-f]{2})+$", max_length=4096)]


class _Camel(Body):
    model_config = ConfigDict(alias_generator=to_camel)


class TraitChanges(_Camel):
    traits: dict[Id, dict[Id, Annotated[JsonValue, AfterValidator(_flat)]]]


class TypedValue(_Camel):
    id_type: IdType
    value: IdValue


class ValueChange(_Camel):
    id_type: IdType | None = None
    old_value: IdValue
    new_value: IdValue


class RecallQuery(_Camel):
    query: Annotated[str, Field(max_length=1024)] | None = None
    conversation_id: Id | None = None
    begin_date: Moment | None = None
    end_date: Moment | None = None
    observations_limit: Limit | None = Field(None, description="20 by default.")
    summaries_limit: Limit | None = Field(None, description="5 by default.")
    communications_limit: Limit | None = Field(None, description="None are ever returned.")
    relevance_threshold: Annotated[float, Field(ge=0, le=1)] | None = None

    @model_validator(mode="after")
    def _range_runs_forwards(self) -> Self:
        if self.begin_date and self.end_date and self.begin_date > self.end_date:
            raise ValueError("beginDate is after endDate")
        return self


class _Written(_Camel):
    content: MemoryText | None = None
    source: Source | None = None
    occurred_at: Moment | None = None


class ObservationChange(_Written):
    conversation_ids: ConversationIds | None = None

    @property
    def call_ids(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.conversation_ids or ()))


class SummaryChange(_Written):
    conversation_id: Id | None = None

    @property
    def call_ids(self) -> tuple[str, ...]:
        return (self.conversation_id,) if self.conversation_id else ()


class NewObservation(ObservationChange):
    content: MemoryText


class NewSummary(SummaryChange):
    content: MemoryText


class NewObservations(_Camel):
    observations: list[NewObservation] = Field(min_length=1, max_length=_BATCH)


class NewSummaries(_Camel):
    summaries: list[NewSummary] = Field(min_length=1, max_length=_BATCH)


class Paging(_Camel):
    model_config = ConfigDict(extra="ignore")

    page_size: int = Field(50, ge=1, le=1000)
    page_token: PageToken | None = None
    order_by: Literal["ASC", "DESC"] = "DESC"


class TraitListing(Paging):
    trait_groups: str | None = None


class MemoryListing(Paging):
    source: Source | None = None
    conversation_id: Id | None = None
    created_after: Moment | None = None
    created_before: Moment | None = None
