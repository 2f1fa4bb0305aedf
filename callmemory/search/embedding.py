"""Sentence vectors from an ONNX model, in process."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from tokenizers import Encoding, Tokenizer

from callmemory.background import note_progress
from callmemory.errors import SetupError
from callmemory.language.inference import DamagedModelError, open_model
from callmemory.memories.memory import Statement
from callmemory.search.keywords import latest_quote
from callmemory.search.port import Vector

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
MAX_TOKENS = 256
_MAX_PIECES = 1
_MAX_CHARACTERS = 8 * MAX_TOKENS

_vectors: ContextVar[dict[tuple["Embedder", str], Vector]] = ContextVar("vectors")


@contextmanager
def embedding_each_text_once() -> Iterator[None]:
    """Within one piece of work. A longer-lived cache would hold words after their deletion."""
    known: dict[tuple[Embedder, str], Vector] = {}
    token = _vectors.set(known)
    try:
        yield
    finally:
        _vectors.reset(token)
        known.clear()  # A task that began meanwhile still refers to it.


class Embedder:
    """A mean-pooled sentence model. Its methods block, and may be called from many threads."""

    def __init__(self, name: str, tokenizer: Tokenizer, session: "InferenceSession") -> None:
        self.name = name
        self._tokenizer = tokenizer
        self._session = session
        self._inputs = [tensor.name for tensor in session.get_inputs()]
        self._dimensions = len(self._embed_one(""))

    @classmethod
    def load(cls, model: str = DEFAULT_MODEL) -> Self:
        """Load a local folder or a Hugging Face repository, which is downloaded only once."""
        tokenizer = Tokenizer.from_file(str(locate(model, ("tokenizer.json",))))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        return cls(model, tokenizer, _open_session(locate(model, WEIGHTS)))

    def embed(self, texts: Sequence[str]) -> Vector:
        """One row of unit length for each text."""
        # One at a time: a quantised model scales its activations over the whole batch, so a
        # text's vector would depend on its neighbours.
        matrix = np.empty((len(texts), self._dimensions), dtype=np.float32)
        for row, text in enumerate(texts):
            matrix[row] = self._embed_one(text)
            note_progress()
        return matrix

    def embed_statements(self, statements: Sequence[Statement]) -> Vector:
        """For each memory, the vector of its text, averaged with that of its text and quote."""
        matrix = self.embed([statement.text for statement in statements])
        for row, statement in zip(matrix, statements, strict=True):
            if quote := latest_quote(statement):
                row += self._embed_one(f"{statement.text} {quote}")
                row /= np.linalg.norm(row)
        return matrix

    def embed_words(self, words: Sequence[str]) -> Vector:
        """One row of unit length for each word, as it is meant among the others."""
        encoding = self._tokenizer.encode(words, is_pretokenized=True)
        matrix = np.zeros((len(words), self._dimensions), dtype=np.float32)
        for row, vector in zip(encoding.word_ids, self._token_vectors(encoding), strict=True):
            if row is not None:
                matrix[row] += vector
        note_progress()
        # A word stays zero if the tokenizer drops it.
        matrix /= np.linalg.norm(matrix, axis=1, keepdims=True).clip(min=1e-6)
        return matrix

    def knows(self, word: str) -> bool:
        """False for a number, and for a word so rare that the model sees only its pieces."""
        letters = "".join(filter(str.isalnum, word))
        pieces = self._tokenizer.encode(letters, add_special_tokens=False).ids
        return len(pieces) <= _MAX_PIECES and not any(map(str.isdigit, letters))

    def _embed_one(self, text: str) -> Vector:
        known = _vectors.get({})
        if (vector := known.get((self, text))) is None:
            vector = known[self, text] = self._run_model(text)
        return vector

    def _run_model(self, text: str) -> Vector:
        # JSON can carry half of a surrogate pair, which the tokenizer refuses.
        encoding = self._tokenizer.encode(text[:_MAX_CHARACTERS].encode(errors="replace").decode())
        pooled: Vector = self._token_vectors(encoding).mean(axis=0)
        return pooled / np.linalg.norm(pooled)

    def _token_vectors(self, encoding: Encoding) -> Vector:
        columns = {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
        }
        feed = {name: np.array([columns[name]], dtype=np.int64) for name in self._inputs}
        vectors: Vector = self._session.run(None, feed)[0][0]
        return vectors


def locate(model: str, choices: Sequence[str]) -> Path:
    """The first of these files that the model has."""
    if Path(model).is_dir():
        found = next((path for name in choices if (path := Path(model, name)).is_file()), None)
    else:
        found = _from_hub(model, choices)
    if found is None:
        raise SetupError(
            "embedding_model_missing",
            f"Could not get {choices[-1]} of the embedding model {model!r}. Name a Hugging Face "
            "repository that this machine can reach, or a folder with tokenizer.json and "
            "model.onnx.",
        )
    return found


def _from_hub(repository: str, choices: Sequence[str]) -> Path | None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read as the library is imported
    from huggingface_hub import hf_hub_download

    for cached_only in (True, False):
        for name in choices:
            try:
                return Path(hf_hub_download(repository, name, local_files_only=cached_only))
            except (OSError, ValueError):
                continue
    return None


def _open_session(weights: Path) -> "InferenceSession":
    try:
        return open_model(weights)
    except DamagedModelError:
        raise SetupError(
            "embedding_model_damaged", f"{weights} is damaged. Delete it, and fetch it again."
        ) from None
