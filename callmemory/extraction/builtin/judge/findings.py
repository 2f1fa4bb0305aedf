"""What a new statement means for one known statement."""

from collections.abc import Callable
from dataclasses import dataclass

from callmemory.extraction.port import Action

Similarity = Callable[[str, str], float]
"""The cosine of two texts' embeddings."""


@dataclass(frozen=True, slots=True)
class Finding:
    action: Action
    reason: str
    text: str | None = None
