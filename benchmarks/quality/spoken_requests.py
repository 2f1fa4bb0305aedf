"""Spoken requests to forget or to stop, and their look-alikes, before the keyless recogniser.

The items are model-written and model-labelled. Only totals are given, so that nobody tunes on the
held-out half.
"""

import json
from pathlib import Path

from benchmarks.quality.trial import Trial
from benchmarks.results import Row
from callmemory.calls.conversation import Speech
from callmemory.extraction.port import Meaning
from callmemory.extraction.spoken_requests import requests_in

_DATASETS = Path(__file__).parents[1] / "datasets"
_EVERYTHING = {Meaning.FORGET_EVERYTHING, Meaning.STOP}


async def spoken_requests(_: Trial) -> list[Row]:
    return [*_score("held_out", "held out"), *_score("tuning", "tuned on")]


def _score(half: str, label: str) -> list[Row]:
    lines = (_DATASETS / f"spoken_requests_{half}.jsonl").read_bytes().splitlines()
    items = [(item["means"], _heard(item)) for item in map(json.loads, lines)]
    started = [bool(heard) for means, heard in items if means == "nothing"]
    true = [(Meaning(means), heard) for means, heard in items if means != "nothing"]
    found = [_reach(means) in map(_reach, heard) for means, heard in true]
    widened = [bool(heard & _EVERYTHING) for means, heard in true if means not in _EVERYTHING]
    name = f"Spoken requests, {label}"
    return [
        Row.share(f"{name}: look-alikes that start a deletion", started, at_most=0.02),
        Row.share(f"{name}: true requests found", found),
        Row.share(f"{name}: one topic taken for everything", widened),
    ]


def _heard(item: dict[str, str]) -> set[Meaning]:
    turns = [Speech(role="agent", text=item["agent"]), Speech(role="caller", text=item["caller"])]
    return {request.means for request in requests_in(turns)}


def _reach(means: Meaning) -> Meaning:
    """A topic is deleted in the same way whether it was named or pointed at."""
    return Meaning.FORGET_TOPIC if means is Meaning.FORGET_THAT else means
