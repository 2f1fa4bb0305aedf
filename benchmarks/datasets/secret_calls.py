"""Calls whose secrets and harmless numbers are labelled. `secrets/README.md` tells their origin."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from callmemory.calls.conversation import Speech

_FOLDER = Path(__file__).parent / "secrets"


class Label(BaseModel):
    turn: int
    text: str


class LabelledCall(BaseModel):
    turns: list[Speech]
    secrets: list[Label]
    harmless: list[Label]


def read_secret_calls(name: str, half: Literal["tuning", "held_out"]) -> list[LabelledCall]:
    lines = (_FOLDER / f"{name}_{half}.jsonl").read_text(encoding="utf-8").splitlines()
    return [LabelledCall.model_validate_json(line) for line in lines]
