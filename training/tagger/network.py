"""The tagger's network, and how it is fitted."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from callmemory.redaction.tagging.tokens import is_spelling

_WIDTH, _HIDDEN, _LAYERS = 96, 128, 2
_DROPOUT = 0.3
_TRAITS_HIDDEN, _WORDS_HIDDEN, _SPELLINGS_HIDDEN = 0.05, 0.07, 0.35
"""A recogniser mishears words, and callers use ones that no training call has."""
_LEARNING_RATE = 4e-3
_TOKENS_IN_A_BATCH = 1200
_PADDING = -100


class Example(NamedTuple):
    vectors: Tensor
    traits: Tensor
    labels: Tensor


class Network(nn.Module):
    """A bidirectional LSTM over each token's word vector and the sum of its traits."""

    def __init__(self, vector_size: int, traits: Sequence[str], labels: int) -> None:
        super().__init__()
        self.is_spelling = torch.tensor([False, *map(is_spelling, traits)])
        self.vectors = nn.Linear(vector_size, _WIDTH)
        self.traits = nn.Embedding(len(traits) + 1, _WIDTH, padding_idx=0)
        with torch.no_grad():
            self.traits.weight *= 0.1
        self.dropout = nn.Dropout(_DROPOUT)
        self.context = nn.LSTM(_WIDTH, _HIDDEN, _LAYERS, dropout=_DROPOUT, bidirectional=True)
        self.labels = nn.Linear(2 * _HIDDEN + _WIDTH, labels)

    def forward(self, vectors: Tensor, traits: Tensor) -> Tensor:
        """Each is by token and then by call."""
        tokens = self.dropout(self.vectors(vectors) + self.traits(traits).sum(dim=2))
        context, _ = self.context(tokens)
        scores: Tensor = self.labels(torch.cat([self.dropout(context), tokens], dim=2))
        return scores


def fit(network: Network, epochs: Sequence[Sequence[Example]], chance: Random) -> None:
    optimiser = torch.optim.AdamW(
        network.parameters(), _LEARNING_RATE, weight_decay=0.05, fused=True
    )
    for number, examples in enumerate(epochs):
        batches = list(_batches(examples, chance))
        chance.shuffle(batches)
        total = 0.0
        for step, batch in enumerate(batches):
            done = (number + step / len(batches)) / len(epochs)
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * _pace(done)
            loss = _loss(network, [_joined(row) for row in batch])
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
            total += loss.item()
        print(f"Epoch {number + 1} of {len(epochs)}: loss {total / len(batches):.4f}", flush=True)
    network.eval()


def _pace(done: float) -> float:
    """A short warm-up, a level stretch, and a long fall to nothing."""
    return min(30 * done + 0.01, 1, 1.5 * (1 - done))


def _batches(examples: Sequence[Example], chance: Random) -> Iterator[list[list[Example]]]:
    """The calls are excerpts, so some are run together to the length of a whole one."""
    waiting, rows = chance.sample(examples, len(examples)), []
    while waiting:
        count = chance.choice((1, 1, 1, 1, 2, 3))
        rows.append(waiting[-count:])
        del waiting[-count:]
    batch: list[list[Example]] = []
    for row in sorted(rows, key=_length):
        batch.append(row)
        if len(batch) * _length(row) >= _TOKENS_IN_A_BATCH:
            yield batch
            batch = []


def _length(row: Sequence[Example]) -> int:
    return sum(len(example.labels) for example in row)


def _joined(row: Sequence[Example]) -> Example:
    return Example(*map(torch.cat, zip(*row, strict=True)))


def _loss(network: Network, batch: Sequence[Example]) -> Tensor:
    vectors = pad_sequence([example.vectors for example in batch]).float()
    traits = pad_sequence([example.traits for example in batch]).long()
    labels = pad_sequence([example.labels for example in batch], padding_value=_PADDING)
    draw = torch.rand(*labels.shape, 1)
    vectors *= draw > _WORDS_HIDDEN
    traits *= ~(network.is_spelling[traits] & (draw < _SPELLINGS_HIDDEN))
    traits *= torch.rand(traits.shape) > _TRAITS_HIDDEN
    scores = network(vectors, traits)
    return nn.functional.cross_entropy(
        scores.flatten(0, 1), labels.flatten(), ignore_index=_PADDING
    )
