"""Writes down all that real calls leave behind, since only a reader can tell what is junk."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.datasets.call import Call, Json
from benchmarks.datasets.harper_valley import read_harper_valley
from benchmarks.datasets.sgd import read_sgd
from benchmarks.harness.api import Api, at_once
from benchmarks.quality.spending import spending
from benchmarks.quality.trial import CALLS_AT_ONCE, Trial, replay
from benchmarks.results import Row


async def remembered(trial: Trial) -> list[Row]:
    bank = trial.folder("harper_valley")
    sets = {
        "Harper Valley, as people transcribed it": read_harper_valley(bank),
        "Harper Valley, as a recogniser did": [
            replace(call, id=f"{call.id}-recognised")
            for call in read_harper_valley(bank, "transcript")
        ],
        "SGD": list[Call](read_sgd(trial.folder("sgd"))),
    }
    rows, lines = [], []
    async with trial.api("weaviate") as api:
        for name, calls in sets.items():
            outcomes = await at_once(CALLS_AT_ONCE, lambda c: _held(api, c), trial.some(calls, 3))
            lines += [f"# {name}", "", *(line for each in outcomes for line in _lines(*each))]
            kept = sum(len(export["memories"]) for _, export in outcomes)
            detail = f"from {len(outcomes)} calls"
            rows.append(Row(name=f"Memories: {name}", figure=kept, unit="count", detail=detail))
            rows += spending(name, [state for state, _ in outcomes], trial.model_name)
    trial.remembered.write_text("\n".join(lines), encoding="utf-8")
    print(f"All that was remembered is in {trial.remembered}.")
    return rows


async def _held(api: Api, call: Call) -> tuple[Json, Json]:
    return await replay(api, call.id, call), await api.get(f"/v1/users/{call.id}/export")


def _lines(state: Json, export: Json) -> Iterator[str]:
    yield f"## {state['call_id']} ({state['status']})"
    for memory in (*export["memories"], *export["summaries"]):
        ended = " (retired)" if memory["retired_by"] else ""
        yield f"- {memory['kind']}{ended}: {memory['text']}"
        yield from (f"  - was: {revision['text']}" for revision in memory["revisions"])
    yield from (f"- discarded: {each['text']} ({each['reason']})" for each in state["discarded"])
    yield ""
