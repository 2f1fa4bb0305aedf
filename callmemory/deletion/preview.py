"""What a planned deletion would take, as far as it can be shown, and the id that binds it."""

from collections.abc import Sequence
from dataclasses import dataclass

from callmemory.crypto import Keyring
from callmemory.deletion.effects import Effects, effects_of
from callmemory.deletion.planning import Planned
from callmemory.deletion.state import Counts
from callmemory.errors import ConflictError
from callmemory.memories.memory import Memory
from callmemory.tenants.policy import RetentionPolicy


def preview_outdated() -> ConflictError:
    message = "This would no longer take what its preview listed, so nothing was deleted."
    return ConflictError("preview_outdated", f"{message} Preview it again.", field="preview_id")


@dataclass(frozen=True)
class Listing:
    id: str
    effects: Effects
    candidates: Sequence[Memory]
    hidden: int
    """How many more items it takes that are past due, or hidden by another deletion."""


@dataclass(frozen=True)
class Preview:
    listing: Listing
    matched: bool
    counts: Counts
    held: bool


def listing_of(planned: Planned, retention: RetentionPolicy, keyring: Keyring) -> Listing:
    """The id is a keyed hash of what is listed, so a preview needs no storage and never expires."""
    visible, erasure = planned.holdings.visible(retention), planned.erasure
    effects = effects_of(erasure, visible)
    asked = (planned.profile_id, erasure.scope, *sorted(erasure.classes))
    shown = {memory.id: memory for memory in visible.memories}
    return Listing(
        id=keyring.fingerprint("preview", *asked, effects.digest()),
        effects=effects,
        candidates=[shown[memory.id] for memory in planned.candidates if memory.id in shown],
        hidden=max(planned.effects.size - effects.size, 0),
    )
