import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from callmemory.errors import SetupError
from callmemory.search.embedding import DEFAULT_MODEL, Embedder, locate
from tests.search.corpora import EVERYDAY, embedder, memory


def test_rows_are_unit_vectors_whatever_the_text():
    matrix = embedder().embed(["", "word " * 100_000, "\ud83d", *EVERYDAY])
    assert matrix.dtype == np.float32
    assert np.allclose(np.linalg.norm(matrix, axis=1), 1)
    assert embedder().embed([]).shape == (0, 384)


def test_each_word_has_a_row_however_many_pieces_it_has():
    matrix = embedder().embed_words(["my", "zqdbjnslfwx", "\u200b"])
    assert np.allclose(np.linalg.norm(matrix, axis=1), [1, 1, 0])


def test_a_vector_depends_on_neither_batch_nor_thread():
    with ThreadPoolExecutor(4) as threads:
        alone = list(threads.map(lambda text: embedder().embed([text])[0], EVERYDAY))
    assert np.array_equal(alone, embedder().embed(EVERYDAY))


def test_a_quote_draws_the_vector_towards_what_was_said():
    plain, quoted = embedder().embed_statements(
        [memory("Has a pet"), memory("Has a pet", quote="my parrot never stops talking")]
    )
    (bird,) = embedder().embed(["bird"])
    assert quoted @ bird > plain @ bird
    assert np.isclose(np.linalg.norm(quoted), 1)


def test_a_downloaded_model_loads_without_the_network(monkeypatch):
    expected = embedder().embed(["hello"])
    monkeypatch.setattr(socket.socket, "send", lambda *_: pytest.fail("used the network"))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("used the network"))
    assert np.array_equal(Embedder.load().embed(["hello"]), expected)


def test_a_folder_serves_as_a_model(tmp_path):
    (tmp_path / "tokenizer.json").symlink_to(locate(DEFAULT_MODEL, ["tokenizer.json"]))
    with pytest.raises(SetupError, match=r"model\.onnx"):
        Embedder.load(str(tmp_path))

    weights = tmp_path / "model.onnx"
    weights.write_bytes(b"cut short")
    with pytest.raises(SetupError, match="damaged"):
        Embedder.load(str(tmp_path))

    weights.write_bytes(locate(DEFAULT_MODEL, ["onnx/model_quantized.onnx"]).read_bytes())
    assert np.array_equal(Embedder.load(str(tmp_path)).embed(["hi"]), embedder().embed(["hi"]))


def test_a_missing_folder_is_a_setup_error(tmp_path):
    with pytest.raises(SetupError, match="folder"):
        Embedder.load(str(tmp_path / "missing"))
