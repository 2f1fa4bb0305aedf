"""Removes secrets from a call before a model sees it or anything is kept."""

import re
from collections.abc import Sequence

from pydantic import JsonValue
from stdnum import luhn

from callmemory.conversation import Speech, Turn
from callmemory.redaction.markers import Kind, Span, has_marker, mask

__all__ = ["has_marker", "redact_json", "redact_text", "redact_turns"]

_CARD = re.compile(r"\b\d(?:[ -]?\d){12,18}\b")


def redact_text(text: str, *, keep_health: bool = False) -> str:
    cards = (m for m in _CARD.finditer(text) if luhn.is_valid(re.sub(r"\D", "", m[0])))
    return mask(text, (Span(*card.span(), Kind.CARD) for card in cards))


def redact_json(value: JsonValue, *, keep_health: bool = False) -> JsonValue:
    if isinstance(value, dict):
        return {key: redact_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [redact_json(item) for item in value]
    return redact_text(value) if isinstance(value, str) else value


def redact_turns(turns: Sequence[Turn], *, keep_health: bool = False) -> tuple[Turn, ...]:
    return tuple(
        turn.model_copy(
            update={"text": redact_text(turn.text)}
            if isinstance(turn, Speech)
            else {"arguments": redact_json(turn.arguments), "result": redact_json(turn.result)}
        )
        for turn in turns
    )
