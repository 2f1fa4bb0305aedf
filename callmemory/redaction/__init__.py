"""Removes secrets from a call before a model sees it or anything is kept.

The whole call is read before anything is replaced, since a number is said over several turns and
a secret that one turn gives away may stand unexplained in another.
"""

from collections.abc import Sequence

from pydantic import JsonValue

from callmemory.conversation import Speech, Turn
from callmemory.redaction.lines import Line
from callmemory.redaction.markers import has_marker
from callmemory.redaction.passage import Findings, Passage
from callmemory.redaction.payloads import read_payload

__all__ = ["has_marker", "redact_json", "redact_text", "redact_turns"]


def redact_turns(turns: Sequence[Turn], *, keep_health: bool = False) -> tuple[Turn, ...]:
    """The same turns in the same order, with a marker such as `[CARD]` for each secret."""
    findings = Findings(keep_health=keep_health)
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


def redact_text(text: str, *, keep_health: bool = False) -> str:
    """Redact a text that stands alone, such as a memory or a summary."""
    return next(Passage([Line.of(text)], Findings(keep_health=keep_health)).redacted())


def redact_json(value: JsonValue, *, keep_health: bool = False) -> JsonValue:
    """Redact a JSON value that stands alone, such as metadata."""
    return read_payload(value, Findings(keep_health=keep_health))()
