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


REPEATED = Finding(Action.CONFIRM, "says the same")


def added_detail(text: str | None = None) -> Finding:
    """`text` is a wording of both statements, where the new one leaves something out."""
    return Finding(Action.UPDATE, "adds detail", text)
