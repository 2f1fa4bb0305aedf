# mypy: disable-error-code="import-not-found"
"""Runs in Mem0's environment, and answers each JSON line of its input with one of its own."""

import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

_USER = {"user_id": "caller"}
_MODEL = "local/minilm"
_DIMENSIONS = 384
_TOP = 6


def _refuse_network(event: str, _: object) -> None:
    if event in {"socket.connect", "socket.getaddrinfo", "socket.sendto"}:
        raise PermissionError("The peer runs without a network.")


def _use_local_model(folder: Path) -> None:
    """Mem0 passes fastembed only a model's name, so the folder is bound to the class it calls."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from mem0.embeddings import fastembed as adapter

    TextEmbedding.add_custom_model(
        _MODEL, PoolingType.MEAN, True, ModelSource(hf=_MODEL), _DIMENSIONS, "model.onnx"
    )
    # One thread, as callmemory has: a pool spins, and on a busy machine that is many times slower.
    adapter.TextEmbedding = partial(
        TextEmbedding, specific_model_path=str(folder), cache_dir=str(folder), threads=1
    )


def _load(folder: Path, entries: list[dict[str, Any]]) -> Any:
    from fastembed.sparse.bm25 import Bm25
    from mem0 import Memory

    store = tempfile.mkdtemp(dir=folder)
    qdrant = {"path": f"{store}/qdrant", "embedding_model_dims": _DIMENSIONS}
    memory = Memory.from_config(
        {
            "embedder": {"provider": "fastembed", "config": {"model": _MODEL}},
            "vector_store": {"provider": "qdrant", "config": qdrant},
            "llm": {"provider": "openai", "config": {"api_key": "never-used"}},
            "history_db_path": f"{store}/history.db",
        }
    )
    memory.vector_store._bm25_encoder = Bm25(
        "Qdrant/bm25",
        cache_dir=str(folder),
        specific_model_path=str(folder / "bm25"),
        stopwords=set(json.loads((folder / "stop_words.json").read_bytes())),
    )
    for entry in entries:
        memory.add(entry["text"], metadata=entry["metadata"], infer=False, **_USER)
    # Mem0 carries on without keywords when they fail, which would not be a fair contest.
    if not memory.vector_store.keyword_search(entries[0]["text"], filters=_USER):
        sys.exit("Mem0's keyword search is not working.")
    return memory


def _search(memory: Any, query: str) -> dict[str, Any]:
    began = time.perf_counter()
    hits = memory.search(query, top_k=_TOP, filters=_USER)["results"]
    seconds = time.perf_counter() - began
    return {"seconds": seconds, "metadata": [hit["metadata"] for hit in hits]}


def main(folder: Path) -> None:
    replies, sys.stdout = sys.stdout, sys.stderr  # Mem0 prints notices.
    sys.addaudithook(_refuse_network)
    _use_local_model(folder)
    memory = None
    for request in map(json.loads, sys.stdin):
        if "load" in request:
            memory = _load(folder, request["load"])
        searches = [_search(memory, query) for query in request.get("search", ())]
        print(json.dumps(searches), file=replies, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
