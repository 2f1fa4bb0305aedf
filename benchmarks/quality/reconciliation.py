"""What becomes of a known fact when another arrives.

The pairs are model-labelled. The built-in judge was written with only the tuning half in view.
"""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.datasets.call import Json
from benchmarks.harness.api import Api, at_once
from benchmarks.quality.trial import CALLS_AT_ONCE, Trial
from benchmarks.results import Row
from callmemory.extraction.port import Action
from callmemory.tenants.policy import Policy

_DATASETS = Path(__file__).parents[1] / "datasets"
_ENDINGS = {Action.REPLACE, Action.RETIRE}


async def reconciliation(trial: Trial) -> list[Row]:
    held_out, tuned_on = await _scored(trial, "held_out"), await _scored(trial, "tuning")
    for row in tuned_on[:2]:
        row.name = row.name.replace("Reconciliation", "Reconciliation, tuned on")
    return [*held_out, *tuned_on[:2]]


async def _scored(trial: Trial, half: str) -> list[Row]:
    lines = (_DATASETS / f"reconciliation_{half}.jsonl").read_bytes().splitlines()
    pairs = trial.some([json.loads(line) for line in lines])
    # Redacting a health detail would change the pair, and with it the right action.
    async with trial.api(policy=Policy(keep_health_details=True)) as api:
        taken = await at_once(CALLS_AT_ONCE, lambda each: _meet(api, *each), enumerate(pairs))
    return score([Action(pair["action"]) for pair in pairs], taken)


def score(labels: Sequence[Action], taken: Sequence[Action | None]) -> list[Row]:
    both = list(zip(labels, taken, strict=True))
    right = [label is action for label, action in both]
    lost = [action in _ENDINGS for label, action in both if label not in _ENDINGS]
    rows = [
        Row.share("Reconciliation: right action", right, at_least=0.85),
        Row.share("Reconciliation: true facts wrongly retired or replaced", lost, at_most=0.02),
    ]
    for label in Action:
        if counts := Counter(action for each, action in both if each is label):
            row = Row.fraction(f"Pairs labelled {label}", counts[label], counts.total())
            row.detail = ", ".join(
                f"{action or 'not stored'} {count}" for action, count in counts.most_common()
            )
            rows.append(row)
    return rows


def action_taken(known_id: str, answer: Json) -> Action:
    """As the answer to the second write shows it."""
    if answer["discarded"]:
        return Action.DISCARD
    (memory,) = answer["memories"]
    if memory["id"] != known_id:
        return Action.ADD
    if memory["retired_by"]:
        return Action.RETIRE
    if not memory["revisions"]:
        return Action.CONFIRM
    return Action.UPDATE if memory["revisions"][-1]["reason"] == "updated" else Action.REPLACE


async def _meet(api: Api, number: int, pair: Json) -> Action | None:
    """None, which counts as wrong, if redaction left nothing of the known fact to store."""
    path = f"/v1/users/pair-{number}/memories"
    first = await api.post(path, memories=[{"text": pair["known"]}], reconcile=False)
    if first["discarded"]:
        return None
    second = await api.post(path, memories=[{"text": pair["incoming"]}])
    return action_taken(first["memories"][0]["id"], second)
