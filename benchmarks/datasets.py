"""Readers of the public data sets, giving turns in the JSON form of the HTTP API."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

Json = dict[str, Any]

SGD_TODAY = datetime(2019, 3, 1, 9, tzinfo=UTC)


@dataclass(frozen=True)
class Call:
    id: str
    started_at: datetime
    turns: list[Json]


@dataclass(frozen=True)
class Transaction:
    method: str
    values: dict[str, str]


@dataclass(frozen=True)
class Unsettled:
    """Values that were put to the caller or to a service, and did not stand."""

    reason: Literal["failed", "declined", "corrected"]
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
        Dialogue(raw["dialogue_id"], SGD_TODAY, list(_sgd_turns(raw)), _sgd_labels(raw))
        for path in sorted(folder.glob("*.jsonl"))
        for raw in map(json.loads, path.read_text(encoding="utf-8").splitlines())
    ]


def read_harper_valley(
    folder: Path, kind: Literal["human_transcript", "transcript"] = "human_transcript"
) -> list[Call]:
    """One turn for each segment, as people or the recogniser transcribed it."""
    calls = []
    for path in sorted((folder / "transcript").glob("*.json")):
        segments = json.loads(path.read_bytes())
        started_at = datetime.fromtimestamp(segments[0]["start_timestamp_ms"] / 1000, UTC)
        turns = [{"role": s["speaker_role"], "text": s[kind]} for s in segments if s[kind].strip()]
        calls.append(Call(path.stem, started_at, turns))
    return calls


def _acts(frame: Json) -> set[str]:
    return {action["act"] for action in frame["actions"]}


def _sgd_turns(dialogue: Json) -> Iterator[Json]:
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


def _sgd_labels(dialogue: Json) -> Labels:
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
        for reason, slot, value in _sgd_setbacks(frames)
        if value not in settled
    }
    return Labels(successes, list(unsettled.values()))


def _sgd_setbacks(
    frames: list[Json],
) -> Iterator[tuple[Literal["failed", "declined", "corrected"], str, str]]:
    proposed: dict[str, str] = {}
    for frame in frames:
        acts = _acts(frame)
        stated = {
            action["slot"]: action["canonical_values"][0]
            for action in frame["actions"]
            if action["act"] in ("CONFIRM", "OFFER", "INFORM") and action["canonical_values"]
        }
        if "NOTIFY_FAILURE" in acts and "service_call" in frame:
            yield from (("failed", *pair) for pair in frame["service_call"]["parameters"].items())
        if "NEGATE" in acts and "INFORM" in acts:
            changed = [s for s in stated if s in proposed and proposed[s] != stated[s]]
            yield from (("corrected", slot, proposed[slot]) for slot in changed)
        elif acts & {"NEGATE", "NEGATE_INTENT"}:
            yield from (("declined", *pair) for pair in proposed.items())
        if acts & {"CONFIRM", "OFFER"}:
            proposed = stated if "OFFER" in acts else proposed | stated
        elif acts & {"NOTIFY_SUCCESS", "REQ_MORE"}:
            proposed = {}
