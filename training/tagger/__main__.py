"""make tagger"""

import io
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

import onnx
import torch

from callmemory.redaction.tagging.tagger import LABELS, WEIGHTS, columns_of, inputs_for
from callmemory.redaction.tagging.tokens import Token
from callmemory.redaction.tagging.vectors import word_vectors
from training.tagger.calls import Call, Labelled, labelled, ordinary_calls, read_calls
from training.tagger.network import Example, Network, fit
from training.tagger.variants import Variants

_EPOCHS = 20
_SHARES = (3, 1, 1, 1)
"""How often an epoch takes a call as it was written, and as each of its variants."""
_FEWEST_USES = 24
"""A rarer trait gets no weight, so a word in few calls is known only by its vector."""


def train(calls: Sequence[Call], path: Path) -> None:
    chance = Random(0)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)  # Tiny gradients would slow the processor many times over.
    variants = Variants(word_vectors().words, chance)
    forms = [[labelled(call) for call in calls]]
    forms += ([labelled(variants.of(call)) for call in calls] for _ in _SHARES[1:])
    uses = Counter(name for tokens, _ in forms[0] + forms[1] for name in _trait_names(tokens))
    names = sorted(name for name, count in uses.items() if count >= _FEWEST_USES)
    columns = columns_of(names)
    examples = [[_example(form, columns) for form in ways] for ways in zip(*forms, strict=True)]
    epochs = [[chance.choices(ways, _SHARES)[0] for ways in examples] for _ in range(_EPOCHS)]
    network = Network(examples[0][0].vectors.shape[1], names, len(LABELS))
    fit(network, epochs, chance)
    _save(network, examples[0][0], names, path)


def _trait_names(tokens: Sequence[Token]) -> set[str]:
    return {name for token in tokens for name in token.traits}


def _example(call: Labelled, columns: Mapping[str, int]) -> Example:
    tokens, kinds = call
    vectors, traits = map(torch.from_numpy, inputs_for(tokens, columns))
    return Example(vectors.half(), traits.int(), torch.tensor(list(map(LABELS.index, kinds))))


def _save(network: Network, example: Example, traits: Sequence[str], path: Path) -> None:
    exported = io.BytesIO()
    torch.onnx.export(
        network,
        (example.vectors[:, None].float(), example.traits[:, None].long()),
        exported,
        input_names=["vectors", "traits"],
        output_names=["scores"],
        dynamic_axes={name: {0: "tokens"} for name in ("vectors", "traits", "scores")},
        dynamo=False,
    )
    model = onnx.load_from_string(exported.getvalue())
    onnx.helper.set_model_props(model, {"traits": "\n".join(traits)})
    onnx.save(model, path)


def main() -> None:
    calls = read_calls() + ordinary_calls()
    train(calls, WEIGHTS)
    print(f"Wrote {WEIGHTS}, {WEIGHTS.stat().st_size // 1000} kB, from {len(calls):,} calls.")


if __name__ == "__main__":
    main()
