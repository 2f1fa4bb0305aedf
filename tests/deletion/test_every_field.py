"""Every text field of every stored type is within a deletion's reach.

Each type is built with a secret in all of its text, found from its annotations. If a field that
you added fails here, make `Erasure` clear it, or say below why it need not.
"""

from datetime import date, datetime, timedelta
from enum import Enum
from types import NoneType
from typing import Annotated, Literal, get_args, get_origin
from zoneinfo import ZoneInfo

import pytest
from pydantic import BaseModel, JsonValue

from callmemory.calls.call import (
    Call,
    CallDetails,
    CallerStatus,
    CallStatus,
    Metadata,
    PrivatePart,
    Report,
    Transcript,
)
from callmemory.calls.conversation import Speech, ToolUse
from callmemory.crypto import Key
from callmemory.deletion.erasure import Erasure, Scope
from callmemory.deletion.trace import Trace
from callmemory.memories.memory import Kind, Memory
from callmemory.profiles.profile import ProfileDetails
from callmemory.records.call_content import PART_NAMES
from callmemory.values import now

SECRET = "kayak"
EARLIER = now() - timedelta(days=1)
FORGETTING = Erasure(scope=Scope.TOPIC, cutoff=now(), trace=Trace.of([SECRET]))

NOT_THE_CALLERS_WORDS = {
    "Memory": {"id", "merged_ids", "field"},
    "Revision": {"field"},
    "Evidence": {"source", "call_ref", "call_id", "agent_id"},
    "Decision": {"memory_id"},
    "CallDetails": {
        *("call_id", "channel", "agent_id", "jurisdiction", "guest_token", "former_guest"),
        *("refusal", "arrival", "arrival_fingerprint", "closing_fingerprint", "accepted_code"),
    },
}
"""Ids, codes, credentials and the policy's names. They go with their memory, call or caller."""


def filled(annotation, text):
    """A value of this type, with `text` wherever it can hold any."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation in (str, JsonValue):
        return text
    if origin is Literal:
        return arguments[0]
    if origin in (tuple, list, set, frozenset):
        return origin([filled(arguments[0], text)])
    if origin is dict:
        return {filled(arguments[0], text): filled(arguments[1], text)}
    if origin is Annotated or arguments:
        return filled(next(each for each in arguments if each is not NoneType), text)
    if issubclass(annotation, BaseModel):
        return built(annotation, text)
    if issubclass(annotation, Enum):
        return next(iter(annotation))
    others = {datetime: EARLIER, date: EARLIER.date(), ZoneInfo: ZoneInfo("UTC")}
    return others.get(annotation) or annotation()


def built(model, text=SECRET, **given):
    exempt = NOT_THE_CALLERS_WORDS.get(model.__name__, ())
    values = {
        name: filled(field.annotation, "other" if name in exempt else text)
        for name, field in model.model_fields.items()
    }
    return model.model_construct(**values | given)


def each_field_alone(value, clean):
    """Copies of `clean`, each with the secret in one field of `value`, at any depth."""
    if isinstance(value, BaseModel):
        for name, inner in value:
            for path, changed in each_field_alone(inner, getattr(clean, name)):
                yield f".{name}{path}", clean.model_copy(update={name: changed})
    elif isinstance(value, tuple) and isinstance(value[0], BaseModel):
        yield from ((path, (one,)) for path, one in each_field_alone(value[0], clean[0]))
    elif value != clean:
        yield "", value


def a_call(details=None):
    private = PrivatePart(Key(), details or built(CallDetails, "other"))
    kinds = (CallerStatus.VERIFIED, CallStatus.DONE)
    return Call("ref", "tenant", "profile", *kinds, EARLIER, EARLIER, EARLIER, private)


def left_of_details(details):
    return FORGETTING.call(a_call(details)).details


def left_of_turn(turn):
    return FORGETTING.transcript(a_call(), (turn,)), FORGETTING.buffer(a_call(), {"id": turn})


WHAT_IS_LEFT = {
    Memory: FORGETTING.memory,
    Report: lambda report: FORGETTING.report(a_call(), report),
    Transcript: lambda transcript: FORGETTING.transcript(a_call(), transcript.turns),
    Metadata: lambda metadata: FORGETTING.metadata(a_call(), metadata),
    Speech: left_of_turn,
    ToolUse: left_of_turn,
    CallDetails: left_of_details,
}
REMOVED_WHOLE = {"Draft", "Recording"}


def leaks(model, left_of, **given):
    cases = dict(each_field_alone(built(model, **given), built(model, "other", **given)))
    assert cases
    return [path for path, value in cases.items() if SECRET in repr(left_of(value))]


@pytest.mark.parametrize("model", WHAT_IS_LEFT)
def test_a_forgotten_topic_is_left_in_no_field(model):
    # A memory whose own text speaks of a topic is taken whole, or else is offered as a candidate.
    assert leaks(model, WHAT_IS_LEFT[model]) == ([".text"] if model is Memory else [])


def test_a_fact_whose_person_is_forgotten_does_not_become_the_account_holders():
    assert FORGETTING.memory(built(Memory, "other", about=SECRET)).about == "someone else"


def test_a_summary_is_reached_in_every_field_too():
    assert leaks(Memory, FORGETTING.memory, kind=Kind.SUMMARY) == []


def test_an_erased_caller_keeps_only_whose_profile_it_is():
    assert leaks(ProfileDetails, ProfileDetails.bare) == [".user_id", ".guest_token"]


def test_every_part_of_a_call_is_covered_here():
    assert {part.__name__ for part in PART_NAMES if part not in WHAT_IS_LEFT} == REMOVED_WHOLE


def test_a_new_field_is_noticed(monkeypatch):
    class Nicknamed(Memory):
        nickname: str | None = None

    monkeypatch.setitem(NOT_THE_CALLERS_WORDS, "Nicknamed", NOT_THE_CALLERS_WORDS["Memory"])
    assert leaks(Nicknamed, FORGETTING.memory) == [".text", ".nickname"]
