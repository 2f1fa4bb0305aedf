"""The model-written, model-labelled pairs of `pairs.tsv`, and more that follow from them."""

import csv
import random
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from callmemory.extraction.builtin.judge.network import Embedded
from callmemory.extraction.port import Action
from training.examples import read_rows

Embed = Callable[[str], Embedded]

_PAIRS = Path(__file__).with_name("pairs.tsv")
UNSEEN = _PAIRS.with_name("unseen.tsv")
"""Never trained on, so that the judge's thresholds can be chosen on them."""
_PARTIAL = "partial"
"""The label of a statement that repeats only some of the known one."""
_TIMES = {"tests": 20}
"""How often a writer's pairs are shown. Once, unless given here."""
_SPOKEN = {"fact", "preference", "constraint", "issue", "resolved", "plan", "promise"}
_ANOTHER_SUBJECT = 0.35
_DRAWN = 12
_MEMORIES, _ANOTHER_FACT = 40, 0.55
_THING = re.compile(r"(?i)\b(?:an?|the|my|our) (?-i:([a-z]{3,}))\b")
_AKIN, _SYNONYMOUS = 0.4, 0.6


class Pair(NamedTuple):
    writer: str
    label: str
    known: str
    incoming: str

    @property
    def action(self) -> Action:
        return Action.CONFIRM if self.label == _PARTIAL else Action(self.label)


def read_pairs(path: Path = _PAIRS) -> list[Pair]:
    with path.open(encoding="utf-8", newline="") as file:
        return [Pair(**row) for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]


def lessons(pairs: Sequence[Pair], embed: Embed) -> list[Pair]:
    shown = [pair for pair in pairs for _ in range(_TIMES.get(pair.writer, 1))]
    return [
        *shown,
        *_reversed(pairs),
        *_of_other_things(pairs, embed),
        *unrelated(pairs, embed, len(pairs) // 2),
        *_new_facts(pairs, embed, len(pairs) // 8),
    ]


def unrelated(pairs: Sequence[Pair], embed: Embed, count: int) -> Iterator[Pair]:
    """Most that a statement meets is on another subject. Each meets the nearest of a few such."""
    chance = random.Random(0)
    clauses = _clauses()
    notes = sorted({pair.known for pair in read_pairs() if ": " in pair.known})
    known = [pair.known for pair in pairs]

    def likeness(one: str, other: str) -> float:
        return float(embed(one).gist @ embed(other).gist)

    for pair in chance.choices(pairs, k=count):
        (pool,) = chance.choices([known, clauses, notes], weights=[14, 5, 1])
        drawn = chance.choices(pool, k=_DRAWN)
        if others := [text for text in drawn if likeness(text, pair.known) < _ANOTHER_SUBJECT]:
            nearest = max(others, key=lambda text: likeness(text, pair.incoming))
            yield Pair(pair.writer, Action.ADD, nearest, pair.incoming)


def _new_facts(pairs: Sequence[Pair], embed: Embed, count: int) -> Iterator[Pair]:
    """Among a caller's many memories, one is often a little like a new fact by chance."""
    chance = random.Random(0)
    clauses = _clauses()
    facts = [*clauses, *sorted({pair.known for pair in pairs})]
    for incoming in chance.choices(clauses, k=count):
        drawn = chance.sample(facts, _MEMORIES)
        likeness = {text: float(embed(text).gist @ embed(incoming).gist) for text in drawn}
        nearest = max(drawn, key=likeness.__getitem__)
        if likeness[nearest] < _ANOTHER_FACT:
            yield Pair("clauses", Action.ADD, nearest, incoming)


def _clauses() -> list[str]:
    return [row.clause for row in read_rows() if row.label in _SPOKEN]


def _reversed(pairs: Sequence[Pair]) -> Iterator[Pair]:
    """The whole after a part of it adds detail, and the same is the same either way round."""
    for writer, label, known, incoming in pairs:
        if label == _PARTIAL:
            yield Pair(writer, Action.UPDATE, incoming, known)
        elif label == Action.CONFIRM:
            yield Pair(writer, label, incoming, known)


def _of_other_things(pairs: Sequence[Pair], embed: Embed) -> Iterator[Pair]:
    """What ends a van ends a boat if it is said of the boat, and leaves the boat alone if not."""
    chance = random.Random(0)
    things = sorted({thing for pair in pairs for thing in _things_in_both(pair)})
    vectors = np.stack([embed(thing).gist for thing in things])
    for pair in pairs:
        if not (shared := _things_in_both(pair)):
            continue
        thing = chance.choice(shared)
        likeness = vectors @ embed(thing).gist
        if akin := np.flatnonzero((likeness > _AKIN) & (likeness < _SYNONYMOUS)).tolist():
            other = things[chance.choice(akin)]
            known, incoming = (re.sub(rf"\b{thing}\b", other, text) for text in pair[2:])
            yield pair._replace(known=known, incoming=incoming)
            if pair.action is not Action.ADD:
                yield pair._replace(known=known, label=Action.ADD)


def _things_in_both(pair: Pair) -> list[str]:
    named = {*_THING.findall(pair.known), *_THING.findall(pair.incoming)}
    return sorted(named.intersection(*(re.findall(r"\w+", text) for text in pair[2:])))
