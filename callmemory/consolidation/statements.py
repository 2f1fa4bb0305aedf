"""An extractor's facts as statements to be stored, and back."""

from datetime import date, datetime, time, timedelta

from pydantic import JsonValue

from callmemory.calls.call import Call, CallDetails
from callmemory.consolidation.rulings import Incoming
from callmemory.extraction.port import Fact
from callmemory.memories.memory import RESOLVED, Evidence, Kind, Statement

_SHARED = {"text", "kind", "status", "key", "field", "value", "about"}
_CITATION = {"confirmed_by", "quote", "turns", "passing"}
_DAY = timedelta(days=1)


class CallStatements:
    def __init__(self, call: Call, details: CallDetails, resolved: bool | None) -> None:
        self._zone = details.zone
        self._resolved = resolved if call.resolved is None else call.resolved
        self._source = Evidence(
            said_at=call.started_at,
            source=details.channel,
            call_ref=call.ref,
            call_id=details.call_id,
            agent_id=details.agent_id,
        )

    def of_summary(self, summary: str) -> list[Incoming]:
        statement = Statement(text=summary, kind=Kind.SUMMARY, evidence=(self._source,))
        outcome: dict[str, JsonValue] = {} if self._resolved is None else {RESOLVED: self._resolved}
        return [Incoming(statement, outcome)] if summary else []

    def of_fact(self, fact: Fact) -> Incoming:
        statement = Statement(
            **fact.model_dump(include=_SHARED),
            evidence=(self._source.model_copy(update=fact.model_dump(include=_CITATION)),),
            starts_at=fact.starts_on and self._start_of(fact.starts_on),
            passes_at=fact.expires_on and self._start_of(fact.expires_on) + _DAY,
            due_at=fact.due_at and fact.due_at.replace(tzinfo=fact.due_at.tzinfo or self._zone),
        )
        return Incoming(statement)

    def fact_in(self, incoming: Incoming) -> Fact:
        said = incoming.statement
        return Fact(
            **said.model_dump(include=_SHARED),
            **said.evidence[-1].model_dump(include=_CITATION),
            starts_on=said.starts_at and said.starts_at.date(),
            expires_on=said.passes_at and said.passes_at.date() - _DAY,
            due_at=said.due_at and said.due_at.replace(tzinfo=None),
        )

    def _start_of(self, day: date) -> datetime:
        return datetime.combine(day, time(), self._zone)
