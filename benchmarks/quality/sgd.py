"""Whether only confirmed outcomes are kept."""

from benchmarks.datasets.call import Json
from benchmarks.datasets.sgd import Dialogue, read_sgd
from benchmarks.harness.api import Api, at_once
from benchmarks.quality.sgd_score import Score, score
from benchmarks.quality.spending import spending
from benchmarks.quality.trial import CALLS_AT_ONCE, Trial, replay
from benchmarks.results import Row


async def sgd(trial: Trial) -> list[Row]:
    dialogues = trial.some(read_sgd(trial.folder("sgd")))
    async with trial.api() as api:
        outcomes = await at_once(CALLS_AT_ONCE, lambda each: _scored(api, each), dialogues)
    total = sum((each for _, each in outcomes), Score())
    return [
        Row.fraction(
            "SGD: successful transactions remembered, with their final values",
            total.remembered,
            total.transactions,
            at_least=0.95,
        ),
        Row.fraction(
            "SGD: failed, declined or corrected values kept",
            total.kept,
            total.unsettled,
            at_most=0.01,
        ),
        *spending("SGD", [state for state, _ in outcomes], trial.model_name),
    ]


async def _scored(api: Api, dialogue: Dialogue) -> tuple[Json, Score]:
    state = await replay(api, dialogue.id, dialogue)
    texts = [memory["text"] for memory in await api.memories(dialogue.id)]
    return state, score(texts, dialogue.labels)
