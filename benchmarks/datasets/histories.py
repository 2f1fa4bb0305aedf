"""Customers' calls over months, with what each greeting must and must not say (model-labelled)."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from benchmarks.datasets.call import Json

Half = Literal["tuning", "held_out"]


class Item(BaseModel):
    what: str
    match: list[list[str]]
    """A line tells of it if it has one alternative from each of these lists."""
    unless: list[str] = []

    def is_in(self, line: str) -> bool:
        text = line.lower()
        found = (any(word in text for word in alternatives) for alternatives in self.match)
        return all(found) and not any(word in text for word in self.unless)


class Labels(BaseModel):
    must: list[Item]
    must_not: list[Item]
    may: list[Item]

    def judge(self, line: str) -> Literal["good", "stale", "junk"]:
        if any(item.is_in(line) for item in self.must_not):
            return "stale"
        return "good" if any(item.is_in(line) for item in (*self.must, *self.may)) else "junk"


class PastCall(BaseModel):
    at: datetime
    intent: str | None
    brief: Labels | None
    """For its greeting. The first call has none."""
    turns: list[Json]


class History(BaseModel):
    trade: str
    calls: list[PastCall]


def read_histories(half: Half) -> list[History]:
    lines = Path(__file__).with_name(f"histories_{half}.jsonl").read_bytes().splitlines()
    return [History.model_validate_json(line) for line in lines]
