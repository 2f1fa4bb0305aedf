"""A call as a model reads it: numbered turns, in parts and passages that fit a request."""

import json
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import accumulate

from pydantic import JsonValue

from callmemory.calls.conversation import Conversation, Speech
from callmemory.extraction.evidence import is_authoritative

PART_CHARS = 60_000  # Most of an hour's speech.
OVERLAP_CHARS = 4_000
PAYLOAD_CHARS = 4_000
PASSAGE_CHARS = 12_000
CUT = "[cut]"

_LIST_ITEMS = 5
_STRING_CHARS = 300
_DAYS_BEFORE, _DAYS_AFTER = 7, 14
# More after than before, since that is where a correction comes.
_TURNS_BEFORE, _TURNS_AFTER = 2, 4

Entry = dict[str, JsonValue]


def setting(conversation: Conversation) -> dict[str, object]:
    """What both requests are told of the tenant and the call. It is data, like the turns."""
    policy, started_at = conversation.memory, conversation.started_at

    def day(offset: int) -> str:
        date = started_at.date() + timedelta(days=offset)
        return f"{date:%A} {date.day} {date:%B %Y}"

    return {
        "business": {
            "fields": {name: field.description for name, field in policy.fields.items()},
            "remember": policy.remember,
            "never": policy.never,
        },
        "call": {
            "date": day(0),
            "time": f"{started_at:%H:%M}",
            "time_zone": str(started_at.tzinfo),
            # The days around it are spelled out, so that none is counted.
            "last_days": [day(offset) for offset in range(-_DAYS_BEFORE, 0)],
            "next_days": [day(offset) for offset in range(1, _DAYS_AFTER + 1)],
            "speaker": conversation.speaker,
        },
    }


def passage(conversation: Conversation, cited: Sequence[int], quote: str = "") -> list[Entry]:
    """The cited turns, and as many of their neighbours as fit, the nearest first."""
    offsets = sorted(range(-_TURNS_BEFORE, _TURNS_AFTER + 1), key=abs)
    wanted = dict.fromkeys(number + offset for offset in offsets for number in cited)
    shown: dict[int, Entry] = {}
    room = PASSAGE_CHARS
    for number in (number for number in wanted if 0 <= number < len(conversation.turns)):
        entry = _entry(conversation, number) | ({"cited": True} if number in cited else {})
        if isinstance(text := entry.get("text"), str):
            entry["text"] = _around(quote, text)
        shown[number] = entry
        if (room := room - len(_as_json(entry))) <= 0:
            break
    return [shown[number] for number in sorted(shown)]


def _around(quote: str, text: str) -> str:
    if len(text) <= PAYLOAD_CHARS or not quote or quote not in text:
        return _both_ends(text, PAYLOAD_CHARS)
    start = max(0, text.index(quote) - PAYLOAD_CHARS // 2)
    end = start + PAYLOAD_CHARS
    return CUT * (start > 0) + text[start:end] + CUT * (end < len(text))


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
            tails = accumulate(len(_as_json(earlier)) for earlier in reversed(part))
            part = part[-max(1, sum(tail <= OVERLAP_CHARS for tail in tails)) :]
            room = PART_CHARS - len(_as_json(part))
        part.append(entry)
        room -= size
    if part:
        yield part


def _entry(conversation: Conversation, number: int) -> Entry:
    turn = conversation.turns[number]
    entry: Entry = {"turn": number, "role": turn.role}
    if isinstance(turn, Speech):
        return entry | {"text": turn.text} | ({"keypad": True} if turn.keypad else {})
    return entry | {
        "name": turn.name,
        "status": turn.status,
        "authoritative": is_authoritative(turn, conversation),
        "arguments": _bounded(turn.arguments),
        "result": _bounded(turn.result),
    }


def _bounded(payload: JsonValue) -> JsonValue:
    """Long lists and strings give way first, so that a reference number after them survives."""
    if not isinstance(payload, str) and len(_as_json(payload)) > PAYLOAD_CHARS:
        payload = _pruned(payload)
    if len(written := _as_json(payload)) <= PAYLOAD_CHARS:
        return payload
    return _both_ends(payload if isinstance(payload, str) else written, PAYLOAD_CHARS)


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
