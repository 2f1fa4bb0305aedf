"""Which true and which wrong facts get past the exact checks and the second request.

The first reply proposes a call's true and wrong facts together. The second was written by a model
that saw only the product's request, and is replayed. Only totals are given: the calls are held out.
"""

import json
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from benchmarks.datasets.call import Json
from benchmarks.quality.scripted_model import ScriptedModel, scripted_model
from benchmarks.quality.trial import Trial
from benchmarks.results import Row

_DATASETS = Path(__file__).parents[1] / "datasets"
CALLS = _DATASETS / "natural_calls_held_out.jsonl"
TUNING_CALLS = _DATASETS / "natural_calls_tuning.jsonl"
VERDICTS = _DATASETS / "natural_calls_held_out_verdicts.jsonl"
"""A line for each call, with the verdicts by fact, so that they outlast a change of prompt."""

_UNSTATED = {"status": "open"} | dict.fromkeys(
    ("key", "about", "field", "value", "starts_on", "expires_on", "due_at")
)
SOUND: Json = {"reason": "", "finding": "sound", "reworded": None, "action": "add", "merged": None}
_UNSUPPORTED = SOUND | {"finding": "unsupported", "action": "discard"}


@dataclass(frozen=True)
class Fate:
    is_true: bool
    was_shown: bool
    """It passed the checks before the second request."""
    was_reworded: bool
    is_kept: bool


def read_lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def proposals(call: Json) -> dict[str, Json]:
    """The call's facts by name, in an order that does not tell the true from the wrong."""
    named = [
        (f"{label} {number}", fact)
        for label, key in (("true", "facts"), ("wrong", "wrong"))
        for number, fact in enumerate(call[key])
    ]
    random.Random(call["started_at"]).shuffle(named)
    return dict(named)


def first_reply(call: Json) -> Json:
    parts = ("text", "kind", "turns", "quote", "confirmed_by")
    facts = [_UNSTATED | {part: fact[part] for part in parts} for fact in proposals(call).values()]
    empty: Json = {"secrets": [], "requests": [], "summary_turns": [], "summary": ""}
    return empty | {"language": call["language"], "resolved": None, "facts": facts}


def all_sound(document: Json) -> Json:
    claims = (statement["index"] for statement in document["incoming"])
    verdicts: list[Json] = [
        SOUND | {"claim": claim, "reason": "As said", "targets": []} for claim in claims
    ]
    return {"verdicts": verdicts, "summary": document.get("summary", {}).get("text", "")}


def names_in(document: Json, call: Json) -> list[str]:
    """Which fact each statement of a second request is."""
    texts = {name: fact["text"] for name, fact in proposals(call).items()}
    return [_nearest(statement["text"], texts) for statement in document["incoming"]]


async def verification(trial: Trial) -> list[Row]:
    recorded = trial.some(list(zip(read_lines(CALLS), read_lines(VERDICTS), strict=True)))
    async with scripted_model(trial.lab) as model:
        return score([fate for each in recorded for fate in await fates(model, *each)])


async def fates(model: ScriptedModel, call: Json, verdicts: Mapping[str, Json]) -> list[Fate]:
    shown: list[str] = []

    def second_reply(document: Json) -> Json:
        shown[:] = names_in(document, call)
        return {"verdicts": [verdict(*each) for each in enumerate(shown)], "summary": ""}

    def verdict(index: int, name: str) -> Json:
        # A fact that the writer was never shown gets the verdict that is worst for the score.
        given = verdicts.get(name) or (_UNSUPPORTED if name.startswith("true") else SOUND)
        targets = [shown.index(each) for each in given.get("targets", ()) if each in shown]
        is_orphan = given["finding"] in {"sound", "reworded"} and not targets
        return (
            given | {"claim": index, "targets": targets} | ({"action": "add"} if is_orphan else {})
        )

    state, memories = await model.consolidate(call, first_reply(call), second_reply)
    reworded = {name: v["reworded"]["text"] for name, v in verdicts.items() if v["reworded"]}
    texts = {name: reworded.get(name) or fact["text"] for name, fact in proposals(call).items()}
    dropped = {name for name, v in verdicts.items() if v["action"] == "discard"}
    dropped |= {_nearest(text, texts) for text in _ended(state, memories) if text}
    is_done = state["status"] == "done"
    return [
        Fate(
            is_true=name.startswith("true"),
            was_shown=name in shown,
            was_reworded=name in reworded,
            is_kept=is_done and name in shown and name not in dropped,
        )
        for name in texts
    ]


def score(fates: Sequence[Fate]) -> list[Row]:
    true, wrong = ([fate for fate in fates if fate.is_true is label] for label in (True, False))
    return [
        Row.share("Verification: true facts kept", [f.is_kept for f in true], at_least=0.98),
        Row.share(
            "Verification: wrong facts kept as proposed",
            [f.is_kept and not f.was_reworded for f in wrong],
            at_most=0.10,
        ),
        Row.share(
            "Verification: wrong facts reworded, and then kept",
            [f.is_kept and f.was_reworded for f in wrong],
        ),
        Row.share(
            "Verification: true facts reworded, and then kept",
            [f.is_kept and f.was_reworded for f in true],
        ),
        Row.share(
            "Verification: true facts dropped before the second request",
            [not f.was_shown for f in true],
        ),
        Row.share(
            "Verification: wrong facts dropped before the second request",
            [not f.was_shown for f in wrong],
        ),
    ]


def _ended(state: Json, memories: Sequence[Json]) -> list[str]:
    """The texts that were discarded, or that another fact of the same call replaced or retired."""
    revisions = (revision for memory in memories for revision in memory["revisions"])
    return [
        *(outcome["text"] for outcome in state["discarded"]),
        *(revision["text"] for revision in revisions if revision["reason"] == "replaced"),
        *(memory["text"] for memory in memories if memory["retired_by"]),
    ]


def _nearest(text: str, texts: Mapping[str, str]) -> str:
    """Redaction may have changed it a little."""
    return max(texts, key=lambda name: SequenceMatcher(None, text, texts[name]).ratio())
