"""Whether a greeting tells what a colleague who took the earlier calls would know."""

from collections.abc import Sequence

from benchmarks.datasets.histories import History, Labels, read_histories
from benchmarks.harness.api import Api, at_once
from benchmarks.quality.trial import CALLS_AT_ONCE, Trial
from benchmarks.results import Row
from callmemory.values import new_id

Greeting = tuple[Labels, str]


async def brief(trial: Trial) -> list[Row]:
    histories = trial.some(read_histories("held_out"), 2)
    async with trial.api() as api:
        greeted = await at_once(CALLS_AT_ONCE, lambda history: _follow(api, history), histories)
    return scored([greeting for greetings in greeted for greeting in greetings])


def scored(greetings: Sequence[Greeting]) -> list[Row]:
    told: list[bool] = []
    verdicts: list[str] = []
    for labels, block in greetings:
        lines = block.splitlines()[2:-1]
        told += [any(map(item.is_in, lines)) for item in labels.must]
        verdicts += map(labels.judge, lines)
    return [
        Row.share("Brief: what must be there", told, at_least=0.8),
        Row.share("Brief: lines stale or junk", [v != "good" for v in verdicts], at_most=0.05),
        Row.share("Brief: lines stale", [verdict == "stale" for verdict in verdicts]),
    ]


async def _follow(api: Api, history: History) -> list[Greeting]:
    user, greetings = new_id(), []
    for call in history.calls:
        started = await api.start(user, started_at=call.at.isoformat(), intent=call.intent)
        if call.brief:
            greetings.append((call.brief, started["context"]["text"]))
        await api.say(started["call_id"], call.turns)
        await api.end(started["call_id"])
        await api.settled(started["call_id"])
    return greetings
