"""What a request to forget a topic takes, and what it offers as candidates. It needs no server.

The requests are model-written and model-labelled. Only totals are given, so that nobody tunes on
a miss in the held-out half.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.datasets.call import Json
from benchmarks.quality.trial import Trial
from benchmarks.results import Row
from callmemory.deletion.matching import match
from callmemory.memories.memory import Evidence, Kind, Memory
from callmemory.records.memories import StoredEntry
from callmemory.search.embedding import Embedder
from callmemory.settings import Settings
from callmemory.values import now

_DATASETS = Path(__file__).parents[1] / "datasets"


@dataclass(frozen=True)
class Outcome:
    """Of one request. Memories are named by their positions."""

    meant: set[int]
    acceptable: set[int]
    taken: set[int]
    offered: set[int]
    stored: int


async def topic_deletion(trial: Trial) -> list[Row]:
    embedder = Embedder.load(Settings.load().embedding_model)
    return score([o for caller in trial.some(callers("held_out")) for o in tried(caller, embedder)])


def callers(half: str) -> list[Json]:
    lines = (_DATASETS / f"topic_requests_{half}.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]


def tried(caller: Json, embedder: Embedder) -> Iterator[Outcome]:
    source = Evidence(said_at=now(), source="api")
    memories = [
        Memory(id=str(position), text=text, kind=Kind.FACT, evidence=(source,), stored_at=now())
        for position, text in enumerate(caller["memories"])
    ]
    vectors = embedder.embed_statements(memories)
    entries = [StoredEntry(m, v, embedder.name) for m, v in zip(memories, vectors, strict=True)]
    for request in caller["requests"]:
        found = match(request["about"], entries, embedder)
        yield Outcome(
            meant=set(request["meant"]),
            acceptable=set(request["acceptable"]),
            taken={int(memory.id) for memory in found.taken},
            offered={int(memory.id) for memory in found.candidates},
            stored=len(memories),
        )


def score(outcomes: list[Outcome]) -> list[Row]:
    unrelated = [bool(o.taken - o.meant - o.acceptable) for o in outcomes]
    meaning_some = [o for o in outcomes if o.meant]
    stored = sum(o.stored for o in outcomes) / len(outcomes)
    return [
        Row.share("Topic deletion: takes something unrelated", unrelated, at_most=0.01),
        Row.share(
            "Topic deletion: takes or offers all that was meant",
            [o.meant <= o.taken | o.offered for o in meaning_some],
            at_least=0.95,
        ),
        Row.share(
            "Topic deletion: takes all that was meant, unasked",
            [o.meant <= o.taken for o in meaning_some],
        ),
        Row(
            name="Topic deletion: candidates offered, mean",
            figure=sum(len(o.offered) for o in outcomes) / len(outcomes),
            unit="score",
            detail=f"of {stored:.1f} memories",
        ),
    ]
