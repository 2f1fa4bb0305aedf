"""The judge's network in torch. Its layers have the names by which the service reads them."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from callmemory.extraction.builtin.judge.network import (
    ACTIONS,
    GIVEN_LIKENESS,
    LEARNED_LIKENESS,
    RARE_WORD,
)

_WIDTH = 64
_VECTOR_DROPOUT, _WORD_DROPOUT, _DROPOUT = 0.3, 0.2, 0.1
_GAINS = {"vector": 8, "clues": 2, "word": 3}
"""Each kind of input is scaled to learn at its best pace. The stored weights include that."""


class Side(NamedTuple):
    """The known or the incoming statements of a batch, padded to one length."""

    vectors: Tensor
    clues: Tensor
    rows: Tensor
    is_word: Tensor


class Network(nn.Module):
    def __init__(self, like: Side, words: int) -> None:
        super().__init__()
        self.vector = nn.Linear(like.vectors.shape[-1], _WIDTH)
        self.clues = nn.Linear(like.clues.shape[-1], _WIDTH)
        self.word = nn.Embedding(words, _WIDTH)
        nn.init.normal_(self.word.weight, std=0.05)
        self.context = nn.Linear(3 * _WIDTH, _WIDTH)
        self.known, self.incoming = _Comparison(), _Comparison()
        self.pair = nn.Linear(4 * _WIDTH, 2 * _WIDTH)
        self.action = nn.Linear(2 * _WIDTH, len(ACTIONS))

    def forward(self, known: Side, incoming: Side) -> Tensor:
        old, new = self._read(known), self._read(incoming)
        likeness = GIVEN_LIKENESS * known.vectors @ incoming.vectors.mT
        likeness = likeness + LEARNED_LIKENESS * old @ new.mT
        lost = self.known(old, _attention(likeness, incoming) @ new, known)
        added = self.incoming(new, _attention(likeness.mT, known) @ old, incoming)
        both = functional.dropout(torch.cat([lost, added], -1), _DROPOUT)
        scores: Tensor = self.action(self.pair(both).relu())
        return scores

    def stored(self) -> dict[str, Tensor]:
        return {
            name: (_GAINS.get(name.partition(".")[0], 1) * weights).half()
            for name, weights in self.state_dict().items()
        }

    def _read(self, side: Side) -> Tensor:
        rows = side.rows.masked_fill(torch.rand(side.rows.shape) < _WORD_DROPOUT, RARE_WORD)
        words = (
            _GAINS["vector"] * self.vector(_dropped(side.vectors, _VECTOR_DROPOUT))
            + _GAINS["clues"] * self.clues(side.clues)
            + _GAINS["word"] * self.word(rows)
        )
        return _in_context(self.context, words.relu(), side)


class _Comparison(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.compare = nn.Linear(4 * _WIDTH, _WIDTH)
        self.context = nn.Linear(3 * _WIDTH, _WIDTH)

    def forward(self, words: Tensor, aligned: Tensor, side: Side) -> Tensor:
        both = torch.cat([words, aligned, (words - aligned).abs(), words * aligned], -1)
        each = _in_context(self.context, self.compare(_dropped(both, _DROPOUT)).relu(), side)
        return torch.cat([each.amax(1), each.sum(1) / side.is_word.sum(1)], -1)


def _in_context(layer: nn.Linear, words: Tensor, side: Side) -> Tensor:
    padded = functional.pad(words * side.is_word, (0, 0, 1, 1))
    near: Tensor = layer(torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], -1))
    return (words + near.relu()) * side.is_word


def _attention(likeness: Tensor, to: Side) -> Tensor:
    return likeness.masked_fill(to.is_word.mT == 0, -torch.inf).softmax(-1)


def _dropped(words: Tensor, share: float) -> Tensor:
    """The same columns go from every word of a statement, or its neighbours would supply them."""
    return words * functional.dropout(torch.ones_like(words[:, :1]), share)
