"""A call as Claude reads it: numbered turns, in parts that each fit one request."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import accumulate

from pydantic import JsonValue

from callmemory.calls.conversation import Conversation, Speech

PART_CHARS = 60_000  # Most of an hour's speech.
OVERLAP_CHARS = 4_000
PAYLOAD_CHARS = 4_000
CUT = "[cut]"

_LIST_ITEMS = 5
_STRING_CHARS = 300
_CALENDAR_DAYS = 14

Entry = dict[str, JsonValue]


def calendar(started_at: datetime) -> Entry:
    """When the call took place, with the coming days spelled out so that none need be counted."""
    days = (started_at.date() + timedelta(days=ahead) for ahead in range(_CALENDAR_DAYS + 1))
    today, *coming = (f"{day:%A} {day.day} {day:%B %Y}" for day in days)
    return {
        "date": today,
        "time": f"{started_at:%H:%M}",
        "time_zone": str(started_at.tzinfo),
        "next_days": list(coming),
    }


def parts(conversation: Conversation) -> Iterator[list[Entry]]:
    """Every turn, whole and under its number in the call.

    A part begins with the end of the one before, so a read-back stays with its answer.
    """
    part: list[Entry] = []
    room = PART_CHARS
    for number in range(len(conversation.turns)):
        entry = _entry(conversation, number)
        size = len(_as_json(entry))
        if part and size > room:
            yield part
            part = _overlap(part)
            room = PART_CHARS - len(_as_json(part))
        part.append(entry)
        room -= size
    if part:
        yield part


def _overlap(part: Sequence[Entry]) -> list[Entry]:
    sizes = accumulate(len(_as_json(entry)) for entry in reversed(part))
    count = max(1, sum(size <= OVERLAP_CHARS for size in sizes))
    return list(part[-count:])


def _entry(conversation: Conversation, number: int) -> Entry:
    turn = conversation.turns[number]
    entry: Entry = {"turn": number, "role": turn.role}
    if isinstance(turn, Speech):
        return entry | {"text": turn.text} | ({"keypad": True} if turn.keypad else {})
    return entry | {
        "name": turn.name,
        "status": turn.status,
        "authoritative": conversation.is_authoritative(turn),
        "arguments": _bounded(turn.arguments),
        "result": _bounded(turn.result),
    }


def _bounded(payload: JsonValue) -> JsonValue:
    """Long lists and strings give way first, so that a reference number after them survives."""
    if len(_as_json(payload)) <= PAYLOAD_CHARS:
        return payload
    if not isinstance(payload, str):
        payload = _pruned(payload)
        if len(_as_json(payload)) <= PAYLOAD_CHARS:
            return payload
        payload = _as_json(payload)
    return _both_ends(payload, PAYLOAD_CHARS)


def _pruned(value: JsonValue) -> JsonValue:
    match value:
        case dict():
            return {key: _pruned(item) for key, item in value.items()}
        case list():
            kept = [_pruned(item) for item in value[:_LIST_ITEMS]]
            return [*kept, CUT] if len(value) > _LIST_ITEMS else kept
        case str():
            return _both_ends(value, _STRING_CHARS)
        case _:
            return value


def _both_ends(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit // 2] + CUT + text[-limit // 2 :]


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
