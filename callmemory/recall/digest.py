"""What a recall must know of a caller's memories as a whole, when it reads only a few of them."""

from datetime import datetime
from typing import Self

from callmemory import limits
from callmemory.memories.cache import Snapshot
from callmemory.memories.people import naming
from callmemory.recall.block import SPARE_HITS
from callmemory.recall.brief import may_be_essential, newest_first
from callmemory.search.port import Shard
from callmemory.tenants.policy import RetentionPolicy
from callmemory.values import Value


class Digest(Value):
    """Sealed in the shard's record, for one version of the profile. It holds no word."""

    shard: Shard
    essentials: tuple[str, ...]
    """The memories that are to be kept in view, and those that tell who is speaking."""
    newest: tuple[str, ...]
    outdated: frozenset[str]
    retention: RetentionPolicy
    first_due: datetime | None

    @classmethod
    def of(cls, snapshot: Snapshot, shard: Shard) -> Self:
        memories = snapshot.memories
        names = {memory.id for memory in naming(memories)}
        newest = newest_first(memories)[: limits.RECALL_ITEMS + SPARE_HITS]
        return cls(
            shard=shard,
            essentials=tuple(m.id for m in memories if m.id in names or may_be_essential(m)),
            newest=tuple(memory.id for memory in newest),
            outdated=snapshot.outdated,
            retention=snapshot.retention,
            first_due=snapshot.first_due,
        )

    def holds(self, retention: RetentionPolicy, at: datetime) -> bool:
        """Time and the policy change what can be recalled without changing the version."""
        return self.retention == retention and (self.first_due is None or at < self.first_due)
