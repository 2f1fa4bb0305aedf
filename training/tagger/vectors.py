"""Makes the tagger's word vectors: wordfreq's commonest words, embedded and then compressed."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.cluster import MiniBatchKMeans
from sklearn.decomposition import PCA
from transformers import AutoModel, AutoTokenizer
from wordfreq import top_n_list, zipf_frequency

from callmemory.redaction.folding import fold
from callmemory.redaction.tagging.vectors import FILE

_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_WORDS = {"en": 40_000, "es": 20_000, "fr": 20_000, "de": 25_000, "pt": 20_000}
_PARTS, _PART_SIZE = 24, 4
_BATCH = 256


def commonest_words() -> dict[str, tuple[float, str]]:
    """By each folded word, its Zipf frequency and its spelling where it is commonest."""
    words: dict[str, tuple[float, str]] = {}
    for language, count in _WORDS.items():
        for spelling in top_n_list(language, count):
            if (word := fold(spelling)).isascii() and word.isalpha():
                found = zipf_frequency(spelling, language), spelling
                words[word] = max(words.get(word, found), found)
    return dict(sorted(words.items()))


def embed(spellings: Sequence[str]) -> NDArray[np.float32]:
    model = AutoModel.from_pretrained(_MODEL).eval().requires_grad_(False)
    pieces = AutoTokenizer.from_pretrained(_MODEL)(spellings)["input_ids"]
    vectors = np.zeros((len(spellings), model.config.hidden_size), np.float32)
    # Words of one length need no padding.
    by_length = sorted(range(len(pieces)), key=lambda row: len(pieces[row]))
    for _, group in groupby(by_length, key=lambda row: len(pieces[row])):
        rows = list(group)
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            states = model(torch.tensor([pieces[row] for row in batch])).last_hidden_state
            vectors[batch] = states.mean(dim=1).numpy()
    return vectors


def compress(vectors: NDArray[np.float32]) -> tuple[NDArray[np.uint8], NDArray[np.float16]]:
    """Product quantisation of the main components. Gives the codes and the codebooks."""
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    reduced = PCA(_PARTS * _PART_SIZE, whiten=True, random_state=0).fit_transform(unit)
    parts = np.split(reduced, _PARTS, axis=1)
    fitted = [MiniBatchKMeans(256, batch_size=4096, random_state=0).fit(part) for part in parts]
    codes = np.column_stack([means.labels_ for means in fitted]).astype(np.uint8)
    return codes, np.stack([means.cluster_centers_ for means in fitted]).astype(np.float16)


def main() -> None:
    words = commonest_words()
    frequencies, spellings = zip(*words.values(), strict=True)
    codes, codebooks = compress(embed(spellings))
    np.savez_compressed(
        FILE,
        words=np.frombuffer(" ".join(words).encode(), np.uint8),
        frequencies=np.round(frequencies, 1).astype(np.float16),
        codes=codes,
        codebooks=codebooks,
    )
    print(f"Wrote {FILE}, {FILE.stat().st_size // 1000} kB, with {len(words):,} words.")


if __name__ == "__main__":
    main()
