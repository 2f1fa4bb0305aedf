"""Cutting a list into pages, when some of its rows may not be shown."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from callmemory.crypto import Key
from callmemory.errors import InvalidError
from callmemory.records.listing import Place, Row

Item = TypeVar("Item")

_MOST_PASSED_OVER = 1_000
_LEAST_AFTER_A_MISS = 100


@dataclass(frozen=True)
class Paging:
    limit: int
    cursor: str | None = None


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: Sequence[Item]
    next: str | None


@dataclass(frozen=True)
class Cursors:
    """Those of one list of one tenant. They are sealed, since one may name a hidden row."""

    key: Key
    name: str

    def of(self, place: Place) -> str:
        key = place.key.hex() if isinstance(place.key, bytes) else place.key.isoformat()
        return self.key.seal_for_url(f"{key} {place.id}", self.name)

    def place(self, cursor: str) -> Place:
        if (opened := self.key.open_from_url(cursor, self.name)) is None:
            message = "This cursor is not from this list. Pass `next` just as it was given."
            raise InvalidError("bad_cursor", message, field="cursor")
        key, row_id = opened.split()
        return Place(bytes.fromhex(key) if key.isalnum() else datetime.fromisoformat(key), row_id)


async def page_of(
    rows_after: Callable[[Place | None, int], Awaitable[Sequence[Row]]],
    visible_of: Callable[[Sequence[Row]], Awaitable[Mapping[str, Item]]],
    cursors: Cursors,
    paging: Paging,
) -> Page[Item]:
    """After a long run of hidden rows the page ends early, so that its cost stays bounded."""
    after = cursors.place(paging.cursor) if paging.cursor else None
    found: list[tuple[Place, Item]] = []
    size, passed_over = paging.limit + 1, 0
    while True:
        rows = await rows_after(after, size)
        visible = await visible_of(rows)
        found += [(row.place, visible[row.place.id]) for row in rows if row.place.id in visible]
        passed_over += len(rows) - len(visible)
        items = [item for _, item in found[: paging.limit]]
        if len(found) > paging.limit:
            return Page(items, cursors.of(found[paging.limit - 1][0]))
        if len(rows) < size:
            return Page(items, None)
        after, size = rows[-1].place, max(size, _LEAST_AFTER_A_MISS)
        if passed_over >= _MOST_PASSED_OVER:
            return Page(items, cursors.of(after))
