"""make heads"""

import argparse
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report
from sklearn.model_selection import GroupKFold, cross_val_predict

from callmemory.extraction.builtin.classifier import PROBE, WEIGHTS
from callmemory.search.embedding import Embedder
from training.examples import Example, common_words, examples, read_rows

_LOOSENESS = {"boundary": 10, "duration": 10, "status": 100}
"""The inverse strength of regularisation. Thirty, unless given here."""
_FEWEST_USES = {"boundary": 6, "status": 1}
"""A term that fewer examples have gets no weight. Two, unless given here."""


def train(name: str, given: Sequence[Example], *, validate: bool) -> dict[str, Any]:
    """The arrays that `Head.stored_in` reads."""
    vectorizer = TfidfVectorizer(analyzer=list, binary=True, min_df=_FEWEST_USES.get(name, 2))
    terms = vectorizer.fit_transform([example.features.terms for example in given])
    vectors = sparse.csr_matrix(np.stack([example.features.vector for example in given]))
    features = sparse.hstack([vectors, terms], format="csr")
    labels = [example.label for example in given]
    model = LogisticRegression(C=_LOOSENESS.get(name, 30), max_iter=1000)
    if validate:
        groups = [example.group for example in given]
        guessed = cross_val_predict(model, features, labels, groups=groups, cv=GroupKFold(5))
        print(name, classification_report(labels, guessed), sep="\n")
    model.fit(features, labels)
    weights, bias = model.coef_, model.intercept_
    if len(model.classes_) == 2:
        # scikit-learn then gives only the second label's weights, against zeros for the first.
        weights, bias = np.vstack([0 * weights, weights]), np.hstack([0, bias])
    return {
        f"{name}.labels": model.classes_,
        f"{name}.terms": np.frombuffer(
            "\n".join(vectorizer.get_feature_names_out()).encode(), np.uint8
        ),
        f"{name}.rarity": vectorizer.idf_.astype(np.float16),
        f"{name}.weights": weights.T.astype(np.float16),
        f"{name}.bias": bias.astype(np.float16),
    }


def main() -> None:
    parser = argparse.ArgumentParser("training", description="Retrain the built-in extractor.")
    parser.add_argument("--validate", action="store_true", help="also cross-validate each head")
    options = parser.parse_args()
    embedder, rows = Embedder.load(), read_rows()
    embed = cache(lambda text: embedder.embed([text])[0])
    arrays: dict[str, Any] = {"probe": embed(PROBE), "common": np.array(common_words(rows))}
    for name, given in examples(rows, embed).items():
        arrays |= train(name, given, validate=options.validate)
    np.savez_compressed(WEIGHTS, **arrays)
    print(f"Wrote {WEIGHTS}, {WEIGHTS.stat().st_size // 1000} kB, from {len(rows):,} rows.")


if __name__ == "__main__":
    main()
