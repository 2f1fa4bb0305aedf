"""A merge as the records hold it."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Merge:
    id: str
    tenant_id: str
    from_profile_id: str
    profile_id: str
    """Where `from_profile_id` leads. A later merge moves it on, so no chain has to be followed."""
    created_at: datetime
    finished_at: datetime | None = None
    memory_ids: tuple[str, ...] = ()
    """Those that moved, until they have been reconciled with the others."""
    deletion_ids: tuple[str, ...] = ()
    """Begun for what one of the two had, and the other had refused or asked to have forgotten."""
