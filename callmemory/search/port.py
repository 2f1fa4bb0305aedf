"""What search is given, what it returns, and what it needs from the records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, JsonValue

from callmemory.memories.memory import Kind, Memory
from callmemory.values import Value

Vector = NDArray[np.float32]


@dataclass(frozen=True)
class Entry:
    memory: Memory
    vector: Vector


@dataclass(frozen=True, eq=False)
class Corpus:
    """One caller's recallable memories and summaries, as the records hold them.

    The same object is handed over for as long as nothing changes, and is then dropped, so what is
    derived from it can be cached weakly on its identity.
    """

    profile_id: str
    version: str
    keyword_key: bytes
    """This caller's own secret, for hashing keywords."""
    entries: Sequence[Entry]


@dataclass(frozen=True)
class Filter:
    since: datetime | None = None
    until: datetime | None = None
    """The range is of `confirmed_at`; it includes `since` and excludes `until`."""
    agent_id: str | None = None
    kinds: frozenset[Kind] = frozenset(Kind)
    metadata: Mapping[str, JsonValue] = field(default_factory=dict)
    """A memory must have each of these entries."""

    def admits(self, memory: Memory) -> bool:
        return (
            (self.since is None or memory.confirmed_at >= self.since)
            and (self.until is None or memory.confirmed_at < self.until)
            and memory.kind in self.kinds
            and self.metadata.items() <= memory.metadata.items()
            and (self.agent_id is None or any(e.agent_id == self.agent_id for e in memory.evidence))
        )


@dataclass(frozen=True)
class Hit:
    memory: Memory
    score: float | None = None
    """From 0 to 1, comparable within one search. None when no query ranked it."""


@dataclass(frozen=True)
class Found:
    hits: Sequence[Hit]
    degraded: bool = False


class Vocabulary(Value):
    documents: int
    mean_length: float
    common: dict[str, int]
    """How many memories have each of the commonest keywords, which are hashed."""


class Statistics(Value):
    """What a search needs to know of a whole corpus. Its size has a fixed limit."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    centre: bytes
    vocabulary: Vocabulary
    oldest: datetime
    newest: datetime

    @property
    def centre_vector(self) -> Vector:
        return np.frombuffer(self.centre, dtype="<f4")


class Shard(Value):
    """A shard that was seen to hold a whole corpus."""

    name: str
    stale: int
    """How many more objects it has, of memories as they once were."""
    statistics: Statistics

    @property
    def size(self) -> int:
        return self.statistics.vocabulary.documents + self.stale


@dataclass(frozen=True)
class Claimed:
    name: str
    is_new: bool = False
    """It was named just now, so there is no need to look for it."""


class ShardRegistry(Protocol):
    """The records of which Weaviate shard is whose. A name is recorded before its shard is made."""

    async def claim(self, profile_id: str, version: str, model: str) -> Claimed | None:
        """The caller's live shard for this model, newly named if need be, and marked as used.

        None if the profile is no longer at `version`: a stale corpus is never written anywhere.
        """

    async def is_live(self, name: str) -> bool:
        """Asked after making a shard and before filling it, in case a deletion came between."""

    async def retire(self, name: str) -> None:
        """Never hand this name out again."""

    async def retire_all(self, profile_id: str) -> list[str]:
        """Retire the caller's shards, and name every one of them that is not yet removed."""

    async def retire_idle(self, unused_since: datetime) -> list[str]:
        """Retire idle shards, and name every retired shard that is not yet removed."""

    async def remove(self, names: Sequence[str]) -> None:
        """Strike off shards that have been dropped."""

    async def names(self) -> set[str]: ...
