"""make judge"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from callmemory.extraction.builtin.judge import network as served
from callmemory.extraction.builtin.judge.comparison import Comparer
from callmemory.extraction.builtin.judge.network import ACTIONS, WEIGHTS, Embedded
from callmemory.extraction.builtin.judge.reading import Reading
from callmemory.extraction.port import Action
from callmemory.search.embedding import Embedder
from training.judge.network import Network, Side
from training.judge.pairs import UNSEEN, Embed, Pair, lessons, read_pairs, unrelated

_NETWORKS, _EPOCHS, _BATCH = 4, 8, 64
_LEARNING_RATE, _WEIGHT_DECAY, _SMOOTHING = 3e-3, 0.1, 0.02
_COMMON_WORDS = 1800


class Example(NamedTuple):
    known: Side
    incoming: Side
    action: int


def train(pairs: Sequence[Pair], embed: Embed, networks: int, path: Path) -> None:
    texts = sorted({text for pair in pairs for text in (pair.known, pair.incoming)})
    counts = Counter(word for text in texts for word in embed(text).reading.words)
    words = ["", *(word for word, _ in counts.most_common(_COMMON_WORDS))]
    table = {word: row for row, word in enumerate(words)}
    examples = [_example(pair, embed, table) for pair in lessons(pairs, embed)]
    each = [_fit(examples, len(words), seed).stored() for seed in range(networks)]
    arrays = {name: torch.stack([one[name] for one in each]).numpy() for name in each[0]}
    np.savez_compressed(path, allow_pickle=False, words=np.array(words), **arrays)


def _example(pair: Pair, embed: Embed, table: Mapping[str, int]) -> Example:
    def side(said: Embedded, other: Embedded) -> Side:
        is_word = np.ones((len(said.vectors), 1), np.float32)
        return Side(
            *map(torch.from_numpy, (said.vectors, said.clues(other), said.rows(table), is_word))
        )

    known, incoming = embed(pair.known), embed(pair.incoming)
    return Example(side(known, incoming), side(incoming, known), ACTIONS.index(pair.action))


def _fit(examples: Sequence[Example], words: int, seed: int) -> Network:
    torch.manual_seed(seed)
    chance = random.Random(seed)
    batches = [batch for _ in range(_EPOCHS) for batch in _batches(examples, chance)]
    network = Network(examples[0].known, words)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    pace = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _LEARNING_RATE, total_steps=len(batches), pct_start=0.15
    )
    for batch in batches:
        known, incoming, actions = zip(*batch, strict=True)
        scores = network(_padded(known), _padded(incoming))
        loss = torch.nn.functional.cross_entropy(
            scores, torch.tensor(actions), label_smoothing=_SMOOTHING
        )
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        pace.step()
    return network


def _batches(examples: Sequence[Example], chance: random.Random) -> Iterator[Sequence[Example]]:
    """Of much the same length, which spares padding."""

    def rough_lengths(example: Example) -> tuple[float, float]:
        incoming, known = (
            len(side.rows) + chance.uniform(0, 5) for side in (example.incoming, example.known)
        )
        return incoming // 5, known

    by_length = sorted(examples, key=rough_lengths)
    starts = range(0, len(examples), _BATCH)
    return (by_length[start : start + _BATCH] for start in chance.sample(starts, len(starts)))


def _padded(sides: Sequence[Side]) -> Side:
    return Side(*(pad_sequence(list(part), batch_first=True) for part in zip(*sides, strict=True)))


def report(name: str, pairs: Sequence[Pair], comparer: Comparer) -> None:
    findings = (comparer.compare(pair.incoming, pair.known) for pair in pairs)
    taken = [found.action if found else Action.ADD for found in findings]
    print(f"{name}: the actions taken, by the right one")
    for action in ACTIONS:
        counts = Counter(t for pair, t in zip(pairs, taken, strict=True) if pair.action is action)
        if counts:
            print(f"  {action}:", ", ".join(f"{each} {n}" for each, n in counts.most_common()))


def main() -> None:
    parser = argparse.ArgumentParser("training.judge", description="Retrain the built-in judge.")
    parser.add_argument("--report", action="store_true", help="only report on the present weights")
    parser.add_argument("--networks", type=int, default=_NETWORKS, help="how many to average")
    options = parser.parse_args()
    torch.set_num_threads(1)  # The layers are too small to gain from more.
    embedder = Embedder.load()
    embed = cache(lambda text: Embedded.of(Reading(text), embedder))
    if not options.report:
        pairs = read_pairs()
        train(pairs, embed, options.networks, WEIGHTS)
        print(f"Wrote {WEIGHTS}, {WEIGHTS.stat().st_size // 1000} kB, from {len(pairs):,} pairs.")
    unseen, comparer = read_pairs(UNSEEN), Comparer(embedder, served.Network(WEIGHTS))
    report("Unseen pairs", unseen, comparer)
    report("Unrelated pairs", list(unrelated(unseen, embed, len(unseen))), comparer)


if __name__ == "__main__":
    main()
