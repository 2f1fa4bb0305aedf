"""Whether the built-in extractor finds the caller's turns that hold a fact.

The calls and their facts are model-written, and held out: only totals are given.
"""

import json
from pathlib import Path

from benchmarks.datasets.call import Json
from benchmarks.quality.trial import Trial
from benchmarks.results import Row
from callmemory.calls.conversation import Conversation
from callmemory.extraction.builtin import BuiltinExtractor
from callmemory.extraction.evidence import Citations
from callmemory.extraction.port import Fact
from callmemory.search.embedding import Embedder

_CALLS = Path(__file__).parents[1] / "datasets" / "natural_calls_held_out.jsonl"


async def citing(trial: Trial) -> list[Row]:
    calls = [json.loads(line) for line in _CALLS.read_bytes().splitlines()]
    extractor = BuiltinExtractor(Embedder.load())
    english = trial.some([call for call in calls if call["language"] == "en"])
    turns = [turn for call in english for turn in await _caller_turns(call, extractor)]
    return [
        Row.share(
            "Built-in: caller turns with a fact that are cited",
            [is_cited for holds_a_fact, is_cited in turns if holds_a_fact],
            at_least=0.75,
        ),
        Row.share(
            "Built-in: cited caller turns that hold a fact",
            [holds_a_fact for holds_a_fact, is_cited in turns if is_cited],
            at_least=0.75,
        ),
        Row.share("The same, if every caller turn were cited", [holds for holds, _ in turns]),
    ]


async def _caller_turns(call: Json, extractor: BuiltinExtractor) -> list[tuple[bool, bool]]:
    """For each: whether it holds a fact, and whether a kept fact cites it."""
    conversation = Conversation(turns=call["turns"], started_at=call["started_at"])
    checked = map(Citations(conversation).check, (await extractor.extract(conversation)).facts)
    cited = {turn for fact in checked if isinstance(fact, Fact) for turn in fact.turns}
    labelled = {turn for fact in call["facts"] for turn in fact["turns"]}
    spoken = (at for at, turn in enumerate(conversation.turns) if turn.role == "caller")
    return [(at in labelled, at in cited) for at in spoken]
