"""The knowledge-update questions of LongMemEval (Wu et al., ICLR 2025; MIT)."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.datasets.call import Call, Json


@dataclass(frozen=True)
class Session(Call):
    marked: frozenset[int]
    """The turns that the authors mark as holding the answer."""


@dataclass(frozen=True)
class Update:
    id: str
    question: str
    answer: str
    sessions: list[Session]
    """In the file's order, which is not always that of their dates."""


def read_updates(folder: Path) -> list[Update]:
    updates = (
        Update(raw["question_id"], raw["question"], str(raw["answer"]), _sessions(raw))
        for path in sorted(folder.glob("*.json"))
        for raw in json.loads(path.read_bytes())
        if raw["question_type"] == "knowledge-update"
    )
    return [each for each in updates if sum(bool(s.marked) for s in each.sessions) > 1]


def _sessions(raw: Json) -> list[Session]:
    return [
        Session(
            f"{raw['question_id']}-{place}",
            datetime.strptime(date, "%Y/%m/%d (%a) %H:%M").replace(tzinfo=UTC),
            [
                {"role": "caller" if turn["role"] == "user" else "agent", "text": turn["content"]}
                for turn in turns
            ],
            frozenset(number for number, turn in enumerate(turns) if turn.get("has_answer")),
        )
        for place, (date, turns) in enumerate(
            zip(raw["haystack_dates"], raw["haystack_sessions"], strict=True)
        )
    ]
