"""Mem0, in an environment and a process of its own. peer_process.py is the other end."""

import asyncio
import hashlib
import json
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import platformdirs
from bm25s.stopwords import STOPWORDS_EN_PLUS
from filelock import AsyncFileLock

from benchmarks.datasets.call import Json
from callmemory.errors import SetupError
from callmemory.search import embedding
from callmemory.settings import Settings
from workers.embedded.process import ChildProcess

_REQUIREMENTS = Path(__file__).with_name("peer_requirements.txt")
_PROGRAM = Path(__file__).with_name("peer_process.py")
_SILENCED = {
    "MEM0_TELEMETRY": "False",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}
_LONGEST_REPLY = 2**26


@dataclass(frozen=True)
class Search:
    seconds: float
    metadata: list[Json]
    """Of each hit."""


def as_indexed(memory: Json) -> str:
    """All that callmemory searches: the memory's text, its quote and its date."""
    day = datetime.fromisoformat(memory["occurred_at"])
    return f"{memory['text']} {memory['quote']} ({day.day} {day:%B %Y})"


class Peer:
    def __init__(self, process: asyncio.subprocess.Process, log: Path) -> None:
        self._process = process
        self._log = log

    async def load(self, memories: Sequence[Json], *, text_alone: bool = False) -> None:
        """Start a new store that holds only these."""
        entries = [
            {"text": m["text"] if text_alone else as_indexed(m), "metadata": m.get("metadata")}
            for m in memories
        ]
        await self._ask({"load": entries})

    async def search(self, queries: Sequence[str]) -> list[Search]:
        """The peer times each search itself, so the pipe costs it nothing."""
        return [Search(**search) for search in await self._ask({"search": queries})]

    async def _ask(self, request: Json) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        if not (reply := await self._process.stdout.readline()):
            raise SetupError("process_exited", f"Mem0 has stopped. See {self._log}")
        return json.loads(reply)


@asynccontextmanager
async def open_peer(parent: Path) -> AsyncIterator[Peer]:
    folder = Path(tempfile.mkdtemp(prefix="mem0-", dir=parent))
    _lay_out_models(folder)
    python, log = await _installed(), folder / "mem0.log"
    with log.open("wb") as errors:
        process = await asyncio.create_subprocess_exec(
            *(python, "-I", _PROGRAM, folder),
            env={**os.environ, **_SILENCED, "MEM0_DIR": str(folder)},
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=errors,
            limit=_LONGEST_REPLY,
        )
    try:
        yield Peer(process, log)
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


def _lay_out_models(folder: Path) -> None:
    """The very files that callmemory embeds with, where fastembed looks for them."""
    model = Settings.load().embedding_model
    (folder / "model.onnx").symlink_to(embedding.locate(model, embedding.WEIGHTS).resolve())
    (folder / "tokenizer.json").symlink_to(embedding.locate(model, ["tokenizer.json"]).resolve())
    configuration = {"model_max_length": embedding.MAX_TOKENS, "pad_token": "[PAD]"}
    (folder / "tokenizer_config.json").write_text(json.dumps(configuration))
    (folder / "stop_words.json").write_text(json.dumps(STOPWORDS_EN_PLUS))
    (folder / "bm25").mkdir()


async def _installed() -> Path:
    pins = hashlib.sha256(_REQUIREMENTS.read_bytes() + sys.version.encode()).hexdigest()[:12]
    home = platformdirs.user_cache_path("callmemory") / "peers" / f"mem0-{pins}"
    python, finished = home / "bin" / "python", home / "finished"
    home.parent.mkdir(parents=True, exist_ok=True)
    async with AsyncFileLock(home.with_suffix(".lock")):
        if not finished.exists():
            print(f"Installing Mem0 into {home} (once, about a minute).", file=sys.stderr)
            for command in (
                [sys.executable, "-m", "venv", "--clear", str(home)],
                [str(python), "-m", "pip", "install", "--no-deps", "-r", str(_REQUIREMENTS)],
            ):
                await ChildProcess("install-mem0", command, folder=home.parent).run()
            finished.touch()
    return python
