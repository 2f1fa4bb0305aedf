"""Where candidates come from."""

from dataclasses import dataclass
from typing import Protocol

from callmemory.search.catalog import Catalog, Mask
from callmemory.search.port import Vector


@dataclass(frozen=True)
class Probe:
    vector: Vector
    keywords: tuple[str, ...]
    admitted: Mask
    limit: int
    """How many hits are wanted in the end. An index offers more, for the ranking to choose from."""


class Index(Protocol):
    def warm(self, catalog: Catalog) -> None:
        """Begin in the background whatever a search of this catalog will need."""

    async def candidates(self, catalog: Catalog, probe: Probe) -> Mask:
        """The admitted rows that are worth ranking. Raises `UnavailableError`."""


class LocalIndex:
    """The catalog is in memory and one caller's memories are few, so all of them are ranked."""

    def warm(self, catalog: Catalog) -> None:
        """The catalog is all that it needs."""

    async def candidates(self, catalog: Catalog, probe: Probe) -> Mask:
        return probe.admitted
