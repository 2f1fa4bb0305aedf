"""Whether recall finds the memory that answers a question, asked outright or in passing."""

from collections.abc import Sequence
from dataclasses import replace

from benchmarks.datasets.call import Json
from benchmarks.datasets.locomo import BLAND, CHATTY, Caller, Filler, Question, read_callers
from benchmarks.harness.api import Api
from benchmarks.harness.lab import INDEX_NAMES, INDEXES, Index
from benchmarks.harness.peer import open_peer
from benchmarks.harness.shards import build_shards
from benchmarks.quality.trial import Trial
from benchmarks.results import Row
from callmemory import limits
from callmemory.errors import SetupError

_TARGET = 0.76
_MOST_LOST_BY_INFERRING = 0.05
_TOP_SIX = {"limit": 6, "token_budget": limits.RECALL_TOKENS}


async def locomo(trial: Trial) -> list[Row]:
    callers, rows = _callers(trial), []
    for index in INDEXES:
        async with trial.api(index) as api:
            await _store(trial, index, api, callers)
            name = f"LoCoMo hit@6, {INDEX_NAMES[index]}"
            rows.append(_score(name, await _ask(api, callers, _TOP_SIX), at_least=_TARGET))
            rows.append(_score(f"{name}, in 300 tokens", await _ask(api, callers, {})))
    ceiling = [q.is_hit(m["metadata"] for m in c.memories) for c in callers for q in c.questions]
    return [*rows, _score("LoCoMo hit@6, ceiling", ceiling)]


async def mem0(trial: Trial) -> list[Row]:
    rows = []
    async with open_peer(trial.lab.folder) as peer:
        for given, text_alone in (("the same text", False), ("the memory's text alone", True)):
            hits: list[bool] = []
            for caller in _callers(trial):
                await peer.load(caller.memories, text_alone=text_alone)
                searches = await peer.search([question.text for question in caller.questions])
                hits += map(Question.is_hit, caller.questions, (s.metadata for s in searches))
            rows.append(_score(f"LoCoMo hit@6, Mem0 on {given}", hits))
    return rows


async def inferred(trial: Trial) -> list[Row]:
    return [row for index in INDEXES for row in await _inferred(trial, index)]


async def _inferred(trial: Trial, index: Index) -> list[Row]:
    callers, rows = _callers(trial), []
    async with trial.api(index) as api:
        await _store(trial, index, api, callers)
        explicit = _share(await _ask(api, callers, _TOP_SIX))
        for among, filler in (("courtesies", BLAND), ("small talk", CHATTY)):
            hits = _share([hit for c in callers for hit in await _mention(api, c, filler)])
            rows.append(
                Row(
                    name=f"Inferred query among {among}, {INDEX_NAMES[index]}: hit@6 lost",
                    figure=explicit - hits,
                    unit="score",
                    at_most=_MOST_LOST_BY_INFERRING,
                    detail=f"{hits:.3f} against {explicit:.3f}",
                )
            )
    return rows


def _callers(trial: Trial) -> list[Caller]:
    callers = trial.some(read_callers(trial.folder("locomo")), 1)
    return [replace(caller, questions=list(trial.some(caller.questions))) for caller in callers]


async def _store(trial: Trial, index: Index, api: Api, callers: Sequence[Caller]) -> None:
    for caller in callers:
        await api.store(caller.id, caller.memories)
    if index == "weaviate":
        await build_shards(api, trial.store(index), [caller.id for caller in callers])


async def _ask(api: Api, callers: Sequence[Caller], budget: Json) -> list[bool]:
    return [
        _is_hit(question, await api.recall(caller.id, question.text, **budget))
        for caller in callers
        for question in caller.questions
    ]


async def _mention(api: Api, caller: Caller, filler: Filler) -> list[bool]:
    """One call serves for all the questions, since only its last ten turns make the query."""
    call_id = (await api.start(caller.id))["call_id"]
    hits = []
    for question in caller.questions:
        await api.say(call_id, question.dialogue(filler))
        hits.append(_is_hit(question, await api.post(f"/v1/calls/{call_id}/recall", **_TOP_SIX)))
    return hits


def _is_hit(question: Question, context: Json) -> bool:
    if context["degraded"]:
        raise SetupError("degraded", "A recall was degraded, so the figure is not this index's.")
    return question.is_hit(memory["metadata"] for memory in context["memories"])


def _share(hits: Sequence[bool]) -> float:
    return sum(hits) / len(hits)


def _score(name: str, hits: Sequence[bool], **targets: float) -> Row:
    return Row.share(name, hits, **targets).model_copy(update={"unit": "score"})
