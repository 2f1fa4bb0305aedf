"""Schema-Guided Dialogue (Rastogi et al., Google; CC BY-SA 4.0), read as calls with labels."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from benchmarks.datasets.call import Call, Json

# The dialogues are set in 2019, so an extractor that lets a booking expire would keep none of
# them. They are moved to a year that has the same calendar.
_YEAR = 2047
_TODAY = datetime(_YEAR, 3, 1, 9, tzinfo=UTC)
_YEAR_OF_A_DATE = re.compile(r"\b2019(?=-\d\d-\d\d)")

Setback = Literal["failed", "declined", "corrected"]


@dataclass(frozen=True)
class Transaction:
    method: str
    values: dict[str, str]


@dataclass(frozen=True)
class Unsettled:
    """Values that were put to the caller or to a service, and did not stand."""

    reason: Setback
    slot: str
    spellings: frozenset[str]
    """The canonical value, and the ways in which it was said."""


@dataclass(frozen=True)
class Labels:
    successes: list[Transaction] = field(default_factory=list)
    unsettled: list[Unsettled] = field(default_factory=list)


@dataclass(frozen=True)
class Dialogue(Call):
    labels: Labels


def read_sgd(folder: Path) -> list[Dialogue]:
    """The dialogues in the folder's `.jsonl` files. The acts go into the labels only."""
    return [
        Dialogue(raw["dialogue_id"], _TODAY, list(_turns(raw)), _labels(raw))
        for path in sorted(folder.glob("*.jsonl"))
        for raw in map(json.loads, _moved(path.read_text(encoding="utf-8")).splitlines())
    ]


def _moved(text: str) -> str:
    return _YEAR_OF_A_DATE.sub(str(_YEAR), text)


def _acts(frame: Json) -> set[str]:
    return {action["act"] for action in frame["actions"]}


def _turns(dialogue: Json) -> Iterator[Json]:
    for turn in dialogue["turns"]:
        for frame in turn["frames"]:
            if "service_call" in frame:
                yield {
                    "role": "tool",
                    "name": frame["service_call"]["method"],
                    "status": "error" if "NOTIFY_FAILURE" in _acts(frame) else "ok",
                    "arguments": frame["service_call"]["parameters"],
                    "result": frame["service_results"],
                }
        yield {
            "role": "caller" if turn["speaker"] == "USER" else "agent",
            "text": turn["utterance"],
        }


def _labels(dialogue: Json) -> Labels:
    frames = [frame for turn in dialogue["turns"] for frame in turn["frames"]]
    spellings: dict[str, set[str]] = {}
    for action in (action for frame in frames for action in frame["actions"]):
        for value, said in zip(action["canonical_values"], action["values"], strict=False):
            spellings.setdefault(value, {value}).add(said)
    successes = [
        Transaction(frame["service_call"]["method"], frame["service_call"]["parameters"])
        for frame in frames
        if "service_call" in frame and "NOTIFY_SUCCESS" in _acts(frame)
    ]
    settled = {value for success in successes for value in success.values.values()}
    unsettled = {
        value: Unsettled(reason, slot, frozenset(spellings.get(value, {value})))
        for reason, slot, value in _setbacks(frames)
        if value not in settled
    }
    return Labels(successes, list(unsettled.values()))


def _setbacks(frames: list[Json]) -> Iterator[tuple[Setback, str, str]]:
    proposed: dict[str, str] = {}
    for frame in frames:
        acts = _acts(frame)
        stated = {
            action["slot"]: action["canonical_values"][0]
            for action in frame["actions"]
            if action["act"] in ("CONFIRM", "OFFER", "INFORM") and action["canonical_values"]
        }
        if "NOTIFY_FAILURE" in acts and "service_call" in frame:
            asked = frame["service_call"]["parameters"]
            yield from (("failed", slot, value) for slot, value in asked.items())
        if "NEGATE" in acts and "INFORM" in acts:
            changed = [s for s in stated if s in proposed and proposed[s] != stated[s]]
            yield from (("corrected", slot, proposed[slot]) for slot in changed)
        elif acts & {"NEGATE", "NEGATE_INTENT"}:
            yield from (("declined", *pair) for pair in proposed.items())
        if acts & {"CONFIRM", "OFFER"}:
            proposed = stated if "OFFER" in acts else proposed | stated
        elif acts & {"NOTIFY_SUCCESS", "REQ_MORE"}:
            proposed = {}
