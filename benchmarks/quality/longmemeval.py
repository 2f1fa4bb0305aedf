"""Whether a value that changes between two calls is recalled as it last was."""

from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.datasets.call import Json
from benchmarks.datasets.longmemeval import Session, Update, read_updates
from benchmarks.harness.api import Api, at_once
from benchmarks.quality.spending import spending
from benchmarks.quality.trial import CALLS_AT_ONCE, Trial, replay
from benchmarks.results import Row
from callmemory.language.words import content_stems

_SHARED_WORDS = 2


class Outcome(NamedTuple):
    new_is_recalled: bool
    old_is_current: bool


async def longmemeval(trial: Trial) -> list[Row]:
    updates = trial.some(read_updates(trial.folder("longmemeval")), 2)
    states: list[Json] = []

    async def follow(api: Api, update: Update) -> Outcome:
        states.extend([await replay(api, update.id, session) for session in update.sessions])
        context = await api.recall(update.id, update.question)
        recalled = {memory["id"] for memory in context["memories"]}
        return judge(update, await api.memories(update.id), recalled)

    async with trial.api() as api:
        outcomes = await at_once(CALLS_AT_ONCE, lambda update: follow(api, update), updates)
    return [
        Row.share("LongMemEval: new value recalled", [each.new_is_recalled for each in outcomes]),
        Row.share(
            "LongMemEval: new value recalled, and the old one not current",
            [each.new_is_recalled and not each.old_is_current for each in outcomes],
        ),
        *spending("LongMemEval", states, trial.model_name),
    ]


def judge(update: Update, current: Sequence[Json], recalled_ids: set[str]) -> Outcome:
    *earlier, latest = sorted((s for s in update.sessions if s.marked), key=lambda s: s.started_at)
    return Outcome(
        any(_holds(m, latest, update) for m in current if m["id"] in recalled_ids),
        any(_holds(m, session, update) for m in current for session in earlier),
    )


def _holds(memory: Json, session: Session, update: Update) -> bool:
    """It rests last on a marked turn, and is on the question's subject: a turn says much else."""
    source = memory["evidence"][-1]
    subject = set(content_stems(f"{update.question} {update.answer}"))
    return (
        source["call_id"] == session.id
        and not session.marked.isdisjoint(source["turns"])
        and len(subject.intersection(content_stems(memory["text"]))) >= _SHARED_WORDS
    )
