"""Removes secrets from a call before a model sees it or anything is kept.

The whole call is read before anything is replaced, since a number is said over several turns and
a secret that is named in one turn may be repeated without its name in another.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from pydantic import JsonValue

from callmemory.calls.conversation import Speech, Turn
from callmemory.redaction.lines import Line
from callmemory.redaction.markers import has_marker
from callmemory.redaction.passage import Findings, Passage
from callmemory.redaction.payloads import read_payload
from callmemory.tenants.policy import Policy

__all__ = ["has_marker", "redact_json", "redact_text", "redact_turns"]

_T = TypeVar("_T")
_MOST_PASSES = 4
_DEFAULT = Policy()


def redact_turns(turns: Sequence[Turn], policy: Policy = _DEFAULT) -> tuple[Turn, ...]:
    """The same turns in the same order, with a marker such as `[CARD]` for each secret."""
    return _until_unchanged(tuple(turns), _redact_call, policy)


def redact_text(text: str, policy: Policy = _DEFAULT) -> str:
    """Redact a text that stands alone, such as a memory or a summary."""
    return _until_unchanged(text, _redact_line, policy)


def redact_json(value: JsonValue, policy: Policy = _DEFAULT) -> JsonValue:
    """Redact a JSON value that stands alone, such as metadata."""
    return _until_unchanged(value, _redact_payload, policy)


def _until_unchanged(value: _T, redact: Callable[[_T, Findings], _T], policy: Policy) -> _T:
    """Taking one secret out can change how its neighbours read, so go on until nothing changes."""
    for _ in range(_MOST_PASSES):
        before, value = value, redact(value, Findings(keep_health=policy.keep_health_details))
        if value == before:
            break
    return value


def _redact_line(text: str, findings: Findings) -> str:
    return next(Passage([Line.of(text)], findings).redacted())


def _redact_payload(value: JsonValue, findings: Findings) -> JsonValue:
    return read_payload(value, findings)()


def _redact_call(turns: tuple[Turn, ...], findings: Findings) -> tuple[Turn, ...]:
    lines = [
        Line.of(turn.text, by_agent=turn.role == "agent", keypad=turn.keypad)
        for turn in turns
        if isinstance(turn, Speech)
    ]
    speech = Passage(lines, findings)
    payloads = {
        index: (
            read_payload(turn.arguments, findings, tool=turn.name),
            read_payload(turn.result, findings),
        )
        for index, turn in enumerate(turns)
        if not isinstance(turn, Speech)
    }
    texts = speech.redacted(is_speech=True)
    redacted: list[Turn] = []
    for index, turn in enumerate(turns):
        if isinstance(turn, Speech):
            redacted.append(turn.model_copy(update={"text": next(texts)}))
        else:
            arguments, result = payloads[index]
            redacted.append(turn.model_copy(update={"arguments": arguments(), "result": result()}))
    return tuple(redacted)
