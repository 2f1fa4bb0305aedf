"""Where candidates come from."""

from dataclasses import dataclass
from typing import Protocol

from callmemory.search.catalog import Catalog, Mask, catalog_of
from callmemory.search.port import Corpus, Vector


@dataclass(frozen=True)
class Probe:
    vector: Vector
    keywords: tuple[str, ...]
    admitted: Mask
    limit: int
    """How many hits are wanted in the end. An index offers more, for the ranking to choose from."""


class Index(Protocol):
    async def lay_out(self, corpus: Corpus) -> Catalog:
        """Its catalog. Whatever else a search of it will need is begun in the background."""

    async def candidates(self, catalog: Catalog, probe: Probe) -> Mask:
        """The admitted rows that are worth ranking. Raises `UnavailableError`."""


class LocalIndex:
    """The catalog is in memory and one caller's memories are few, so all of them are ranked."""

    async def lay_out(self, corpus: Corpus) -> Catalog:
        return await catalog_of(corpus)

    async def candidates(self, catalog: Catalog, probe: Probe) -> Mask:
        return probe.admitted
